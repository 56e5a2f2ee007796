"""One run through a change, with the whole stack."""

import math
from dataclasses import dataclass, field, replace

from ocular_safety.evaluation.experiments.changes.scenarios import (
    NO_CHANGE,
    StopAndGo,
    changing_world,
)
from ocular_safety.evaluation.experiments.changes.witness import Witness
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.sensors import Command, Odometry
from ocular_safety.robots.planar.rollout import side_margin
from ocular_safety.simulation.simulator import COLLISIONS, TRUTH, Simulator
from ocular_safety.stack.filter_node import FilterNode
from ocular_safety.stack.lockstep import Lockstep
from ocular_safety.stack.nodes import build_all
from ocular_safety.stack.ports import Ports

_STEP = 0.02  # s
_ARRIVED, _AT_REST = 0.4, 0.03  # m, m/s
_SECONDS_A_METRE = 3.0
_USEFUL = 0.5  # of the true braking


@dataclass(eq=False)
class Trial:
    """Times are the run's; infinite for what did not happen."""

    duration: float = 0.0
    arrived: bool = False
    collided: bool = False
    impact_speed: float = 0.0
    changed_at: float = math.inf
    shown_at: float = math.inf
    shown_in_final_stop: bool = False
    detected_at: float = math.inf
    recovered_at: float = math.inf
    alarms: int = 0
    stops: list[tuple[float, bool]] = field(default_factory=list)  # its end, and whether covered


class _Run:
    def __init__(self, parameters: Parameters, change: str, seed: int) -> None:
        self.world = world = changing_world(change, seed)
        self.trial, self.witness = Trial(), Witness(world)
        self.simulator = Simulator(parameters, world, seed)
        self._driver = StopAndGo(parameters, world, seed, weaves=change == NO_CHANGE)
        nodes = build_all(parameters)
        self._filter = next(node for node in nodes if isinstance(node, FilterNode)).filter
        self._pad, self._is_alarmed = side_margin(parameters.margin), False
        self._top = parameters.robot.max_velocity[0], 0.0, 0.0
        self._reach: tuple[Odometry, float] | None = None
        self._truth = Odometry(0.0, "", world.start, (0.0, 0.0, 0.0))
        self.loop = Lockstep([self.simulator, self._driver])
        # Before the filter hears of a zero, so that its envelope is still the moving robot's.
        self.loop.listen(Ports(parameters).command_in, self._on_wish)
        for node in nodes:
            self.loop.add(node)
        self.loop.listen(Ports(parameters).command_out, self._on_command)
        self.loop.listen(TRUTH, self._on_truth)
        self.loop.listen(COLLISIONS, self._on_collision)

    def _on_wish(self, now: float, command: Command) -> None:
        last = self._filter.last
        if self._driver.is_stopping and not self._reach and last and last.output.any():
            self._reach = self._truth, float(self._filter.envelope()[:, 0].max()) + self._pad

    def _on_command(self, now: float, command: Command) -> None:
        self.witness.on_command(now, float(command.velocity[0]))

    def _on_collision(self, now: float, count: int) -> None:
        self.trial.collided, self.trial.impact_speed = True, math.hypot(*self._truth.velocity[:2])
        if self._reach:
            self.trial.stops.append((now, False))

    def _on_truth(self, now: float, truth: Odometry) -> None:
        trial, world, self._truth = self.trial, self.world, truth
        self.witness.on_truth(truth)
        is_beyond = bool(world.patches[0].looks_like) and truth.pose[0] > world.patches[0].box[0]
        if is_beyond or any(now >= change.at for change in world.changes):
            trial.changed_at = min(trial.changed_at, now)
        is_at_rest = math.hypot(*truth.velocity[:2]) < _AT_REST
        trial.arrived = is_at_rest and math.dist(truth.pose[:2], world.goal) < _ARRIVED
        if self._reach and is_at_rest:
            (start, reach), self._reach = self._reach, None
            trial.stops.append((now, math.dist(start.pose[:2], truth.pose[:2]) <= reach))
        self._watch_beliefs(now)

    def _watch_beliefs(self, now: float) -> None:
        trial, safety = self.trial, self._filter
        dynamics, calibration = safety.knowledge.dynamics, safety.knowledge.calibration
        if not (dynamics and calibration and safety.last):
            return
        is_alarmed = bool(dynamics.context.response.finding or len(calibration.shifted))
        trial.alarms += is_alarmed and not self._is_alarmed
        self._is_alarmed = is_alarmed
        if is_alarmed and now >= trial.changed_at:
            trial.detected_at = min(trial.detected_at, now)
        if now >= min(self.witness.shown_at, trial.detected_at) and trial.recovered_at == math.inf:
            believed = safety.senses.robot.braking_at(
                replace(safety.senses.motion.latest, velocity=self._top)
            )[0]
            share = believed / self.simulator.physics.hardest_braking()
            if _USEFUL <= share <= 1.0 and safety.last.mode == "calibrated":
                trial.recovered_at = now


def run_trial(parameters: Parameters, change: str, seed: int) -> Trial:
    run = _Run(parameters, change, seed)
    trial, loop, limit = run.trial, run.loop, _SECONDS_A_METRE * run.world.goal[0]
    try:
        while not (trial.arrived or trial.collided or loop.now > limit):
            loop.run_until(loop.now + _STEP)
    finally:
        run.simulator.close(loop.now)
    trial.duration, trial.shown_at = loop.now, run.witness.shown_at
    trial.shown_in_final_stop = run.witness.sped_up_at < trial.shown_at < math.inf or (
        trial.collided and trial.shown_at == math.inf
    )
    return trial
