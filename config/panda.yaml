# PyBullet's Franka Panda with three depth cameras. For your own arm, copy it and see docs/arms.md.
/**:
  ros__parameters:
    use_sim_time: true
    robot:
      kind: arm
      urdf: package://pybullet_data/franka_panda/panda.urdf
      joints: [panda_joint1, panda_joint2, panda_joint3, panda_joint4,
               panda_joint5, panda_joint6, panda_joint7]
      tool_frame: panda_grasptarget
      max_velocity: [2.175, 2.175, 2.175, 2.175, 2.61, 2.61, 2.61]  # rad/s
      braking: [4.0, 1.5, 5.0, 5.0, 3.0, 2.0, 7.0]  # rad/s², in the worst pose with max_payload
      latency: 0.02          # s, from a published command to the joints responding
      max_payload: 3.0       # kg
      payload_radius: 0.05   # m around the tool point
    bundle: ../sim/panda.bundle  # relative to this file; without one, `braking` always applies
    base_frame_id: panda_link0
    margin: 0.03
    workspace: [-1.2, -1.2, 0.01, 1.2, 1.2, 1.6]  # least x, y, z, then greatest; above the floor
    joint_states_topic: joint_states
    cmd_vel_in_topic: joint_jog
    cmd_vel_in_type: JointJog
    cmd_vel_out_topic: forward_velocity_controller/commands
    cmd_vel_out_type: Float64MultiArray
    command_timeout: 0.1
    cloud_resolution: 0.0146  # rad between the pixels of these coarse cameras
    creep_speed: 0.1          # m/s into space that no camera has seen
    observation_sources: [left, rear, right]
    left: {type: pointcloud, topic: left/points}
    rear: {type: pointcloud, topic: rear/points}
    right: {type: pointcloud, topic: right/points}
