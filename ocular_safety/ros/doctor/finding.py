"""One thing that is wrong with a graph."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ocular_safety.ros.doctor.survey import Endpoint

Kind = Literal["missing", "silent", "type", "qos", "tf", "clock", "timeout", "bypass", "fault"]


@dataclass(frozen=True)
class Finding:
    kind: Kind
    topic: str
    problem: str
    remedy: str


def node_list(endpoints: Iterable[Endpoint]) -> str:
    return ", ".join(sorted({each.node for each in endpoints}))
