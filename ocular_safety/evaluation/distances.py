"""The stopping distances that a parameter file implies, read from the filter's own envelope."""

from typing import Any

import numpy as np

from ocular_safety.bundle.files import bundle_for
from ocular_safety.calibration.thresholds import Thresholds
from ocular_safety.dynamics.compact import compact
from ocular_safety.dynamics.model import DynamicsModel
from ocular_safety.filter.safety_filter import LEAST_HOLD, SafetyFilter
from ocular_safety.parameters.footprint import outer_radius
from ocular_safety.parameters.robot import GRAVITY
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.knowledge import MAX_GRID_SIZE, Calibration, Context, Dynamics
from ocular_safety.records.motion import Motion
from ocular_safety.robots.planar.robot import PlanarRobot
from ocular_safety.robots.planar.rollout import side_margin

_SPEED_SHARES = 0.25, 0.5, 0.75, 1.0
_USUAL_TIMEOUT = 0.3  # s, as a lidar at 10 Hz gets
UNKNOWN_FLOOR = "any"


def floor_knowledge(
    parameters: Parameters, floor: int | None, now: float, cell_size: float
) -> tuple[Calibration, Dynamics]:
    """What the slow nodes would say with one floor all around, or none seen."""
    bundle = bundle_for(parameters)
    encodings, size = bundle.prototypes, 0 if floor is None else MAX_GRID_SIZE
    corner = -size * cell_size / 2.0
    cells, familiar = np.full((size, size), floor or 0, np.uint8), np.ones(len(encodings), bool)
    context = Context(
        now, "", bundle.id, (corner, corner, 0.0), cell_size, cells, encodings, familiar
    )
    model = DynamicsModel(bundle.dynamics_model, PlanarRobot.axes, encodings.shape[1])
    compacted = compact(model, bundle.manifest, encodings)
    thresholds = Thresholds(bundle, parameters.risk, parameters.risk_measure)
    return thresholds.calibration(now), Dynamics(context, bundle.id, compacted)


def tell(safety: SafetyFilter, calibration: Calibration, dynamics: Dynamics) -> None:
    safety.knowledge.on_calibration(calibration.stamp, calibration)
    safety.knowledge.on_dynamics(calibration.stamp, dynamics)


def stopping_distances(parameters: Parameters) -> dict[str, Any]:
    safety, robot = SafetyFilter(parameters), parameters.robot
    floors: dict[str, int | None] = {UNKNOWN_FLOOR: None}
    if parameters.bundle:
        floors |= {name: row for row, name in enumerate(bundle_for(parameters).manifest.floors)}
    rows, age = [], parameters.source_timeout or _USUAL_TIMEOUT
    for name, floor in floors.items():
        if parameters.bundle:
            tell(safety, *floor_knowledge(parameters, floor, 0.0, cell_size=1.0))
        for speed in np.multiply(_SPEED_SHARES, robot.max_velocity[0]).tolist():
            velocity = speed, 0.0, 0.0
            motion = Motion(
                0.0, (0.0, 0.0, 0.0), velocity, (0.0, 0.0, GRAVITY * np.sin(robot.max_slope))
            )
            safety.robot.begin(0.0, motion, LEAST_HOLD)
            reach = max(path[-1, 0] for path in safety.robot.stop_paths(np.array(velocity)))
            envelope = float(reach) + side_margin(parameters.margin)
            stop = speed * safety.senses.robot.lag + speed**2 / (
                2.0 * safety.senses.robot.braking_at(motion)[0]
            )
            rows.append(
                {
                    "floor": name,
                    "speed": speed,
                    "stopping_distance": stop,
                    "envelope": envelope,
                    "sensor_range": envelope
                    + outer_radius(parameters.robot.footprint)
                    + speed * age,
                }
            )
    needed = max(float(row["sensor_range"]) for row in rows)
    notes = _bundle_notes(parameters) if parameters.bundle else []
    return {"rows": rows, "sensor_range": needed, "notes": notes}


def _bundle_notes(parameters: Parameters) -> list[str]:
    """Where the filter will not use the floors' rows as a reader would expect."""
    bundle, risk = bundle_for(parameters), parameters.risk
    if np.isinf(bundle.thresholds(risk)).all():
        return [f"The bundle has too few stops for a risk of {risk:g}, so the filter falls back."]
    if parameters.camera.topic and bundle.has_camera:
        return []
    lack = (
        "The bundle was made without a camera" if parameters.camera.topic else "There is no camera"
    )
    assumed = parameters.adaptation.floor or "the bundle's worst floor"
    return [
        f"{lack}, so all ground counts as {assumed} until the robot's response shows otherwise."
    ]
