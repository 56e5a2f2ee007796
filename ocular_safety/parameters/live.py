"""Which parameters can change while the filter runs."""

from ocular_safety.errors import InputError
from ocular_safety.parameters.catalogue import flat_values
from ocular_safety.parameters.schema import StackParameters

# These decide which processes run, what they listen to, and what the slow nodes assume.
_AT_START = {
    "autostart",
    "base_frame_id",
    "bundle",
    "cmd_vel_in_stamped",
    "cmd_vel_out_stamped",
    "node_name",
    "observation_sources",
    "people.model",
    "people.risk_share",
    "polygons",
    "recording_folder",
    "risk",
    "risk_measure",
    "robot.joints",
    "robot.kind",
    "robot.max_payload",
    "robot.payload_radius",
    "robot.spheres",
    "robot.tool_frame",
    "robot.tool_offset",
    "robot.urdf",
    "robot.ignored_pairs",
    "cmd_vel_in_type",
    "cmd_vel_out_type",
    "use_sim_time",
    "watchdog",
}
_OF_THE_BUNDLE = {"robot.footprint", "robot_radius", "robot.max_velocity"}


def needs_restart(name: str, parameters: StackParameters) -> bool:
    group, _, key = name.rpartition(".")
    return (
        name in _AT_START
        or key.endswith("topic")
        or group in ("adaptation", "camera")
        or (group in parameters.sources and key in ("type", "converter"))
        or (name in _OF_THE_BUNDLE and bool(parameters.bundle))
    )


def check_live_change(old: StackParameters, new: StackParameters) -> None:
    before, after = flat_values(old), flat_values(new)
    changed = (name for name in before | after if before.get(name) != after.get(name))
    if refused := [name for name in changed if needs_restart(name, old)]:
        raise InputError(f"{', '.join(refused)} cannot change without a restart")
