description: A path follower through Nav2's maps on mixed floors, to a goal 0.3 m from an obstacle.
runner: maps
runs: 96
quick_runs: 6
filters: [ocular, none, monitor_stock, monitor_tuned, cbf_tuned]
