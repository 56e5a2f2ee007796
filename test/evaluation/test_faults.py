"""A small version of the fault campaign: each kind of fault once, in PyBullet."""

import pytest

from ocular_safety.evaluation.experiments.faults import fault_run
from ocular_safety.evaluation.sabotage import FAULTS


@pytest.mark.parametrize("seed", range(len(FAULTS)), ids=[" ".join(fault) for fault in FAULTS])
def test_the_robot_neither_collides_nor_gives_up(sim_parameters, seed):
    collided, resumed, _ = fault_run(sim_parameters, seed)
    assert (collided, resumed) == (False, True)
