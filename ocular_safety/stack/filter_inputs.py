"""What a `SafetyFilter` senses and learns from, for any node that holds one."""

import functools
from typing import Any

from ocular_safety.filter.safety_filter import SafetyFilter
from ocular_safety.stack.component import Handler, Port
from ocular_safety.stack.motion_inputs import motion_inputs
from ocular_safety.stack.ports import CALIBRATION, DYNAMICS, FORECASTS, Ports


def filter_inputs(ports: Ports, safety: SafetyFilter) -> list[tuple[Port, Handler]]:
    senses, knowledge = safety.senses, safety.knowledge

    def in_time(handler: Handler) -> Handler:
        """A jump of the clock must void the old data before the new arrives."""
        return lambda now, record: handler(safety.advance(now), record)

    def on_source(name: str, now: float, record: Any) -> None:
        senses.on_scan(now, name, record)

    return [
        (ports.odometry, in_time(senses.on_odometry)),
        *(
            (port, in_time(functools.partial(on_source, name)))
            for name, port in ports.sources.items()
        ),
        *motion_inputs(ports, senses.frames, senses.motion),
        (ports.footprint, senses.on_footprint),
        (ports.people, in_time(senses.people.on_tracks)),
        *([(FORECASTS, senses.people.on_forecasts)] if safety.parameters.people.model else []),
        (DYNAMICS, in_time(knowledge.on_dynamics)),
        (CALIBRATION, in_time(knowledge.on_calibration)),
    ]
