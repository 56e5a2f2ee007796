"""The fast node."""

import dataclasses
import math
import pkgutil
from typing import Generic

import numpy as np

from ocular_safety.errors import InputError
from ocular_safety.filter.safety_filter import SafetyFilter
from ocular_safety.parameters.kinds import kind_of
from ocular_safety.records.decisions import Decision, FilterStatus
from ocular_safety.records.sensors import Command
from ocular_safety.sensing.kind import KindParameters, KindSenses
from ocular_safety.stack.component import Component
from ocular_safety.stack.ports import SETTINGS, STATUS, TRACKS, ports_of
from ocular_safety.stack.settings import write_settings

_STATUS_PERIOD = 0.1  # s, unless the action or the mode changes


class FilterNode(Component, Generic[KindParameters, KindSenses]):
    period = 0.01
    shows_envelope = True  # a campaign, which never reads it, saves the time

    def __init__(self, parameters: KindParameters) -> None:
        self.filter: SafetyFilter[KindParameters, KindSenses] = SafetyFilter(parameters)
        self._ports = ports = ports_of(parameters)
        self._frame = parameters.base_frame_id
        self._people = getattr(self.filter.senses, "people", None)  # an arm tracks nobody
        self._told_at = -math.inf
        self._told: tuple[str, ...] = ()
        self._shared: tuple[object, object] = None, None
        optional = {TRACKS: self._people, SETTINGS: ports.reduced}
        super().__init__(
            [
                *pkgutil.resolve_name(kind_of(parameters).inputs)(ports, self.filter),
                (ports.docking, lambda now, is_docking: self.filter.dock(is_docking)),
                (ports.hold, self._on_hold),
                # A hold that was latched before this node started counts too.
                (dataclasses.replace(ports.hold, delivery="latched"), self._on_hold),
                (ports.command_in, self._on_command),
            ],
            [ports.command_out, STATUS, *filter(optional.get, optional)],
        )

    def tick(self, now: float) -> None:
        if decision := self.filter.recheck(now):
            self._answer(decision)
        if self._people and (tracks := self._people.news()):
            self.send(TRACKS, tracks)
        if self._ports.reduced:
            self._share_settings()
        # The status waits for the timer, so that it never delays a command.
        decision = self.filter.status(now)
        told = decision.action, decision.mode
        if told != self._told or not 0.0 <= now - self._told_at < _STATUS_PERIOD - 1e-6:
            self._told, self._told_at = told, now
            at_rest = np.zeros((1, len(decision.output)))
            envelope = self.filter.envelope() if self.shows_envelope else at_rest
            self.send(STATUS, FilterStatus(decision, self._frame, envelope))
            self.note(self.filter.supervisor.fault(now) or self.filter.knowledge.cause)

    def close(self, now: float) -> None:
        if self.filter.last is not None:
            zero = np.zeros(self.filter.robot.axes)
            self.send(self._ports.command_out, self._ports.command(now, zero))

    def _on_command(self, now: float, command: Command) -> None:
        try:
            velocity = self._ports.velocity(command)
        except InputError as error:
            self._answer(self.filter.refuse(now, str(error)))
        else:
            self._answer(self.filter.step(now, velocity, stamp=command.stamp or None))

    def _share_settings(self) -> None:
        parameters = self.filter.parameters
        footprint = getattr(self.filter.senses, "footprint", None)  # an arm has none
        if parameters is not self._shared[0] or footprint is not self._shared[1]:
            self._shared = parameters, footprint
            self.send(SETTINGS, write_settings(parameters, footprint))

    def _on_hold(self, now: float, is_held: bool) -> None:
        self.filter.is_held = is_held

    def _answer(self, decision: Decision) -> None:
        self.send(self._ports.command_out, self._ports.command(decision.stamp, decision.output))
