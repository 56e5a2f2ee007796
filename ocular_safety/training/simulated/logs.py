"""The logs behind the demo's bundle: the simulated robot stops, each time on a new patch."""

from dataclasses import replace

from ocular_safety.calibration.recorder import StopRecorder
from ocular_safety.logs.collector import LogCollector
from ocular_safety.logs.log import Log
from ocular_safety.parameters.schema import Parameters
from ocular_safety.progress import Progress
from ocular_safety.records.sensors import Odometry
from ocular_safety.simulation.courses import Course, random_course
from ocular_safety.simulation.parallel import run_trials
from ocular_safety.simulation.stop_trials import stop_trial
from ocular_safety.simulation.world import FLOORS
from ocular_safety.stack.lockstep import Lockstep
from ocular_safety.stack.ports import Ports

# Evaluation uses the seeds below this.
FIRST_SEED = 1_000_000
LABELS = {name: floor.label for name, floor in FLOORS.items()}
_STOPS_PER_COURSE = 40
_TIME_LIMIT = 20.0  # s


def simulated_logs(parameters: Parameters, stops_per_floor: int, progress: Progress) -> list[Log]:
    floors = list(FLOORS) * stops_per_floor
    trials = [(parameters, floor, FIRST_SEED + number) for number, floor in enumerate(floors)]
    count = max(5, 2 + stops_per_floor // _STOPS_PER_COURSE)
    courses = [(parameters, FIRST_SEED + number) for number in range(count)]
    return [
        *run_trials(_logged_stop, trials, "Stopping", progress),
        *run_trials(_logged_course, courses, "Driving", progress),
    ]


def _logged_stop(parameters: Parameters, floor: str, seed: int) -> Log:
    trial, ports = stop_trial(parameters, floor, seed, has_lidar=False), Ports(parameters)
    collector, recorder = LogCollector(parameters, list(LABELS.values())), StopRecorder()
    loop = Lockstep([trial.simulator, trial.driver, collector])

    def on_reference(now: float, odometry: Odometry) -> None:
        recorder.follow(odometry.stamp, odometry.pose)

    loop.listen(ports.reference, on_reference)
    loop.listen(ports.command_out, lambda now, command: recorder.on_command(now, command.velocity))
    loop.run_until(trial.driver.zero_at + 0.1)
    while recorder.is_measuring and loop.now < _TIME_LIMIT:
        loop.run_until(loop.now + 0.05)
    trial.simulator.close(loop.now)
    log = collector.log("simulated stops")
    earlier = [sight for sight in log.sights if sight.stamp < trial.driver.zero_at]
    return replace(log, sights=earlier[-1:])


def _logged_course(parameters: Parameters, seed: int) -> Log:
    """How floors look at their edges, and from afar. It ends at a wall, which is no stop."""
    collector = LogCollector(parameters, list(LABELS.values()))
    Course(parameters, random_course(seed), seed, [collector], is_filtered=False).finish()
    log = collector.log("simulated courses")
    return Log(log.name, log.commands[:0], sights=log.sights, labels=log.labels)
