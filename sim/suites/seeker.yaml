description: A driver who aims at posts and walls, nose or tail first, and pushes against them.
runner: generated
settings: {drivers: [seeker], layouts: [room, doorway], duration: 10.0}
runs: 600
quick_runs: 12
filters: [ocular, none, monitor_tuned, cbf_tuned]
