description: The MPPI planner in the same worlds.
runner: generated
settings: {drivers: [mppi]}
runs: 100
quick_runs: 3
