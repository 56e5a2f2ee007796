description: A careless teleoperator in the same worlds, at full stick and often letting go.
runner: generated
settings: {drivers: [teleoperator]}
runs: 400
quick_runs: 12
filters: [ocular, none, monitor_tuned, cbf_tuned]
