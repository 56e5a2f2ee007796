description: Straight across 10 m of recorded crowds, who take no notice of the robot.
runner: crowd
settings:
  # From `ocular-safety tune-crowd DIR --runs 200`, on the seeds from 1000.
  monitor: {min_points: 1, limit_radius: 2.5, linear_limit: 1.0, stop_ahead: 0.8, stop_aside: 0.7,
            stop_behind: 0.4}
runs: 1000
quick_runs: 4
filters: [ocular, none, monitor_stock, monitor_tuned]
