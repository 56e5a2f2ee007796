"""What the filter would have done with the commands in a bag.

The recorded robot did not obey the filter, so each answer is to the situation that really arose.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ocular_safety.errors import InputError
from ocular_safety.logs.bags import Bag
from ocular_safety.parameters.schema import Parameters
from ocular_safety.progress import Progress
from ocular_safety.records.decisions import Decision
from ocular_safety.records.sensors import Command, Odometry
from ocular_safety.stack.component import Port
from ocular_safety.stack.filter_node import FilterNode
from ocular_safety.stack.lockstep import Lockstep
from ocular_safety.stack.nodes import build_all
from ocular_safety.stack.ports import CLOCK, COMMAND_TYPES, Ports

_PAUSE = 60.0  # s; a longer gap in the bag is skipped


@dataclass
class Replay:
    command_topic: str
    answers: list[Decision] = field(default_factory=list)  # one for each command
    sent: list[Command] = field(default_factory=list)  # also between commands
    odometry: list[Odometry] = field(default_factory=list)

    @property
    def interventions(self) -> list[Decision]:
        return [each for each in self.answers if not np.array_equal(each.output, each.command)]

    def summary(self) -> dict[str, Any]:
        changed = self.interventions
        return {
            "command_topic": self.command_topic,
            "commands": len(self.answers),
            "interventions": len(changed),
            "causes": dict(Counter(each.cause for each in changed).most_common()),
        }


def replay(bag: Bag, parameters: Parameters, namespace: str, progress: Progress) -> Replay:
    ports = Ports(parameters)
    routes = _routes(bag, ports, namespace)
    result = Replay(next(topic for topic, port in routes.items() if port is ports.command_in))
    nodes = build_all(parameters)
    safety = next(node.filter for node in nodes if isinstance(node, FilterNode))
    loop = Lockstep(nodes)
    loop.listen(ports.command_in, lambda now, _: result.answers.append(safety.status(now)))
    loop.listen(ports.command_out, lambda now, command: result.sent.append(command))
    loop.listen(ports.odometry, lambda now, odometry: result.odometry.append(odometry))
    # A live node would have had these from its start, whenever the recorder got them.
    for _, _, mounts in bag.records(
        [name for name, port in routes.items() if port is ports.tf_static]
    ):
        loop.publish(ports.tf_static, mounts)

    has_clock = CLOCK.topic in routes
    for recorded_at, topic, record in progress(bag.records(routes), "Replaying", bag.count(routes)):
        if topic == CLOCK.topic or not has_clock:
            time = record if has_clock else recorded_at
            if not 0.0 <= time - loop.now <= _PAUSE:
                loop.jump_to(time)
            loop.run_until(time)
        loop.publish(routes[topic], record)
    return result


def _routes(bag: Bag, ports: Ports, namespace: str) -> dict[str, Port]:
    """The port that each of the bag's topics feeds."""

    def in_bag(port: Port) -> str:
        is_absolute = port.topic.startswith("/")
        return (
            port.topic if is_absolute else "/" + f"{namespace.strip('/')}/{port.topic}".lstrip("/")
        )

    # A bag from before the filter was fitted has only what the robot was sent.
    commands = ports.command_in if in_bag(ports.command_in) in bag.types else ports.command_out
    needed = [commands, ports.odometry, *ports.sources.values()]
    optional = [ports.tf, ports.tf_static, ports.imu, ports.reference, CLOCK]
    optional += [ports.hold, ports.docking, ports.footprint]
    optional += [ports.image, ports.depth, ports.camera_info]
    routes = {}
    for port in needed + [port for port in optional if port.topic and in_bag(port) in bag.types]:
        topic = in_bag(port)
        kinds = list(COMMAND_TYPES.values()) if port is commands else [port.message]
        if bag.types.get(topic) not in kinds:
            others = [name for name, kind in bag.types.items() if kind in kinds]
            raise InputError(
                f"the bag has no {' or '.join(kinds)} on {topic}; "
                f"topics of that type: {', '.join(others) or 'none'}"
            )
        routes[topic] = ports.command_in if port is commands else port
    return routes
