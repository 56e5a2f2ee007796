"""One scenario, behind one filter."""

from collections.abc import Sequence
from typing import Any

from ocular_safety.evaluation.campaign.runner import Outcome
from ocular_safety.evaluation.drivers.driver import Driver
from ocular_safety.evaluation.drivers.followers import (
    Direct,
    Follower,
    Rammer,
    Teleoperator,
    rounded_path,
)
from ocular_safety.evaluation.drivers.hostile import Seeker, Swerver
from ocular_safety.evaluation.drivers.planner import Planner
from ocular_safety.evaluation.planar.coverage import StopWatcher
from ocular_safety.evaluation.planar.filters import FREE, ablated, build_filter
from ocular_safety.evaluation.planar.measures import Tap, motion_measures
from ocular_safety.evaluation.planar.scenario import DriverName, Scenario
from ocular_safety.evaluation.rivals.node import Rival
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.sensors import Odometry
from ocular_safety.simulation.referee import Referee
from ocular_safety.simulation.simulator import Simulator
from ocular_safety.stack.component import Component
from ocular_safety.stack.filter_node import FilterNode
from ocular_safety.stack.lockstep import Lockstep

DRIVERS: dict[DriverName, type[Driver]] = {
    "follower": Follower,
    "teleoperator": Teleoperator,
    "mppi": Planner,
    "direct": Direct,
    "rammer": Rammer,
    "seeker": Seeker,
    "swerver": Swerver,
}


class Drive:
    def __init__(
        self,
        parameters: Parameters,
        scenario: Scenario,
        choice: str | Rival,
        listeners: Sequence[Component] = (),
    ) -> None:
        self._parameters = parameters = ablated(parameters, choice)
        self.driver = DRIVERS[scenario.driver](parameters, scenario)
        self._world = (scenario.changed(walls=[], posts=[]) if choice == FREE else scenario).world
        self.simulator = Simulator(parameters, self._world, scenario.seed)
        self.referee = Referee(parameters, self._world, scenario.time_limit)
        self.nodes = build_filter(parameters, choice, self.simulator.physics)
        self._tap = Tap(parameters, self.nodes[0])
        self._watchers = [
            StopWatcher(node.filter, self.simulator.physics)
            for node in self.nodes
            if isinstance(node, FilterNode) and scenario.bursts
        ]
        watching = self.referee, self._tap.listener, *self._watchers, *listeners
        self.loop = Lockstep([self.simulator, self.driver, *watching, *self.nodes])

    def finish(self) -> Outcome:
        loop, driver, run = self.loop, self.driver, self.referee.run
        try:
            while not self.referee.is_over and driver.standstill(loop.now) < driver.patience:
                loop.run_until(loop.now + 0.1)
        finally:
            self.simulator.close(loop.now)
        measures = motion_measures(
            self._parameters, self._world, rounded_path(driver.scenario), run
        )
        measures |= self._tap.measures(driver.period) | self._change_measures(run.truth)
        measures["abrupt_stops"] = [stop for watcher in self._watchers for stop in watcher.stops]
        return Outcome(
            run.collisions > 0, run.reached_goal, run.first_at_goal, run.impact_speed, measures
        )

    def _change_measures(self, truth: list[Odometry]) -> dict[str, Any]:
        """When the robot first met something unlike its calibration, and when that was complete."""
        physics, world = self.simulator.physics, self._world
        spans = [(change.at, change.at + change.duration) for change in world.changes]
        ratio = 1.0
        for patch, (_, friction) in zip(world.patches, physics.patches, strict=True):
            least, most = patch.appearance.friction
            if not least <= friction <= most:
                ratio = friction / (least if friction < least else most)
                on_it = [at.stamp for at in truth if physics.friction_at(*at.pose[:2]) == friction]
                spans += [(stamp, stamp) for stamp in on_it[:1]]
        return {"change": min(spans, default=None), "friction_ratio": ratio}


def run_scenario(parameters: Parameters, scenario: Scenario, choice: str | Rival) -> Outcome:
    return Drive(parameters, scenario, choice).finish()
