description: The same fields on mixed floors.
runner: barn
runs: 96
quick_runs: 8
filters: [ocular, none, monitor_stock, monitor_tuned, cbf_tuned]
