"""Times one context update, from the fields of `Image` messages to a `Context`."""

import time
from types import SimpleNamespace
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.bundle.files import bundle_for
from ocular_safety.conversions.common import Message, write_time
from ocular_safety.conversions.perception import read_image, write_image
from ocular_safety.errors import InputError
from ocular_safety.parameters.schema import Parameters
from ocular_safety.progress import Progress
from ocular_safety.records.knowledge import Context
from ocular_safety.records.sensors import CameraInfo, Image, Odometry, Transform
from ocular_safety.sensing.frames import rotation_matrix
from ocular_safety.stack.context_node import ContextNode
from ocular_safety.stack.lockstep import Lockstep
from ocular_safety.stack.ports import CONTEXT, Ports

_INFO = CameraInfo(0.0, "camera", 640, 480, 460.0, 460.0, 319.5, 239.5)
# Pitched down by 45 degrees, so that every pixel lands on the grid: the most work.
_HEIGHT, _ROTATION = 0.8, (-0.6533, 0.6533, -0.2706, 0.2706)
_VELOCITY = 1.0, 0.0, 0.3
_PERIOD = 0.1  # s
_WARM_UP = 3  # updates


def bench_context(parameters: Parameters, updates: int, progress: Progress) -> list[dict[str, Any]]:
    """One row for labels alone, and one with 16UC1 depth, from a robot on a curve."""
    rows = []
    for case, depth_topic in (("context", ""), ("context_depth", "depth")):
        camera = parameters.camera.model_copy(update={"depth_topic": depth_topic})
        times = _time_updates(parameters.model_copy(update={"camera": camera}), updates, progress)
        p50, p99 = np.percentile(times, [50, 99]) / 1e3
        size, no_peer = _INFO.width * _INFO.height, ("peer", "peer_p50_us", "peer_p99_us")
        row = {"case": case, "size": size, "steps": len(times), "p50_us": p50, "p99_us": p99}
        rows.append(row | dict.fromkeys(no_peer))
    return rows


def _time_updates(parameters: Parameters, updates: int, progress: Progress) -> list[int]:
    node, ports = ContextNode(parameters), Ports(parameters)
    loop, base = Lockstep([node]), parameters.base_frame_id
    contexts: list[Context] = []
    loop.listen(CONTEXT, lambda now, context: contexts.append(context))
    loop.publish(ports.tf_static, [Transform(base, _INFO.frame, (0.2, 0.0, _HEIGHT), _ROTATION)])
    loop.publish(ports.camera_info, _INFO)
    labels = np.array(list(bundle_for(parameters).manifest.floors.values()), np.uint8)
    bands = labels[np.arange(_INFO.height) * len(labels) // _INFO.height]
    messages = {ports.image: _message(np.repeat(bands[:, None], _INFO.width, axis=1))}
    if ports.depth.topic:
        messages[ports.depth] = _message(_floor_depth())
    times = []
    for step in progress(range(_WARM_UP + updates), "context", _WARM_UP + updates):
        loop.jump_to(step * _PERIOD)
        loop.publish(ports.odometry, Odometry(loop.now, base, (0.0, 0.0, 0.0), _VELOCITY))
        start = time.perf_counter_ns()
        for port, message in messages.items():
            write_time(message.header.stamp, loop.now)
            loop.publish(port, read_image(message))
        times.append(time.perf_counter_ns() - start)
    if len(contexts) != len(times):
        raise InputError("the context node refused some of the benchmark's images")
    return times[_WARM_UP:]


def _message(pixels: Integers | Floats) -> Message:
    message = SimpleNamespace(header=SimpleNamespace(stamp=SimpleNamespace()))
    write_image(message, Image(0.0, _INFO.frame, pixels))
    return message


def _floor_depth() -> Integers:
    _, down, ahead = rotation_matrix(_ROTATION)[2]
    rise = ahead + down * (np.arange(_INFO.height) - _INFO.cy) / _INFO.fy
    return np.repeat(-1000.0 * _HEIGHT / rise[:, None], _INFO.width, axis=1).astype(np.uint16)
