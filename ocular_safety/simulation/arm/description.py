"""An arm's URDF as PyBullet loads it: with a payload, and with its meshes by their full paths."""

from pathlib import Path
from xml.etree import ElementTree as ET

from ocular_safety.parameters.arm import ArmRobot
from ocular_safety.robots.arm.packages import locate

GRASP = "grasp"
_PAYLOAD = """<robot>
  <link name="payload">
    <inertial>
      <mass value="{0}"/><inertia ixx="{1}" iyy="{1}" izz="{1}" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><sphere radius="{2}"/></geometry></collision>
  </link>
  <joint name="{3}" type="fixed">
    <parent link="{4}"/><child link="payload"/><origin xyz="{5} {6} {7}"/>
  </joint>
</robot>"""


def write_loaded(robot: ArmRobot, mass: float, file: Path) -> None:
    source = locate(robot.urdf)
    tree = ET.parse(source)
    for mesh in tree.iter("mesh"):
        name = mesh.get("filename", "").removeprefix("package://")
        mesh.set("filename", str(source.parent / name))
    mass, radius = max(mass, 0.001), max(robot.payload_radius, 0.001)
    ball = mass, 0.4 * mass * radius**2, radius
    text = _PAYLOAD.format(*ball, GRASP, robot.tool_frame, *robot.tool_offset)
    tree.getroot().extend(ET.fromstring(text))
    tree.write(file)
