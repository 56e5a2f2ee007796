"""Whether held-out stops stay inside what was calibrated, judged by the simulator's truth."""

from typing import Any

import numpy as np

from ocular_safety.bundle.files import bundle_for
from ocular_safety.calibration.scoring import score_stop
from ocular_safety.calibration.thresholds import Thresholds
from ocular_safety.evaluation.planar.coverage import overrun
from ocular_safety.filter.safety_filter import LEAST_HOLD
from ocular_safety.parameters.schema import Parameters
from ocular_safety.progress import Progress
from ocular_safety.records.knowledge import Dynamics
from ocular_safety.records.motion import Stop
from ocular_safety.records.sensors import Odometry
from ocular_safety.robots.planar.poses import invert, place
from ocular_safety.simulation.parallel import run_trials
from ocular_safety.simulation.simulator import TRUTH
from ocular_safety.simulation.stop_trials import stop_trial
from ocular_safety.simulation.world import FLOORS
from ocular_safety.stack.calibration_node import CalibrationNode
from ocular_safety.stack.context_node import ContextNode
from ocular_safety.stack.dynamics_node import DynamicsNode
from ocular_safety.stack.filter_node import FilterNode
from ocular_safety.stack.lockstep import Lockstep
from ocular_safety.stack.ports import DYNAMICS, Ports

_AT_REST = 0.002  # m/s


def _stop(parameters: Parameters, floor: str, seed: int) -> tuple[bool, bool, float]:
    """Whether the stop kept to its leaf's threshold and to the envelope, and by how much not."""
    trial, watcher = stop_trial(parameters, floor, seed, has_lidar=True), FilterNode(parameters)
    slow = ContextNode(parameters), DynamicsNode(parameters), CalibrationNode(parameters)
    loop = Lockstep([trial.simulator, trial.driver, watcher, *slow])
    truth: list[Odometry] = []
    heard: list[Dynamics] = []
    safety = watcher.filter
    loop.listen(TRUTH, lambda now, odometry: truth.append(odometry))
    loop.listen(DYNAMICS, lambda now, dynamics: heard.append(dynamics))
    # The filter only watches: it takes the driver's commands for its own.
    loop.listen(
        Ports(parameters).command_out,
        lambda now, command: safety.robot.record(now, command.velocity),
    )
    loop.run_until(trial.driver.zero_at - 0.01)
    safety.robot.begin(loop.now, safety.senses.motion.latest, LEAST_HOLD)
    physics = trial.simulator.physics
    paths = [place(physics.pose, path) for path in safety.robot.stop_paths(trial.driver.velocity)]

    loop.run_until(trial.driver.zero_at)
    start, velocity, first, dynamics = physics.pose, physics.velocity, len(truth), heard[-1]
    while np.abs(physics.velocity).max() > _AT_REST and loop.now < trial.driver.zero_at + 10.0:
        loop.run_until(loop.now + 0.05)
    trial.simulator.close(loop.now)
    poses = np.array([start, *(odometry.pose for odometry in truth[first:])])
    poses[:, 2] = np.unwrap(poses[:, 2])
    outside = overrun(parameters, paths, poses)

    bundle, stretch = bundle_for(parameters), 1 + list(FLOORS).index(floor)
    encodings = dynamics.context.encodings
    stop = Stop(np.array(velocity), place(invert(start), poses), stretch, encodings[stretch])
    scored = score_stop(stop, parameters.robot, dynamics.model, encodings)
    thresholds = Thresholds(bundle, parameters.risk).calibration(0.0).thresholds
    threshold = thresholds[bundle.partition.leaves(scored.features[None])[0]]
    return scored.score <= threshold, outside == 0.0, outside


def stop_campaign(parameters: Parameters, seeds: range, progress: Progress) -> dict[str, Any]:
    names = list(FLOORS)
    floors = np.array(seeds) % len(names)
    trials = [(parameters, names[floor], seed) for floor, seed in zip(floors, seeds, strict=True)]
    results = np.array(run_trials(_stop, trials, "Stopping", progress))
    rows = [
        {
            "floor": name,
            "stops": len(own),
            "within_threshold": float(own[:, 0].mean()),
            "inside_envelope": float(own[:, 1].mean()),
            "worst_overrun": float(own[:, 2].max()),
        }
        for index, name in enumerate(names)
        if len(own := results[floors == index])
    ]
    return {"rows": rows, "risk": parameters.risk}
