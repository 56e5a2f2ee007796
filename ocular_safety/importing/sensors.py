"""Odometry, the clock, and the sensors of the Collision Monitor and the costmaps."""

from ocular_safety.importing.configuration import Configuration
from ocular_safety.importing.draft import Draft, default_of
from ocular_safety.importing.settings import Found, Settings
from ocular_safety.parameters.sources import SourceParameters

_COSTMAP_TYPES = {"LaserScan": "scan", "PointCloud2": "pointcloud"}


def import_odometry(files: Configuration, draft: Draft) -> None:
    nodes = files.controller, files.smoother, files.node("bt_navigator")
    found = next(filter(None, (node.topic("odom_topic") for node in nodes)), None)
    usual = f"{files.base.name}/odom" if files.base_kind else default_of("odom_topic")
    draft.assume("odom_topic", found, usual, "no file names it")
    flags = (node.flag("use_sim_time") for node in files.having("use_sim_time"))
    if "use_sim_time" not in draft.given and any(flag and flag.value for flag in flags):
        draft.leave(
            "use_sim_time", "launch files overwrite it. In a simulator, --set use_sim_time=true"
        )


def import_sources(files: Configuration, draft: Draft) -> None:
    monitor, names = files.monitor, []
    topics = set()  # also those that were switched off, which a costmap must not bring back
    for key in monitor.names("observation_sources"):
        kind = monitor.text(f"{key}.type") or Found("scan", "the Collision Monitor's default")
        topic = monitor.topic(f"{key}.topic")
        topics.add(topic.value.lstrip("/") if topic else "scan")
        if monitor.is_off(f"{key}.enabled"):
            draft.leave(f"The source {key}", "it is disabled")
        elif kind.value not in ("scan", "pointcloud", "range"):
            draft.leave(f"The source {key}", f"the filter reads no source of type {kind.value}")
        else:
            names.append(_add(draft, key, kind, topic))
            _import_details(monitor, key, names[-1], draft)
    is_monitored = bool(names)
    costmap = next((each for each in files.costmaps if _marking(each)), files.costmaps[0])
    for key, kind, topic in _marking(costmap):
        if topic and topic.value.lstrip("/") in topics:
            continue
        if topic:
            topics.add(topic.value.lstrip("/"))
        if is_monitored and (kind.value != "scan" or not topic):
            draft.leave(f"{costmap.name}.{key}", "the Collision Monitor does not use this source")
        else:
            names.append(_add(draft, key.rpartition(".")[2], kind, topic))
            _import_costmap_details(costmap, key, names[-1], draft)
    if not names and "observation_sources" not in draft.given:
        names.append("scan")
        draft.assume("scan.topic", None, "scan", "no file has a sensor in use")
    draft.put("observation_sources", Found(names, ""))


def _add(draft: Draft, wanted: str, kind: Found[str], topic: Found[str] | None) -> str:
    name = draft.group_name(wanted)
    draft.put(f"{name}.type", kind)
    draft.assume(f"{name}.topic", topic, "scan" if kind.value == "scan" else name, "none is named")
    return name


def _import_details(monitor: Settings, key: str, name: str, draft: Draft) -> None:
    if draft.values[f"{name}.type"].value == "pointcloud":
        for detail in ("min_height", "max_height", "min_range"):
            draft.put(f"{name}.{detail}", monitor.number(f"{key}.{detail}"))
        if (is_global := monitor.flag(f"{key}.use_global_height")) and is_global.value:
            draft.leave(is_global.origin, "heights are taken in the base frame")
    timeout = monitor.number(f"{key}.source_timeout") or monitor.number("source_timeout")
    longest = default_of("max_source_timeout")
    if timeout and 0.0 < timeout.value < longest:
        draft.put(f"{name}.source_timeout", timeout)
    elif timeout:
        blind = f"for {timeout.value:g} s" if timeout.value else "for ever"
        draft.leave(
            timeout.origin,
            f"it lets the robot drive blind {blind}, so the timeout of {name} follows its rate",
        )


def _import_costmap_details(costmap: Settings, key: str, name: str, draft: Draft) -> None:
    if (nearest := costmap.number(f"{key}.obstacle_min_range")) and nearest.value > 0.0:
        draft.put(f"{name}.min_range", nearest)
    if draft.values[f"{name}.type"].value == "pointcloud":
        lowest = costmap.number(f"{key}.min_obstacle_height")
        # Any lower, and the floor would be an obstacle.
        if lowest and lowest.value > SourceParameters.model_fields["min_height"].default:
            draft.put(f"{name}.min_height", lowest)
        draft.put(f"{name}.max_height", costmap.number(f"{key}.max_obstacle_height"))
        draft.warn(f"The heights of {name} were above the ground, and now are in the base frame.")


def _marking(costmap: Settings) -> list[tuple[str, Found[str], Found[str] | None]]:
    """The key, type and topic of each source that puts obstacles in an active layer."""
    sources: list[tuple[str, Found[str], Found[str] | None]] = []
    for layer in costmap.names("plugins") or ["obstacle_layer"]:
        if costmap.is_off(f"{layer}.enabled"):
            continue
        for name in costmap.names(f"{layer}.observation_sources"):
            key = f"{layer}.{name}"
            kind = costmap.text(f"{key}.data_type") or Found("LaserScan", "the costmap's default")
            if not costmap.is_off(f"{key}.marking"):
                ours = Found(_COSTMAP_TYPES.get(kind.value, kind.value), kind.origin)
                sources.append((key, ours, costmap.topic(f"{key}.topic")))
        plugin = costmap.text(f"{layer}.plugin")
        if plugin and "RangeSensorLayer" in plugin.value:
            kind = Found("range", plugin.origin)
            sources += [
                (f"{layer}.{topic.strip('/')}", kind, Found(topic, plugin.origin))
                for topic in costmap.names(f"{layer}.topics")
            ]
    return sources
