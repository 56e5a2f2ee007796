"""Draws an arm's spheres for RViz: where they are, and at the corners of the envelope."""

import numpy as np
from visualization_msgs.msg import Marker

from ocular_safety.conversions.common import write_vector
from ocular_safety.records.decisions import FilterStatus
from ocular_safety.ros.markers import Markers, action_colour


class ArmMarkers(Markers):
    def _draw(self, status: FilterStatus) -> list[Marker]:
        senses, colour = self._safety.senses, action_colour(status.decision.action)
        body, markers = senses.robot.body, [Marker(action=Marker.DELETEALL)]
        for end in np.unique(status.envelope, axis=0):
            centres = body.pose(senses.motion.latest.values[0] + end)["centres"]
            for centre, sphere in zip(centres, body.spheres, strict=False):
                group = "envelope" if end.any() else "body"
                marker = Marker(ns=group, id=len(markers), type=Marker.SPHERE)
                marker.header.frame_id, marker.lifetime.sec = status.frame, 1
                marker.color.r, marker.color.g, marker.color.b = colour.r, colour.g, colour.b
                marker.color.a = 0.15 if end.any() else 0.4
                write_vector(marker.pose.position, centre)
                write_vector(marker.scale, (2.0 * sphere.radius,) * 3)
                markers.append(marker)
        return markers
