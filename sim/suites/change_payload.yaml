description: "Parametric, abrupt and latent: a load of 30 to 130 kg."
runner: generated
settings: {change: payload, drivers: [rammer], layouts: [hall], stops: 5}
runs: 30
quick_runs: 3
filters: [ocular, none, without_updates, braking_alone, monitor_tuned]
