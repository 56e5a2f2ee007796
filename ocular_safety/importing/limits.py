"""Speeds, braking and latency."""

from collections.abc import Iterable

from pydantic import TypeAdapter, ValidationError

from ocular_safety.importing.configuration import Configuration
from ocular_safety.importing.draft import GIVEN, Draft
from ocular_safety.importing.settings import Found, Settings
from ocular_safety.parameters.types import PerAxis

Limit = Found[float] | None

_BASE_AXES = "linear.x", "linear.y", "angular.z"
# Of DWB, MPPI, Regulated Pure Pursuit and the Graceful Controller.
_CONTROLLER_SPEEDS = (
    "(max|min)_vel_x|vx_(max|min)|(desired|max)_linear_vel|v_linear_max",
    "(max|min)_vel_y|vy_max",
    "max_vel_theta|wz_max|max_angular_vel|v_angular_max",
)


def import_limits(files: Configuration, draft: Draft) -> None:
    kind = draft.values.get("robot.kind")
    axes = (0, 1, 2) if kind and kind.value == "omni" else (0, 2)
    speeds = {axis: _top_speed(files, axis, draft) for axis in axes}
    found = {axis: speed for axis, speed in speeds.items() if speed}
    top = Found([found[axis].value if axis in found else 0.0 for axis in range(3)], _origins(found))
    form = "[AHEAD, SIDEWAYS, TURNING]" if 1 in axes else "[AHEAD, 0, TURNING]"
    draft.require("robot.max_velocity", top if found == speeds else None, form, "m/s and rad/s")
    _import_braking(files, draft, axes, form)
    draft.require("robot.latency", None, "SECONDS", "from a command to the wheels responding")
    deadband = files.smoother.axes("deadband_velocity")
    if deadband and any(deadband.value):
        draft.put("robot.deadband", deadband)


def _import_braking(files: Configuration, draft: Draft, axes: Iterable[int], form: str) -> None:
    # The smoother is upstream of the filter, so its limit only stands in for the base's.
    limits = {
        axis: _base_deceleration(files.base, _BASE_AXES[axis], draft)
        or _on_axis(files.smoother, "max_decel", axis)
        for axis in axes
    }
    caps = {axis: limit for axis, limit in limits.items() if limit}
    meaning = "m/s² and rad/s², measured on the worst floor"
    if caps:
        meaning += f"; the files only cap it at {[cap.value for cap in caps.values()]}"
    given = draft.require("robot.braking", None, form, meaning)
    try:
        braking = list(TypeAdapter(PerAxis).validate_python(given))
    except ValidationError:
        return  # the schema names the fault
    binding = {axis: cap for axis, cap in caps.items() if cap.value < braking[axis]}
    if binding:
        capped = [binding[axis].value if axis in binding else braking[axis] for axis in range(3)]
        draft.values["robot.braking"] = Found(capped, f"{GIVEN}, capped by {_origins(binding)}")
        draft.warn(f"robot.braking is {capped}, not {braking}, because of {_origins(binding)}.")


def _top_speed(files: Configuration, axis: int, draft: Draft) -> Limit:
    """The fastest that a command gets to the wheels today, so that the filter slows none."""
    base, name = files.base, _BASE_AXES[axis]
    of_base = None
    if not base.is_off(f"{name}.has_velocity_limits"):
        of_base = _faster_way(
            base.number(f"{name}.max_velocity"), base.number(f"{name}.min_velocity"), draft
        )
    of_nav2 = _faster_way(
        _on_axis(files.smoother, "max_velocity", axis),
        _on_axis(files.smoother, "min_velocity", axis),
        draft,
    )
    if not of_nav2:
        keys = files.controller.matching(rf".+\.({_CONTROLLER_SPEEDS[axis]})")
        of_nav2 = max(_sizes(map(files.controller.number, keys)), key=_value, default=None)
    if files.mux and of_base:  # its other inputs are not held to Nav2's limits
        return of_base
    if files.mux and of_nav2 and "robot.max_velocity" not in draft.given:
        draft.warn("Nav2's top speed now holds for every input of the mux, teleoperation too.")
    return min(_sizes([of_base, of_nav2]), key=_value, default=None)


def _faster_way(ahead: Limit, back: Limit, draft: Draft) -> Limit:
    ways = _sizes([ahead, back])
    if ahead and back and abs(ahead.value) != abs(back.value):
        draft.leave(
            min([ahead, back], key=lambda way: abs(way.value)).origin,
            "the filter has one top speed for both directions, so keep this lower one where it is",
        )
    return max(ways, key=_value, default=None)


def _base_deceleration(base: Settings, axis: str, draft: Draft) -> Limit:
    if not base.is_off(f"{axis}.has_jerk_limits") and _sizes([base.number(f"{axis}.max_jerk")]):
        draft.warn(f"{base.name} limits jerk, which delays a stop: count that in robot.latency.")
    if base.is_off(f"{axis}.has_acceleration_limits"):
        return None
    speeding_up, slowing = (
        base.number(f"{axis}.max_{name}") for name in ("acceleration", "deceleration")
    )
    ahead = slowing or base.number(f"{axis}.min_acceleration") or speeding_up
    # Before max_deceleration existed, max_acceleration also bounded a stop from reversing.
    back = base.number(f"{axis}.max_deceleration_reverse") or slowing or speeding_up
    return min(_sizes([ahead, back]), key=_value, default=None)


def _on_axis(node: Settings, key: str, axis: int) -> Limit:
    found = node.axes(key)
    if found is None or (key == "max_decel" and not found.value[axis]):
        return None
    return Found(abs(found.value[axis]), found.origin)


def _sizes(limits: Iterable[Limit]) -> list[Found[float]]:
    return [Found(abs(each.value), each.origin) for each in limits if each and each.value]


def _value(limit: Found[float]) -> float:
    return limit.value


def _origins(limits: dict[int, Found[float]]) -> str:
    return ", ".join(dict.fromkeys(limit.origin for limit in limits.values()))
