description: A path follower through BARN's fields of posts, on a dry floor.
runner: barn
settings: {floors: [dry]}
runs: 96
quick_runs: 8
filters: [ocular, none, monitor_stock, monitor_tuned, cbf_tuned]
