"""Draws the footprint, the envelope and the zones for RViz."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from geometry_msgs.msg import Point
from rclpy.node import Node
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from ocular_safety.filter.safety_filter import AnyFilter
from ocular_safety.parameters.footprint import circle_corners
from ocular_safety.records.decisions import FilterStatus
from ocular_safety.stack.component import Port

MARKERS = Port("safety_filter/markers", "visualization_msgs/msg/MarkerArray")
_MOST_OUTLINES = 12
_WIDTH = 0.015  # m
_WHITE, _GREEN, _AMBER, _RED, _BLUE = (
    ColorRGBA(r=red, g=green, b=blue, a=0.9)
    for red, green, blue in (
        (1.0, 1.0, 1.0),
        (0.2, 0.8, 0.4),
        (1.0, 0.7, 0.1),
        (0.9, 0.2, 0.2),
        (0.3, 0.6, 1.0),
    )
)
_ACTION_COLOURS = {"pass": _GREEN, "idle": _GREEN, "brake": _RED, "probe": _RED, "stop": _RED}


def action_colour(action: str) -> ColorRGBA:
    return _ACTION_COLOURS.get(action, _AMBER)


class Markers:
    def __init__(self, node: Node, safety: AnyFilter) -> None:
        self._safety = safety
        self._publisher = node.create_publisher(MarkerArray, MARKERS.topic, 1)

    def on_status(self, status: FilterStatus) -> None:
        if self._publisher.get_subscription_count():
            self._publisher.publish(MarkerArray(markers=self._draw(status)))

    def _draw(self, status: FilterStatus) -> list[Marker]:
        frame, decision = status.frame, status.decision
        body = _ring(self._safety.senses.footprint)
        markers = [Marker(action=Marker.DELETEALL), _outline(frame, "footprint", 0, body, _WHITE)]
        colour = action_colour(decision.action)
        # The paths run out and back, so that each pose comes twice. Sorting keeps both extremes.
        poses = np.unique(status.envelope, axis=0)
        chosen = np.linspace(0, len(poses) - 1, min(len(poses), _MOST_OUTLINES)).round()
        for number, (x, y, yaw) in enumerate(poses[chosen.astype(int)].tolist()):
            markers.append(_outline(frame, "envelope", number, body, colour))
            pose = markers[-1].pose
            pose.position.x, pose.position.y = x, y
            pose.orientation.z, pose.orientation.w = math.sin(yaw / 2.0), math.cos(yaw / 2.0)
        for name, zone in self._safety.parameters.zones.items():
            if zone.enabled:
                ring = _ring(circle_corners(zone.radius) if zone.type == "circle" else zone.points)
                colour = _RED if name == decision.zone else _BLUE
                markers.append(_outline(frame, f"zones/{name}", 0, ring, colour))
        return markers


def _ring(corners: Iterable[Sequence[float]]) -> list[Point]:
    points = [Point(x=float(x), y=float(y)) for x, y in corners]
    return [*points, points[0]]


def _outline(frame: str, group: str, number: int, ring: list[Point], colour: ColorRGBA) -> Marker:
    marker = Marker(
        ns=group, id=number, type=Marker.LINE_STRIP, points=ring, color=colour, frame_locked=True
    )
    marker.header.frame_id, marker.scale.x = frame, _WIDTH
    marker.lifetime.sec = 1  # so that a dead filter leaves no envelope on the screen
    return marker
