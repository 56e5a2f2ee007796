"""The robot's kind, outline and frame."""

from typing import Any

from ocular_safety.importing.configuration import Configuration
from ocular_safety.importing.draft import Draft, default_of
from ocular_safety.importing.settings import Found, Settings
from ocular_safety.parameters.footprint import read_corners

_MOTION_MODELS = {"diff": "differential", "omni": "omni", "ackermann": "ackermann"}
_OUTLINE_KEYS = "footprint", "robot_radius"


def import_kind(files: Configuration, draft: Draft) -> None:
    signs = list(filter(None, _signs_of_kind(files)))
    surest = signs[0] if signs else None
    kind = draft.require("robot.kind", surest, "KIND", "differential, omni or ackermann")
    for sign in signs:
        # AMCL has no model for Ackermann steering.
        if sign.value != kind and (kind, sign.value) != ("ackermann", "differential"):
            draft.warn(f"robot.kind is {kind}, although {sign.origin} suggests {sign.value}.")
    if kind == "ackermann":
        keys = files.controller.matching(r".+\.min_turning_r")
        radius = files.controller.number(keys[0]) if keys else None
        draft.require("robot.min_turning_radius", radius, "METRES", "at the rear axle")
    elif planners := files.having(r".+\.minimum_turning_radius"):
        draft.warn(
            f"{planners[0].name} plans with a turning radius. If the robot steers like a car, "
            "--set robot.kind=ackermann --set robot.min_turning_radius=METRES"
        )


def import_outline(files: Configuration, draft: Draft) -> None:
    costmap = next((each for each in files.costmaps if _outline(each)), files.costmaps[0])
    if given := [name for name in ("robot.footprint", "robot_radius") if name in draft.given]:
        draft.put(given[0], None)
    else:
        name, found = _outline(costmap) or ("", None)
        meaning = "or --set robot_radius=METRES"
        rivals: list[Found[Any]] = [
            each for key in _OUTLINE_KEYS for each in costmap.overridden(key)
        ]
        if found and rivals:  # most likely the files of two robots
            meaning = f"{found.origin} and {rivals[0].origin} differ; {meaning}"
            found = None
        draft.require(name if found else "robot.footprint", found, "[[X, Y], ...]", meaning)
    padding = costmap.number("footprint_padding")
    if padding and padding.value > default_of("margin"):
        draft.put("margin", padding)
    elif padding:
        draft.leave(padding.origin, "the default margin keeps at least as much clear")
    _import_frame(files, costmap, draft)


def read_polygon(node: Settings, key: str) -> Found[Any] | None:
    found = node.get(key, read_corners, 'corners, as "[[x, y], [x, y], ...]"')
    return Found(str(found.value), found.origin) if found and found.value else None


def _outline(costmap: Settings) -> tuple[str, Found[Any]] | None:
    """As in Nav2, a footprint overrules a radius."""
    if footprint := read_polygon(costmap, "footprint"):
        return "robot.footprint", footprint
    radius = costmap.number("robot_radius")
    return ("robot_radius", radius) if radius and radius.value > 0.0 else None


def _import_frame(files: Configuration, costmap: Settings, draft: Draft) -> None:
    of_outline = costmap.text("robot_base_frame")
    found = files.monitor.text("base_frame_id") or of_outline or files.base.text("base_frame_id")
    frame = draft.assume("base_frame_id", found, default_of("base_frame_id"), "no file names it")
    if of_outline and of_outline.value != frame:
        draft.warn(
            f"The footprint was drawn in {of_outline.value} and is now read in {frame}. "
            "That is right if the two frames differ only in height."
        )


def _signs_of_kind(files: Configuration) -> list[Found[str] | None]:
    """The surest first."""
    controller, signs = files.controller, [files.base_kind]
    signs += [_named_kind(controller.text(key)) for key in controller.matching(r".+\.motion_model")]
    if (top := files.smoother.axes("max_velocity")) and top.value[1] > 0.0:
        signs.append(Found("omni", top.origin))
    for key in controller.matching(r".+\.max_vel_y"):
        if sideways := controller.number(key):
            signs.append(Found("omni" if sideways.value else "differential", sideways.origin))
    return [*signs, _named_kind(files.node("amcl").text("robot_model_type"))]


def _named_kind(model: Found[str] | None) -> Found[str] | None:
    for word, kind in _MOTION_MODELS.items():
        if model and word in model.value.lower():
            return Found(kind, model.origin)
    return None
