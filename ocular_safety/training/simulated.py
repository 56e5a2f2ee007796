"""Collects what a bundle needs by driving the simulated robot."""

from collections.abc import Callable

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.bundle.contents import Bundle
from ocular_safety.parameters.schema import Parameters
from ocular_safety.progress import Progress
from ocular_safety.records.knowledge import Context
from ocular_safety.simulation.courses import Course, random_course
from ocular_safety.simulation.parallel import run_trials
from ocular_safety.simulation.stop_trials import raw_context_node, record_stop
from ocular_safety.simulation.world import FLOORS
from ocular_safety.stack.ports import CONTEXT
from ocular_safety.training.bundle import make_bundle
from ocular_safety.training.encoder import train_encoder

# Evaluation uses the seeds below this.
FIRST_SEED = 1_000_000
_STOPS_PER_COURSE = 40


def simulated_bundle(
    parameters: Parameters,
    stops_per_floor: int,
    progress: Progress,
    make_encoder: Callable[[Floats], bytes] = train_encoder,
) -> Bundle:
    floors = list(FLOORS) * stops_per_floor
    trials = [(parameters, floor, FIRST_SEED + number) for number, floor in enumerate(floors)]
    stops = [stop for stop in run_trials(record_stop, trials, "Stopping", progress) if stop]
    count = 2 + stops_per_floor // _STOPS_PER_COURSE
    courses = [(parameters, FIRST_SEED + number) for number in range(count)]
    passing = np.concatenate(run_trials(_footprints_in_passing, courses, "Driving", progress))
    labels = {name: floor.label for name, floor in FLOORS.items()}
    logs = [f"simulator: {len(stops)} stops and {count} courses, from seed {FIRST_SEED}"]
    return make_bundle(stops, passing, parameters.robot, labels, logs, make_encoder)


def _footprints_in_passing(parameters: Parameters, seed: int) -> Floats:
    """How floors look at their edges, and from afar."""
    contexts: list[Context] = []
    nodes = [raw_context_node(parameters)]
    course = Course(parameters, random_course(seed), seed, nodes, is_filtered=False)
    course.loop.listen(CONTEXT, lambda now, context: contexts.append(context))
    course.finish()
    return np.concatenate([context.encodings[context.familiar] for context in contexts])
