"""What a `SafetyFilter` senses and learns from, for any node that holds one."""

import functools
from typing import Any

from ocular_safety.filter.safety_filter import SafetyFilter
from ocular_safety.stack.component import Handler, Port
from ocular_safety.stack.motion_inputs import motion_inputs
from ocular_safety.stack.ports import CALIBRATION, DYNAMICS, FORECASTS, Ports


def filter_inputs(ports: Ports, safety: SafetyFilter) -> list[tuple[Port, Handler]]:
    senses, knowledge, in_time = safety.senses, safety.knowledge, safety.in_time

    def on_source(name: str, now: float, record: Any) -> None:
        senses.on_scan(now, name, record)

    return [
        (ports.odometry, in_time(senses.on_odometry)),
        *(
            (port, in_time(functools.partial(on_source, name)))
            for name, port in (ports.sources | ports.reduced).items()
        ),
        *motion_inputs(ports, senses.frames, senses.motion),
        (ports.footprint, senses.on_footprint),
        (ports.people, in_time(senses.people.on_tracks)),
        *([(FORECASTS, senses.people.on_forecasts)] if safety.parameters.people.model else []),
        (DYNAMICS, in_time(knowledge.on_dynamics)),
        (CALIBRATION, in_time(knowledge.on_calibration)),
    ]
