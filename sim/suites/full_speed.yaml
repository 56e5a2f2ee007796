description: Full stick into the wall at the end of a corridor, corner or doorway.
runner: generated
settings: {drivers: [rammer]}
runs: 700
quick_runs: 12
filters: [ocular, none, monitor_tuned, cbf_tuned]
