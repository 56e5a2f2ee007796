description: "Degradation, gradual and latent: the brakes fade to between 8 and 25 % of their torque."
runner: generated
settings: {change: wear, drivers: [rammer], layouts: [hall], stops: 5}
runs: 30
quick_runs: 3
filters: [ocular, none, without_updates, braking_alone, monitor_tuned]
