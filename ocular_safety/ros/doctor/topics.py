"""Whether messages get through: presence, type, QoS and TF."""

from collections.abc import Iterator

from rclpy.qos import QoSCompatibility, qos_check_compatible

from ocular_safety.parameters.schema import Parameters
from ocular_safety.ros.doctor.finding import Finding, node_list
from ocular_safety.ros.doctor.survey import Endpoint, Survey, input_ports, is_stream
from ocular_safety.ros.host import port_quality
from ocular_safety.stack.component import Port
from ocular_safety.stack.ports import COMMAND_TYPES, Ports

_MOST_SUGGESTED = 4


def check_inputs(parameters: Parameters, survey: Survey) -> Iterator[Finding]:
    ports = Ports(parameters)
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


def check_output(parameters: Parameters, survey: Survey) -> Iterator[Finding]:
    port = Ports(parameters).command_out
    topic, subscribers = survey.resolve(port.topic), survey.subscribers_on(port.topic)
    yield from _mismatches(port, subscribers, is_output=True)
    if not subscribers:
        yield Finding(
            "missing",
            topic,
            f"Nothing listens on {topic}, so the filter drives no base.",
            "Start the base, or correct cmd_vel_out_topic"
            f"{_others(parameters, survey, port, survey.subscribers)}.",
        )


def check_frames(parameters: Parameters, survey: Survey) -> Iterator[Finding]:
    ports, base = Ports(parameters), parameters.base_frame_id
    static = survey.resolve(parameters.tf_static_topic)
    remedy = f"Publish that transform on {static}, or correct base_frame_id."
    if not survey.publishers_on(static) and survey.publishers_on("/tf_static"):
        remedy = "TF is outside the namespace: set tf_topic to /tf, tf_static_topic to /tf_static."
    for port in filter(is_stream, input_ports(parameters)):
        topic = survey.resolve(port.topic)
        for frame in sorted({each.frame for each in survey.arrivals[port.topic]}):
            if frame and survey.frames.mount(frame) is None:
                problem = f"TF does not link {frame}, the frame of {topic}, to {base}."
                yield Finding("tf", topic, problem, remedy)
            elif not frame and port not in (ports.odometry, ports.reference):
                yield Finding("tf", topic, f"{topic} names no frame.", "Set its driver's frame_id.")


def _mismatches(port: Port, peers: list[Endpoint], is_output: bool) -> Iterator[Finding]:
    ours, verb = port_quality(port, is_output), "expects" if is_output else "publishes"
    for peer in peers:
        pair = (ours, peer.quality) if is_output else (peer.quality, ours)
        verdict, reason = qos_check_compatible(*pair)
        if peer.message != port.message:
            remedy = "Correct the topic, or the source's type."
            if {peer.message, port.message} == set(COMMAND_TYPES.values()):
                name = f"cmd_vel_{'out' if is_output else 'in'}_stamped"
                remedy = f"Set {name} to {str(peer.message == COMMAND_TYPES[True]).lower()}."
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


def _others(parameters: Parameters, survey: Survey, port: Port, endpoints: list[Endpoint]) -> str:
    # Either of the filter's own, in place of the other, would make a loop.
    wrong = set(map(survey.resolve, (parameters.cmd_vel_in_topic, parameters.cmd_vel_out_topic)))
    is_command = port.message in COMMAND_TYPES.values()
    types = list(COMMAND_TYPES.values()) if is_command else [port.message]
    topics = sorted({each.topic for each in endpoints if each.message in types} - wrong)
    topics.sort(key=lambda topic: not topic.startswith(survey.resolve("")))  # this robot's first
    return f"; of that kind there is {', '.join(topics[:_MOST_SUGGESTED])}" if topics else ""
