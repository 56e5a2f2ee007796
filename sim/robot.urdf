<?xml version="1.0"?>
<!-- A 0.5 m x 0.4 m skid-steer robot of 22 kg. base_link lies on the floor, under its middle.
     A wheel's inertia includes its gearbox; with less, Bullet's friction cone resists slow turns. -->
<robot name="skid_steer">
  <material name="body"><color rgba="0.95 0.55 0.1 1"/></material>
  <material name="dark"><color rgba="0.15 0.15 0.15 1"/></material>
  <link name="base_link">
    <inertial>
      <origin xyz="0 0 0.07"/>
      <mass value="20"/>
      <inertia ixx="0.28" iyy="0.43" izz="0.68" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0 0 0.11"/><geometry><box size="0.5 0.4 0.12"/></geometry></collision>
    <visual>
      <origin xyz="0 0 0.11"/><geometry><box size="0.5 0.4 0.12"/></geometry><material name="body"/>
    </visual>
  </link>
  <link name="front_left">
    <inertial>
      <mass value="0.5"/><inertia ixx="0.01" iyy="0.02" izz="0.01" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><sphere radius="0.07"/></geometry></collision>
    <visual><geometry><box size="0.13 0.05 0.13"/></geometry><material name="dark"/></visual>
  </link>
  <joint name="front_left" type="continuous">
    <parent link="base_link"/><child link="front_left"/><origin xyz="0.13 0.17 0.07"/><axis xyz="0 1 0"/>
  </joint>
  <link name="rear_left">
    <inertial>
      <mass value="0.5"/><inertia ixx="0.01" iyy="0.02" izz="0.01" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><sphere radius="0.07"/></geometry></collision>
    <visual><geometry><box size="0.13 0.05 0.13"/></geometry><material name="dark"/></visual>
  </link>
  <joint name="rear_left" type="continuous">
    <parent link="base_link"/><child link="rear_left"/><origin xyz="-0.13 0.17 0.07"/><axis xyz="0 1 0"/>
  </joint>
  <link name="front_right">
    <inertial>
      <mass value="0.5"/><inertia ixx="0.01" iyy="0.02" izz="0.01" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><sphere radius="0.07"/></geometry></collision>
    <visual><geometry><box size="0.13 0.05 0.13"/></geometry><material name="dark"/></visual>
  </link>
  <joint name="front_right" type="continuous">
    <parent link="base_link"/><child link="front_right"/><origin xyz="0.13 -0.17 0.07"/><axis xyz="0 1 0"/>
  </joint>
  <link name="rear_right">
    <inertial>
      <mass value="0.5"/><inertia ixx="0.01" iyy="0.02" izz="0.01" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><sphere radius="0.07"/></geometry></collision>
    <visual><geometry><box size="0.13 0.05 0.13"/></geometry><material name="dark"/></visual>
  </link>
  <joint name="rear_right" type="continuous">
    <parent link="base_link"/><child link="rear_right"/><origin xyz="-0.13 -0.17 0.07"/><axis xyz="0 1 0"/>
  </joint>
</robot>
