"""What the filter would have done with the commands in a bag.

The recorded robot did not obey the filter, so each answer is to the situation that really arose.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.logs.bags import Bag
from ocular_safety.logs.drive_log import bag_topic
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.parameters.schema import FILTER_NODE, Parameters, StackParameters
from ocular_safety.progress import Progress
from ocular_safety.records.decisions import Decision
from ocular_safety.records.sensors import Command
from ocular_safety.stack.component import Port
from ocular_safety.stack.filter_node import FilterNode
from ocular_safety.stack.lockstep import Lockstep
from ocular_safety.stack.nodes import build, node_names
from ocular_safety.stack.ports import (
    CLOCK,
    COMMAND_TYPES,
    JOINT_COMMAND_TYPES,
    Ports,
    StackPorts,
    ports_of,
)

_PAUSE = 60.0  # s; a longer gap in the bag is skipped
_OBEYED = Port("replay/obeyed", COMMAND_TYPES[True])


@dataclass
class Replay:
    command_topic: str
    answers: list[Decision] = field(default_factory=list)  # one for each command
    sent: list[Command] = field(default_factory=list)  # also between commands
    # The stamp, the measured velocity, and the x and y of the robot or of an arm's tool.
    motion: list[tuple[float, Floats, Floats]] = field(default_factory=list)
    joints: tuple[str, ...] = ()  # of an arm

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


def replay(bag: Bag, parameters: StackParameters, namespace: str, progress: Progress) -> Replay:
    if not isinstance(parameters, Parameters | ArmParameters):
        raise InputError(f"robot.kind is {parameters.robot.kind}, which replay does not know")
    ports = ports_of(parameters)
    routes = _routes(bag, ports, namespace)
    result = Replay(next(topic for topic, port in routes.items() if port is ports.command_in))
    # The slow nodes learn from how the robot answered the commands that it really got.
    as_driven = parameters.model_copy(update={"cmd_vel_out_topic": _OBEYED.topic})
    fast = FilterNode(parameters)
    slow = [build(name, as_driven) for name in node_names(parameters) if name != FILTER_NODE]
    safety, loop = fast.filter, Lockstep([fast, *slow])
    if result.command_topic == bag_topic(ports.command_out, namespace):
        loop.listen(ports.command_in, lambda now, command: loop.publish(_OBEYED, command))
    loop.listen(ports.command_in, lambda now, _: result.answers.append(safety.status(now)))
    loop.listen(ports.command_out, lambda now, command: result.sent.append(command))

    def on_motion(now: float, record: Any) -> None:
        if isinstance(parameters, ArmParameters):
            senses: Any = safety.senses
            latest, result.joints = senses.motion.latest, parameters.robot.joints
            tool = senses.robot.body.tool_at(latest.values[0])[0]
            result.motion.append((record.stamp, latest.values[1], tool[:2].copy()))
        else:
            result.motion.append((record.stamp, record.velocity, record.pose[:2]))

    loop.listen(_vital(ports)[0], on_motion)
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


def _vital(ports: Any) -> list[Port]:
    """What the robot may not move without, besides its sources. Its motion comes first."""
    if isinstance(ports, Ports):
        return [port for port in (ports.odometry, ports.people) if port.topic]
    return [port for port in (ports.joint_states, ports.wrench) if port.topic]


def _routes(bag: Bag, ports: StackPorts, namespace: str) -> dict[str, Port]:
    """The port that each of the bag's topics feeds."""

    def in_bag(port: Port) -> str:
        return bag_topic(port, namespace)

    # A bag from before the filter was fitted has only what the robot was sent.
    commands = ports.command_in if in_bag(ports.command_in) in bag.types else ports.command_out
    # A recording of a fault has clouds only as the filter got them.
    reduced = {
        name: port
        for name, port in ports.reduced.items()
        if in_bag(port) in bag.types and in_bag(ports.sources[name]) not in bag.types
    }
    needed = [commands, *_vital(ports), *(ports.sources | reduced).values()]
    apart = [ports.command_in, ports.command_out, *needed]
    optional = [port for port in (*ports.every(), CLOCK) if port not in apart]
    types = list((COMMAND_TYPES if isinstance(ports, Ports) else JOINT_COMMAND_TYPES).values())
    routes = {}
    for port in needed + [port for port in optional if port.topic and in_bag(port) in bag.types]:
        topic = in_bag(port)
        bag.require(topic, types if port is commands else [port.message])
        routes[topic] = ports.command_in if port is commands else port
    if bag.types.get(in_bag(ports.command_out)) in types:
        routes.setdefault(in_bag(ports.command_out), _OBEYED)
    return routes
