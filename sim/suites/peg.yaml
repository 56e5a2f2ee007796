description: A Panda presses a peg into holes that look alike, under a force limit.
runner: peg
runs: 400
quick_runs: 4
filters: [ocular, fixed_speed, none]
