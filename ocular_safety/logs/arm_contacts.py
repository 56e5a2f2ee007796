"""The scores of the contacts in an arm's traffic, as the filter's own senses took them."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from ocular_safety.calibration.contacts import contact_scores
from ocular_safety.errors import InputError
from ocular_safety.logs.arm_stops import Traffic, read_traffic
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.sensing.arm.senses import ArmSenses
from ocular_safety.stack.arm.ports import ArmPorts


def find_contacts(parameters: ArmParameters, traffic: Traffic) -> list[float]:
    ports, senses, readings = ArmPorts(parameters), ArmSenses(parameters), []
    state = senses.robot.states[0]
    for _, topic, record in traffic:
        if topic == ports.tf_static.topic:
            senses.frames.update(record)
        elif topic == ports.tf.topic:
            senses.frames.update_moving(record)
        elif topic == ports.joint_states.topic:
            senses.on_joint_state(record.stamp, record)
        elif senses.motion.latest.stamp:
            senses.on_wrench(record.stamp, record)
            if senses.wrench.stamp == record.stamp:
                readings.append(
                    (record.stamp, state["stiffness"], *state["forced_at"], *state["force"])
                )
    if not readings:
        raise InputError(
            f"no wrench can be used: {senses.wrench.problem or 'none follows a usable joint state'}"
        )
    return contact_scores(np.array(readings), parameters.contact)


def read_contacts(parameters: ArmParameters, bags: Iterable[Path], namespace: str) -> list[float]:
    if not parameters.contact.wrench_topic:
        raise InputError("contact.region and contact.wrench_topic need to be set")
    ports = ArmPorts(parameters)
    needed, optional = (ports.joint_states, ports.wrench), (ports.tf, ports.tf_static)
    return read_traffic(partial(find_contacts, parameters), bags, namespace, needed, optional)
