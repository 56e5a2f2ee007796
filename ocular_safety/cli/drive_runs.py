"""The two things that `drive` does, on a real robot or the simulator."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ocular_safety.cli.common import print_json, print_table, say
from ocular_safety.cli.signals import interruptions, require_ros
from ocular_safety.errors import InputError
from ocular_safety.resources import resource

if TYPE_CHECKING:
    from ocular_safety.logs.drive_log import DriveLog
    from ocular_safety.parameters.schema import Parameters
    from ocular_safety.planning.drive.driver import Driver
    from ocular_safety.planning.drive.manoeuvres import Programme

_TELLING = 20.0  # s of driving between two lines of progress
_COLUMNS = {
    "manoeuvre": ("manoeuvre", ""),
    "from": ("from speed", ".2f"),
    "to": ("to", ".2f"),
    "count": ("driven", "d"),
    "missing": ("missing", "d"),
}


@dataclass(frozen=True)
class Request:
    file: Path | None
    area: tuple[float, float]
    floor: str
    seconds: float
    is_simulated: bool
    seed: int | None
    namespace: str
    as_json: bool


def run_survey(request: Request, folder: Path, earlier: Sequence[Path]) -> None:
    import numpy as np

    from ocular_safety.logs.drive_log import DriveLog
    from ocular_safety.parameters.files import load_parameters
    from ocular_safety.planning.drive.survey import Survey
    from ocular_safety.planning.drive.tally import Tally
    from ocular_safety.training.earlier_driving import count_earlier

    file, overrides = request.file or resource("config/sim.yaml"), {"bundle": ""}
    parameters = load_parameters(file, request.namespace, None if request.file else overrides)
    tally = Tally(parameters)
    for path in earlier:
        count_earlier(tally, path, request.floor, parameters, request.namespace)
    known, told_at = tally.stops, 0.0
    driver = _driver(
        request, parameters, Survey(parameters, tally, np.random.default_rng(request.seed))
    )
    driver.inputs += tally.inputs

    def tell(_: object) -> None:
        nonlocal told_at
        if driver.driven >= told_at + _TELLING:
            told_at = driver.driven
            say(f"{told_at / 60.0:.1f} min: {tally.stops} stops; {tally.verdict()}")

    driver.on_outcome = tell
    with (
        interruptions() as is_interrupted,
        DriveLog(folder, request.floor, request.namespace) as log,
    ):
        try:
            _run(request, parameters, driver, is_interrupted, log)
        finally:
            log.is_wanted = driver.has_moved
    if not driver.has_moved:
        raise InputError(driver.problem or "interrupted before the robot moved")
    if request.as_json:
        counts = {"stops": tally.stops - known, "earlier_stops": known, "rows": tally.rows()}
        print_json(
            {"log": str(log.path), "floor": request.floor, "seconds": driver.driven, **counts}
        )
    else:
        print_table(tally.rows(), _COLUMNS)
        print(f"{log.path}: {tally.stops - known} stops on {request.floor}; {tally.verdict()}.")
    if driver.problem:
        raise InputError(f"the drive ended early: {driver.problem}")


def run_identification(request: Request, footprint: str) -> None:
    from ocular_safety.parameters.files import load_parameters
    from ocular_safety.planning.drive.identify import DEFAULTS, PROVISIONAL, Identification

    overrides: dict[str, Any] = dict(PROVISIONAL)
    if footprint:
        overrides |= {"robot.footprint": footprint, "robot_radius": 0.0}
    with tempfile.TemporaryDirectory() as folder, interruptions() as is_interrupted:
        file = request.file or (
            Path(folder, "--footprint") if footprint else resource("config/sim.yaml")
        )
        if footprint and not request.file:
            file.write_text("/**: {ros__parameters: {}}\n", encoding="utf-8")
        try:
            parameters = load_parameters(file, request.namespace, overrides, DEFAULTS)
        except InputError as error:
            raise InputError(str(error).removeprefix(f"{folder}/")) from None
        robot = parameters.robot
        overrides |= {"robot.kind": robot.kind, "robot.max_velocity": robot.max_velocity}
        steps = Identification(robot)
        driver = _driver(request, parameters, steps)
        steps.on_stop = lambda stop: say(str(stop))
        _run(request, parameters, driver, is_interrupted, None, (file, overrides))
        if driver.problem or is_interrupted():
            raise InputError(driver.problem or "interrupted")
    found = steps.result()
    if request.as_json:
        print_json(found)
        return
    print(f"# From {found['stops']} stops, at speeds up to {found['tested_velocity']}.")
    print("# It holds for this floor and load: use the worst of each.")
    print(f"robot:\n  braking: {found['braking']}\n  latency: {found['latency']}")


def _driver(request: Request, parameters: "Parameters", programme: "Programme") -> "Driver":
    from ocular_safety.planning.drive.driver import Driver
    from ocular_safety.planning.drive.room import Area

    driver = Driver(parameters, Area(*request.area), programme, request.seconds)
    driver.report = say
    return driver


def _run(
    request: Request,
    parameters: "Parameters",
    driver: "Driver",
    is_interrupted: Callable[[], bool],
    log: "DriveLog | None",
    own_filter: tuple[Path, Mapping[str, Any]] | None = None,
) -> None:
    if request.is_simulated:
        import secrets

        from ocular_safety.planning.drive.room import Area
        from ocular_safety.training.simulated.drive import hall, run_driver

        world = hall(request.floor, Area(*request.area))
        seed = secrets.randbits(32) if request.seed is None else request.seed
        listeners = [log.listener(parameters)] if log else []
        run_driver(parameters, world, seed, driver, listeners, is_interrupted)
        return
    require_ros()
    from ocular_safety.ros.drive import drive_robot

    drive_robot(parameters, request.namespace, driver, log, is_interrupted, own_filter)
