"""An arm's reduced cloud, in few enough bytes for the default buffers of DDS."""

import numpy as np

from ocular_safety.conversions.common import Message, flat, read_stamp, shaped, write_header
from ocular_safety.errors import InputError
from ocular_safety.records.arm_view import ArmView


def read_view(message: Message) -> ArmView:
    stamp, frame = read_stamp(message.header), message.header.frame_id
    if message.problem:
        return ArmView.unusable(stamp, frame, message.problem)
    depths = np.full((6, message.side, message.side), np.inf, np.float32)
    cells, mount = np.array(message.cells, np.intp), shaped(message.mount, 1, 3, 4)
    balls = shaped(message.balls, -1, 4).astype(float)
    if cells.max(initial=0) >= depths.size or not np.isfinite(mount.sum() + balls.sum()):
        raise InputError("the message's cells do not fit its side, or a number is not finite")
    depths.ravel()[cells] = shaped(message.depths, len(cells))
    return ArmView(stamp, frame, mount, np.array(message.joints), balls, depths)


def write_view(message: Message, view: ArmView) -> None:
    write_header(message.header, view.stamp, view.frame)
    depths = view.depths.ravel()
    cells = np.flatnonzero(depths < np.inf)
    message.problem, message.side = view.problem, view.depths.shape[1]
    message.mount, message.joints = flat(view.mount), flat(view.joints)
    message.balls = flat(view.balls, "f")
    message.cells, message.depths = flat(cells, "I"), flat(depths[cells], "f")
