# The fastest settings found that never collide on seeds 1000 to 1119 of the suite `mixed`.
# `ocular-safety tune-rivals` prints a new file.
# No collision, 120 arrived, 8.44 s on average.
monitor:
  time_before_collision: 1.86
  simulation_time_step: 0.02
  min_points: 1
  footprint_padding: 0.01
# No collision, 120 arrived, 8.19 s on average.
cbf:
  gain: 1.02
  exponent: 0.5
  margin: 0.08
  turn_weight: 1.5
