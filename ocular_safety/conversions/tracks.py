"""Tracks. A malformed message is a record too, so that the filter stops for it and says why."""

import array

import numpy as np

from ocular_safety.conversions.common import Message, read_stamp, write_header
from ocular_safety.records.tracks import Tracks


def read_tracks(message: Message) -> Tracks:
    return Tracks(
        read_stamp(message.header),
        message.header.frame_id,
        np.array(message.ids),
        np.array(message.positions),
        np.array(message.velocities),
        np.array(message.radii),
        np.array(message.paths) if len(message.paths) else None,
    )


def write_tracks(message: Message, tracks: Tracks) -> None:
    write_header(message.header, tracks.stamp, tracks.frame)
    message.ids = array.array("I", tracks.ids.tolist())
    for name in ("positions", "velocities", "radii", "paths"):
        values = getattr(tracks, name)
        setattr(message, name, array.array("d", [] if values is None else values.ravel().tolist()))
