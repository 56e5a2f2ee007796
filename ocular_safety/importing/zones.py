"""The Collision Monitor's polygons, and what else of it is left over."""

from ocular_safety.importing.body import read_polygon
from ocular_safety.importing.draft import Draft
from ocular_safety.importing.settings import Found, Settings

_AMOUNTS = {"stop": (), "slowdown": ("slowdown_ratio",), "limit": ("linear_limit", "angular_limit")}
_ENVELOPE = "the envelope takes its place, since it grows with speed and follows the command"
_WITHOUT_EFFECT = "use_sim_time", "visualize", "polygon_pub_topic"


def import_zones(monitor: Settings, draft: Draft) -> None:
    names = []
    for key in monitor.names("polygons"):
        if why := _why_not(monitor, key):
            draft.leave(f"The polygon {key}", why)
            monitor.read.update(each for each in monitor.written if each.startswith(f"{key}."))
        else:
            names.append(draft.group_name(key))
            _import_zone(monitor, key, names[-1], draft)
    draft.put("polygons", Found(names, "") if names else None)


def list_leftovers(monitor: Settings, draft: Draft) -> None:
    groups = {"", *monitor.names("polygons"), *monitor.names("observation_sources")}
    left = [
        key
        for key in monitor.written
        if key not in monitor.read
        and key.rpartition(".")[0].partition(".")[0] in groups
        and key.rpartition(".")[2] not in _WITHOUT_EFFECT
    ]
    if left:
        draft.leave(f"Of {monitor.name}, {', '.join(left)}", "not used by the filter")


def _why_not(monitor: Settings, key: str) -> str:
    shape, action = monitor.text(f"{key}.type"), monitor.text(f"{key}.action_type")
    if not shape or not action:
        return "no file gives its type and action_type"
    if action.value == "approach" or shape.value == "velocity_polygon":
        return _ENVELOPE
    if action.value == "none":
        return "it has no action"
    if not (monitor.number(f"{key}.radius") or read_polygon(monitor, f"{key}.points")):
        return "it has no points or radius, and zones cannot follow a topic"
    return ""


def _import_zone(monitor: Settings, key: str, name: str, draft: Draft) -> None:
    if draft.put(f"{name}.type", monitor.text(f"{key}.type")) == "circle":
        draft.put(f"{name}.radius", monitor.number(f"{key}.radius"))
    else:
        draft.put(f"{name}.points", read_polygon(monitor, f"{key}.points"))
    action = draft.put(f"{name}.action_type", monitor.text(f"{key}.action_type"))
    for amount in _AMOUNTS.get(action, ()):
        draft.put(f"{name}.{amount}", monitor.number(f"{key}.{amount}"))
    least = monitor.number(f"{key}.min_points")
    if most := monitor.number(f"{key}.max_points"):
        least = Found(most.value + 1, f"one more than {most.origin}")
    draft.put(f"{name}.min_points", least)
    if monitor.is_off(f"{key}.enabled"):
        draft.put(f"{name}.enabled", monitor.flag(f"{key}.enabled"))
