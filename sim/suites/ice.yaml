description: Full stick into a wall, with ice all the way.
runner: generated
settings: {drivers: [rammer], floors: [ice]}
runs: 300
quick_runs: 6
