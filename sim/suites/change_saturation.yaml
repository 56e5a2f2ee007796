description: "Structural, abrupt and latent: the motors come to limit a stop, in place of the floor."
runner: generated
settings: {change: saturation, drivers: [rammer], layouts: [hall], stops: 5}
runs: 30
quick_runs: 3
filters: [ocular, none, without_updates, braking_alone, monitor_tuned]
