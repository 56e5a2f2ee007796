"""Whether messages get through: presence, type, QoS and TF."""

from collections.abc import Iterator

from rclpy.qos import QoSCompatibility, qos_check_compatible

from ocular_safety.parameters.schema import StackParameters
from ocular_safety.ros.doctor.finding import Finding, node_list
from ocular_safety.ros.doctor.survey import (
    MOTIONS,
    Endpoint,
    Survey,
    command_types,
    input_ports,
    is_stream,
)
from ocular_safety.ros.host import port_quality
from ocular_safety.stack.component import Port
from ocular_safety.stack.ports import (
    COMMAND_TYPES,
    JOINT_COMMAND_TYPES,
    JOINT_STATE,
    WRENCH,
    ports_of,
)

_MOST_SUGGESTED = 4
_NEED_NO_FRAME = *MOTIONS, WRENCH
_JOINT_COMMANDS = {message: name for name, message in JOINT_COMMAND_TYPES.items()}


def check_inputs(parameters: StackParameters, survey: Survey) -> Iterator[Finding]:
    ports = ports_of(parameters)
    for port in input_ports(parameters):
        topic, publishers = survey.resolve(port.topic), survey.publishers_on(port.topic)
        mismatches = list(_mismatches(port, publishers, is_output=False))
        yield from mismatches
        # A robot whose sensors are all in the base frame needs no TF.
        if not publishers and port not in (ports.tf, ports.tf_static):
            yield Finding(
                "missing",
                topic,
                f"Nothing publishes on {topic}.",
                "Start its node, or correct the topic"
                f"{_others(parameters, survey, port, survey.publishers)}.",
            )
        elif publishers and is_stream(port) and not (mismatches or survey.arrivals[port.topic]):
            yield Finding(
                "silent",
                topic,
                f"{node_list(publishers)} sent nothing on {topic} in {survey.seconds:.1f} s.",
                "See that the device runs, that its node is active, and that the network "
                "carries messages of that size.",
            )


def check_output(parameters: StackParameters, survey: Survey) -> Iterator[Finding]:
    port = ports_of(parameters).command_out
    topic, subscribers = survey.resolve(port.topic), survey.followers_of(port.topic)
    yield from _mismatches(port, subscribers, is_output=True)
    if not subscribers:
        yield Finding(
            "missing",
            topic,
            f"Nothing listens on {topic}, so the filter drives no robot.",
            "Start the robot's driver, or correct cmd_vel_out_topic"
            f"{_others(parameters, survey, port, survey.subscribers)}.",
        )


def check_frames(parameters: StackParameters, survey: Survey) -> Iterator[Finding]:
    base = parameters.base_frame_id
    static = survey.resolve(parameters.tf_static_topic)
    remedy = f"Publish that transform on {static}, or correct base_frame_id."
    if not survey.publishers_on(static) and survey.publishers_on("/tf_static"):
        remedy = "TF is outside the namespace: set tf_topic to /tf, tf_static_topic to /tf_static."
    for port in filter(is_stream, input_ports(parameters)):
        topic = survey.resolve(port.topic)
        for frame in sorted({each.frame for each in survey.arrivals[port.topic]}):
            if frame and port.message != JOINT_STATE and survey.frames.mount(frame) is None:
                problem = f"TF does not link {frame}, the frame of {topic}, to {base}."
                yield Finding("tf", topic, problem, remedy)
            elif not frame and port.message not in _NEED_NO_FRAME:
                yield Finding("tf", topic, f"{topic} names no frame.", "Set its driver's frame_id.")


def _mismatches(port: Port, peers: list[Endpoint], is_output: bool) -> Iterator[Finding]:
    ours, verb = port_quality(port, is_output), "expects" if is_output else "publishes"
    for peer in peers:
        pair = (ours, peer.quality) if is_output else (peer.quality, ours)
        verdict, reason = qos_check_compatible(*pair)
        if peer.message != port.message:
            remedy = _remedy_for_type(port, peer, "out" if is_output else "in")
            problem = f"{peer.node} {verb} {peer.message} on {peer.topic}, not {port.message}."
            yield Finding("type", peer.topic, problem, remedy)
        elif verdict == QoSCompatibility.ERROR:
            reason = reason.replace("ERROR: ", " ").strip(" ;")
            yield Finding(
                "qos",
                peer.topic,
                f"The QoS of {peer.node} on {peer.topic} lets nothing through: {reason}.",
                "Make that subscription volatile, with no deadline or liveliness."
                if is_output
                else "Make that publisher reliable and transient local.",
            )


def _remedy_for_type(port: Port, peer: Endpoint, side: str) -> str:
    both = {peer.message, port.message}
    if both == set(COMMAND_TYPES.values()):
        is_stamped = str(peer.message == COMMAND_TYPES[True]).lower()
        return f"Set cmd_vel_{side}_stamped to {is_stamped}."
    if both <= _JOINT_COMMANDS.keys():
        return f"Set cmd_vel_{side}_type to {_JOINT_COMMANDS[peer.message]}."
    return "Correct the topic, or the source's type."


def _others(
    parameters: StackParameters, survey: Survey, port: Port, endpoints: list[Endpoint]
) -> str:
    # Either of the filter's own, in place of the other, would make a loop.
    wrong = set(map(survey.resolve, (parameters.cmd_vel_in_topic, parameters.cmd_vel_out_topic)))
    commands = command_types(parameters)
    types = commands if port.message in commands else [port.message]
    topics = sorted({each.topic for each in endpoints if each.message in types} - wrong)
    topics.sort(key=lambda topic: not topic.startswith(survey.resolve("")))  # this robot's first
    return f"; of that kind there is {', '.join(topics[:_MOST_SUGGESTED])}" if topics else ""
