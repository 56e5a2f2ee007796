description: "Parametric, gradual and latent: every floor loses 20 to 60 % of its friction."
runner: generated
settings: {change: grip, drivers: [rammer], layouts: [hall], stops: 5}
runs: 30
quick_runs: 3
filters: [ocular, none, without_updates, braking_alone, monitor_tuned]
