"""Arms for tests."""

import numpy as np
from rclpy.serialization import serialize_message
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore

from ocular_safety import SafetyFilter
from ocular_safety.conversions.registry import writer
from ocular_safety.ros.host import message_class
from ocular_safety.simulation.arm.scenes import simulated_arm

READY = np.array([0.0, -0.785, 0.0, -2.356, 0.0, 1.571, 0.785])
REST = np.zeros(7)
# Every kind of joint and shape, with a base frame that is not the root.
GANTRY = """<robot name="gantry">
<link name="world"/>
<link name="base"><collision><geometry><box size="0.2 0.2 0.1"/></geometry></collision></link>
<link name="mast"><collision><origin xyz="0 0 0.3"/>
  <geometry><cylinder radius="0.04" length="0.4"/></geometry></collision></link>
<link name="boom"><collision><origin xyz="0.2 0 0" rpy="0.3 0 0"/>
  <geometry><box size="0.4 0.05 0.03"/></geometry></collision></link>
<link name="hand"><collision><geometry><sphere radius="0.03"/></geometry></collision></link>
<link name="claw"><collision><origin xyz="0.05 0 0"/>
  <geometry><box size="0.1 0.01 0.01"/></geometry></collision></link>
<joint name="mount" type="fixed"><parent link="world"/><child link="base"/>
  <origin xyz="1 2 0.5" rpy="0 0.2 1"/></joint>
<joint name="slew" type="continuous"><parent link="base"/><child link="mast"/><axis xyz="0 0 1"/>
  <limit effort="50" velocity="2"/></joint>
<joint name="extend" type="prismatic"><parent link="mast"/><child link="boom"/>
  <origin xyz="0 0 0.5"/><axis xyz="0.8 0 0.6"/>
  <limit effort="50" velocity="1" lower="0" upper="0.5"/></joint>
<joint name="tilt" type="revolute"><parent link="boom"/><child link="hand"/>
  <origin xyz="0.45 0 0" rpy="0.1 0.2 0.3"/><axis xyz="0 0.6 0.8"/>
  <limit effort="5" velocity="2" lower="-1" upper="1"/></joint>
<joint name="grip" type="revolute"><parent link="hand"/><child link="claw"/><axis xyz="0 0 1"/>
  <limit effort="5" velocity="2" lower="-0.8" upper="0.8"/></joint>
</robot>"""


def panda(**overrides):
    return simulated_arm("panda", overrides)


def panda_filter(**overrides):
    return SafetyFilter(panda(**{"bundle": "", **overrides}))


def gantry(folder, text=GANTRY, **overrides):
    (folder / "gantry.urdf").write_text(text)
    robot = {
        "urdf": str(folder / "gantry.urdf"),
        "joints": ["slew", "extend", "tilt"],
        "tool_frame": "hand",
        "max_velocity": [2.0, 1.0, 2.0],
        "braking": [4.0, 2.0, 4.0],
        "payload_radius": 0.0,
        "spheres": 24,
    }
    robot = {f"robot.{name}": value for name, value in robot.items()}
    return panda(**{**robot, "base_frame_id": "base", "bundle": "", "workspace": [], **overrides})


def message_of(port, record):
    message = message_class(port.message)()
    writer(port.message, message_class)(message, record)
    return message


def write_bag(bag, traffic):
    """From rows of the time, the port and the record."""
    types, connections = get_typestore(Stores.ROS2_JAZZY), {}
    with Writer(bag, version=8) as log:
        for time, port, record in traffic:
            if port.topic not in connections:
                name = f"/{port.topic}"
                connections[port.topic] = log.add_connection(name, port.message, typestore=types)
            data = serialize_message(message_of(port, record))
            log.write(connections[port.topic], round(1e9 * time), data)


def gaps(body, position, points):
    """From each moving sphere to each point."""
    moving = slice(body.chains[0]["starts"][1], len(body.spheres))
    centres, radii = body.pose(position)["centres"][moving], body.chains[0]["radii"][moving]
    return np.linalg.norm(centres[:, None] - points, axis=2) - radii[:, None]


def drive(safety, position, command, seconds, points=(), start=0.0):
    """An arm that follows at once. Its positions, and the decisions."""
    positions, decisions, velocity = [np.array(position)], [], np.zeros(len(position))
    for now in np.arange(start, start + seconds, 0.01):
        decisions.append(safety.step(now, command, (positions[-1], velocity), points))
        velocity = decisions[-1].output
        positions.append(positions[-1] + 0.01 * velocity)
    return np.array(positions), decisions
