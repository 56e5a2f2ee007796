"""Finds the ways in which a command can reach the robot without passing the filter."""

from collections.abc import Iterator

from ocular_safety.parameters.schema import StackParameters
from ocular_safety.ros.doctor.finding import Finding, node_list
from ocular_safety.ros.doctor.survey import Endpoint, Survey, command_types, motion_port
from ocular_safety.stack.nodes import WATCHDOG


def check_bypasses(parameters: StackParameters, survey: Survey) -> Iterator[Finding]:
    source, output = map(
        survey.resolve, (parameters.cmd_vel_in_topic, parameters.cmd_vel_out_topic)
    )
    filter_node = survey.resolve(parameters.node_name)
    own = filter_node, survey.resolve(WATCHDOG)
    on_output = survey.publishers_on(output)
    for node in sorted({each.node for each in on_output}.difference(own)):
        problem = f"{node} publishes on {output}, past the filter."
        yield Finding("bypass", output, problem, f"Remap it to {source}, or to a mux before that.")
    if sum(each.node == filter_node for each in on_output) > 1:
        problem = f"More than one node named {filter_node} publishes on {output}."
        yield Finding("bypass", output, problem, "Stop all but the filter.")

    types = command_types(parameters)
    sent, taken = (_commands(side, types, own) for side in (survey.publishers, survey.subscribers))
    topics, nodes = _downstream(output, sent, taken)
    # One simulator's bridge can carry the commands of several robots, each with its filter.
    filtered = {each.topic for each in sent if each.node.endswith(f"/{parameters.node_name}")}
    for entry in taken:
        if entry.node not in nodes or entry.topic == output or entry.topic in filtered:
            continue
        senders = [each for each in sent if each.topic == entry.topic and each.node not in nodes]
        is_mux_input = "mux" in entry.node.rpartition("/")[2] and entry.topic not in topics
        if senders or is_mux_input:
            origin = f" from {node_list(senders)}" if senders else ""
            yield Finding(
                "bypass",
                entry.topic,
                f"{entry.node} comes after the filter, and also takes {entry.topic}{origin}.",
                f"Merge all commands before the filter, onto {source}, and have the robot listen "
                f"on {output} alone.",
            )
    motion = motion_port(parameters)
    robots = {each.node for each in survey.publishers_on(motion.topic)} if motion else set()
    for entry in taken:
        if entry.topic == source and entry.node in robots - nodes:
            problem = f"{entry.node} publishes the robot's motion, and takes {source} unfiltered."
            yield Finding("bypass", source, problem, f"If it is the robot, remap it to {output}.")


def _commands(endpoints: list[Endpoint], types: list[str], own: tuple[str, ...]) -> list[Endpoint]:
    return [
        each
        for each in endpoints
        if each.message in types and each.node not in own and not each.is_onlooker
    ]


def _downstream(
    output: str, sent: list[Endpoint], taken: list[Endpoint]
) -> tuple[set[str], set[str]]:
    """The topics and nodes that the filter's commands go on through."""
    topics = {output}
    while True:
        nodes = {each.node for each in taken if each.topic in topics}
        onward = {each.topic for each in sent if each.node in nodes}
        if onward <= topics:
            return topics, nodes
        topics |= onward
