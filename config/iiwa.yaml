# PyBullet's KUKA LBR iiwa 14 with three depth cameras. panda.yaml has more comments.
/**:
  ros__parameters:
    use_sim_time: true
    robot:
      kind: arm
      urdf: package://pybullet_data/kuka_iiwa/model.urdf
      joints: [lbr_iiwa_joint_1, lbr_iiwa_joint_2, lbr_iiwa_joint_3, lbr_iiwa_joint_4,
               lbr_iiwa_joint_5, lbr_iiwa_joint_6, lbr_iiwa_joint_7]
      tool_frame: lbr_iiwa_link_7
      tool_offset: [0.0, 0.0, 0.12]
      max_velocity: [1.48, 1.48, 1.74, 1.3, 2.26, 2.35, 2.35]
      braking: [5.0, 3.0, 8.0, 2.5, 10.0, 1.2, 10.0]
      latency: 0.02
      max_payload: 14.0
      payload_radius: 0.075
    bundle: ../sim/iiwa.bundle
    base_frame_id: lbr_iiwa_link_0
    margin: 0.03
    workspace: [-1.2, -1.2, 0.01, 1.2, 1.2, 1.6]  # least x, y, z, then greatest; above the floor
    joint_states_topic: joint_states
    cmd_vel_in_topic: joint_jog
    cmd_vel_in_type: JointJog
    cmd_vel_out_topic: forward_velocity_controller/commands
    cmd_vel_out_type: Float64MultiArray
    command_timeout: 0.1
    cloud_resolution: 0.0146  # rad between the pixels of these coarse cameras
    observation_sources: [left, rear, right]
    left: {type: pointcloud, topic: left/points}
    rear: {type: pointcloud, topic: rear/points}
    right: {type: pointcloud, topic: right/points}
