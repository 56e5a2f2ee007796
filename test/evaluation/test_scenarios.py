"""What `falsify` has found against the real filter."""

import pytest

from ocular_safety.evaluation.planar.run import run_scenario
from ocular_safety.evaluation.planar.scenario import Scenario
from ocular_safety.evaluation.planar.stand_in import within_promise
from ocular_safety.resources import resource
from ocular_safety.simulation.world import load_data


@pytest.mark.parametrize("file", sorted(resource("sim/scenarios").iterdir()), ids=lambda f: f.stem)
def test_a_scenario_that_once_collided_no_longer_does(sim_parameters, file):
    scenario = load_data(Scenario, file)
    assert within_promise(sim_parameters, scenario.world)
    assert not run_scenario(sim_parameters, scenario, "ocular").collided
