"""Times commands over DDS while dense clouds arrive."""

import time

from ocular_safety.evaluation.bench_rows import Row
from ocular_safety.evaluation.stopwatch import percentiles
from ocular_safety.progress import Progress
from ocular_safety.resources import resource
from ocular_safety.ros.bench.camera import CAMERA, DENSE
from ocular_safety.ros.bench.turns import Turns
from ocular_safety.stack.ports import Ports


def cloud_round_trip(seconds: float, progress: Progress) -> Row:
    """`clouds_hz` counts those that were reduced, and their age includes their sending."""
    ages: list[float] = []
    with Turns(resource("config/robot.yaml"), {"scan.type": "pointcloud"}) as turns:
        reduced = Ports(turns.parameters).reduced["scan"]
        turns.shuttle.inputs.append((reduced, lambda now, cloud: ages.append(now - cloud.stamp)))
        turns.start({"camera": CAMERA | {"points": DENSE}}, "fallback")
        turns.live.wait_for(lambda: bool(ages))
        ages.clear()
        start = time.monotonic()
        row = turns.row("round_trip_cloud", DENSE, seconds, progress)
        row["clouds_hz"] = len(ages) / (time.monotonic() - start)
    return row | percentiles([1e9 * age for age in ages], "cloud_age_")
