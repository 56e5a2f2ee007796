description: A path follower in corridors, corners and doorways on mixed floors, to a goal 0.3 m from a wall.
runner: generated
runs: 300
quick_runs: 24
filters: [ocular, none, no_obstacles, monitor_stock, monitor_tuned, cbf_tuned,
          braking_alone, without_context, without_updates, true_friction]
