"""How far the simulated body can stand for a user's robot, and when its promise applies."""

import functools
from pathlib import Path

import shapely

from ocular_safety.bundle.files import bundle_for, read_bundle
from ocular_safety.evaluation.campaign.runner import UnavailableError
from ocular_safety.parameters.footprint import outer_radius
from ocular_safety.parameters.schema import Parameters
from ocular_safety.parameters.sources import CameraParameters, SourceParameters
from ocular_safety.simulation.physics import GRAVITY
from ocular_safety.simulation.scenery import OWN_FOOTPRINT
from ocular_safety.simulation.sensors import BASE
from ocular_safety.simulation.simulator import COMMAND_JITTER
from ocular_safety.simulation.world import FLOORS, Body, World

_RADII = 0.1, 1.0  # m
_SPEEDS = 0.1, 3.0  # m/s
NOTE = (
    "The simulated robot takes your footprint, speeds, latency and filter settings. Its mass, "
    "wheels, lidar, camera and floors remain the simulator's."
)


def check_robot(parameters: Parameters) -> None:
    robot = parameters.robot
    if robot.kind != "differential":
        raise UnavailableError(f"the simulated robot is differential, and yours is {robot.kind}")
    outline = shapely.Polygon(robot.footprint)
    if outline.convex_hull.area > 1.02 * outline.area:
        raise UnavailableError("the simulated robot needs a convex robot.footprint")
    if not _RADII[0] <= outer_radius(robot.footprint) <= _RADII[1]:
        raise UnavailableError("the simulated robot needs a radius from {} to {} m".format(*_RADII))
    if not _SPEEDS[0] <= robot.max_velocity[0] <= _SPEEDS[1]:
        raise UnavailableError("the simulated robot drives at {} to {} m/s".format(*_SPEEDS))
    if all(source.type != "scan" for source in parameters.sources.values()):
        raise UnavailableError("the simulated robot senses by lidar, and yours has no scan")
    if parameters.bundle:
        bundle_for(parameters)


def simulated(parameters: Parameters) -> Parameters:
    """With the filter switched on, and the simulator's sensors in place of the robot's own."""
    camera = parameters.camera
    return parameters.model_copy(
        update={
            "robot": parameters.robot.model_copy(update={"footprint_topic": ""}),
            "people": parameters.people.model_copy(update={"topic": ""}),
            "base_frame_id": BASE,
            "shadow": False,
            "enabled": True,
            "sources": {"scan": SourceParameters.model_validate({})},
            "camera": CameraParameters.model_validate(
                {"topic": camera.topic if parameters.bundle else ""}
            ),
        }
    )


def body_for(parameters: Parameters) -> Body:
    """Its delay, jitter and lag come to just under `robot.latency`."""
    robot = parameters.robot
    outline = [] if set(robot.footprint) == set(OWN_FOOTPRINT) else list(robot.footprint)
    delay = robot.latency - Body().motor_lag - 2.0 * COMMAND_JITTER
    return Body(command_delay=round(max(delay, COMMAND_JITTER), 4), outline=outline)


@functools.lru_cache(maxsize=1)
def _floors_of(bundle: str, modified: int) -> dict[str, int]:
    return read_bundle(Path(bundle)).manifest.floors


def within_promise(parameters: Parameters, world: World) -> bool:
    """Nothing changes, the body is as declared, and each floor is one that the filter knows.

    A floor is known if `robot.braking` holds on it and, with a bundle, if that was made on the
    simulator's floors and the friction lies in the range of the floor that it looks like.
    """
    robot, body = parameters.robot, world.body
    is_prompt = body.command_delay + body.motor_lag + COMMAND_JITTER <= robot.latency
    if world.changes or body != body_for(parameters) or not is_prompt:
        return False
    if parameters.bundle:
        floors = _floors_of(parameters.bundle, Path(parameters.bundle).stat().st_mtime_ns)
        if floors != {name: floor.label for name, floor in FLOORS.items()}:
            return False
    named = "" if parameters.camera.topic else parameters.adaptation.floor
    for patch in world.patches:
        low, high = (patch.friction,) * 2 if patch.friction else FLOORS[patch.floor].friction
        least, most = FLOORS.get(named, patch.appearance).friction
        if low * GRAVITY < robot.braking[0] or (parameters.bundle and (low < least or high > most)):
            return False
    return True
