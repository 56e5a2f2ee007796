# The simulated robot, with everything that the stack can use: a bundle, a camera, an IMU and a
# reference odometry.
/**:
  ros__parameters:
    use_sim_time: true
    robot:
      kind: differential
      footprint: "[[0.25, 0.2], [0.25, -0.2], [-0.25, -0.2], [-0.25, 0.2]]"
      max_velocity: [2.0, 0.0, 2.0]
      braking: [0.8, 0.0, 2.0]     # on ice; used wherever the floor is not known
      latency: 0.1
    margin: 0.05
    bundle: ../sim/demo.bundle     # relative to this file
    risk: 0.01                     # one stop in a hundred may overrun the envelope, into the margin
    odom_topic: odom               # wheels, which read zero in a skid
    imu_topic: imu
    reference_odom_topic: reference_odom
    camera:
      topic: camera/labels         # one floor label a pixel
      info_topic: camera/camera_info
    observation_sources: [scan]
    scan:
      type: scan
      topic: scan
