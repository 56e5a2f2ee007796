# The smallest useful parameter file: a lidar, wheel odometry, and no calibration bundle.
# Copy it, put in your robot's numbers, and run `ocular-safety check` on it.
# docs/parameters.md lists everything else.
/**:
  ros__parameters:
    robot:
      kind: differential             # or omni
      footprint: "[[0.25, 0.2], [0.25, -0.2], [-0.25, -0.2], [-0.25, 0.2]]"  # m, in the base frame
      max_velocity: [2.0, 0.0, 2.0]  # ahead, sideways, turning: m/s, m/s, rad/s
      braking: [0.8, 0.0, 2.0]       # measure it on the worst floor: m/s², m/s², rad/s²
      latency: 0.1                   # s, from a published command to the wheels responding
    margin: 0.05                     # m left between the stopped robot and an obstacle
    base_frame_id: base_link
    odom_topic: odom
    cmd_vel_in_topic: cmd_vel_smoothed  # your controller publishes here,
    cmd_vel_out_topic: cmd_vel          # and only the filter publishes here
    cmd_vel_in_stamped: true            # TwistStamped; false for Twist
    cmd_vel_out_stamped: true
    command_timeout: 0.3             # s without a command, after which the filter sends zero
    source_timeout: 0.3              # s without a scan or odometry, likewise
    observation_sources: [scan]
    scan:
      type: scan
      topic: scan
