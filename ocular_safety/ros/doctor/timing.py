"""Whether messages are in time: clocks and timeouts."""

import itertools
import math
import statistics
from collections.abc import Iterator

from ocular_safety.parameters.schema import StackParameters
from ocular_safety.ros.doctor.finding import Finding
from ocular_safety.ros.doctor.survey import (
    ENOUGH_MESSAGES,
    Arrival,
    Survey,
    input_ports,
    is_stream,
    motion_port,
)
from ocular_safety.stack.component import Port
from ocular_safety.stack.ports import CLOCK, WRENCH, Ports, ports_of

_JITTER = 1.1  # a timeout this close to the period is missed now and then
_SUGGESTED_PERIODS = 2.5
_OTHER_EPOCH = 1e6  # s; no drift explains it


def check_timing(parameters: StackParameters, survey: Survey) -> Iterator[Finding]:
    if parameters.use_sim_time and len(set(survey.sim_times)) < 2:
        problem = f"use_sim_time is true, but {CLOCK.topic} does not advance."
        yield Finding("clock", CLOCK.topic, problem, "Run the simulator, or set it to false.")
        return
    timeouts = _timeouts(parameters)
    for port in input_ports(parameters):
        topic, arrivals = survey.resolve(port.topic), survey.arrivals[port.topic]
        if port not in timeouts and not is_stream(port):
            continue
        name, timeout = timeouts.get(port, ("", parameters.longest_timeout))
        # A command's stamp of zero means now.
        ages = [
            each.time - each.stamp
            for each in arrivals
            if each.time is not None and (each.stamp or is_stream(port))
        ]
        # The least, since any more may be this process's own delay.
        age = min(ages, default=0.0)
        if abs(age) > timeout:
            yield _clock_finding(topic, age, parameters.use_sim_time)
        elif name and (period := _period(arrivals)) * _JITTER + max(age, 0.0) > timeout:
            enough = math.ceil((period * _SUGGESTED_PERIODS + max(age, 0.0)) * 10.0) / 10.0
            yield Finding(
                "timeout",
                topic,
                f"{topic} comes every {period:.2f} s, {max(age, 0.0):.2f} s old, and {name} is "
                f"{timeout:g} s: the robot would stop between messages.",
                f"Publish faster, or set {name} to {enough:g}."
                if period
                else "Publish with stamps that advance.",
            )


def _timeouts(parameters: StackParameters) -> dict[Port, tuple[str, float]]:
    """The parameter that bounds each input's age, and its value."""
    ports, name = ports_of(parameters), "source_timeout"
    common = name if parameters.source_timeout else f"max_{name}", parameters.longest_timeout
    timeouts = {ports.command_in: ("command_timeout", parameters.command_timeout)}
    motion = motion_port(parameters)
    for port in input_ports(parameters):
        if port == motion or port.message == WRENCH:
            timeouts[port] = common
    if isinstance(ports, Ports):
        timeouts[ports.image] = "context_timeout", parameters.context_timeout
    for source, port in ports.sources.items():
        own = parameters.sources[source].source_timeout
        timeouts[port] = (f"{source}.{name}", own) if own else common
    return timeouts


def _period(arrivals: list[Arrival]) -> float:
    """Zero if there are too few messages to tell."""
    times = [each.stamp or each.time or 0.0 for each in arrivals]
    if len(times) < ENOUGH_MESSAGES:
        return 0.0
    return statistics.median(later - sooner for sooner, later in itertools.pairwise(times))


def _clock_finding(topic: str, age: float, use_sim_time: bool) -> Finding:
    remedy = "Synchronise the computers' clocks, or find what delays the messages."
    if abs(age) > _OTHER_EPOCH:
        remedy = (
            f"Give every node the same use_sim_time; the filter's is {str(use_sim_time).lower()}."
        )
    direction = "old on arrival" if age > 0.0 else "in the future"
    return Finding("clock", topic, f"Stamps on {topic} are {abs(age):,.2f} s {direction}.", remedy)
