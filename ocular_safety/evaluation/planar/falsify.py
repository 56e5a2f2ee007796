"""Searches a suite's scenarios for a collision, with CMA-ES."""

from dataclasses import dataclass

import cma
import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.evaluation.campaign.runner import Outcome, Setup
from ocular_safety.evaluation.planar.dice import Dice
from ocular_safety.evaluation.planar.recipe import Recipe
from ocular_safety.evaluation.planar.run import run_scenario
from ocular_safety.evaluation.planar.scenario import Scenario
from ocular_safety.evaluation.planar.stand_in import simulated
from ocular_safety.simulation.parallel import stream_trials

POPULATION = 8
_FIRST_STEP = 0.35  # of each choice's range; wide, since the worst cases lie at the edges


@dataclass(frozen=True)
class Finding:
    """The run that came closest, or hit hardest."""

    scenario: Scenario
    outcome: Outcome
    runs: int


def robustness(outcome: Outcome) -> float:
    """The least clearance in m, or else minus the impact's speed in m/s."""
    return -outcome.impact_speed if outcome.collided else float(outcome.measures["clearance"])


def search(recipe: Recipe, setup: Setup, name: str, seed: int, most_runs: int) -> Finding:
    """The seed fixes the driver, the kind of layout and the noise. It ends at the first hit."""
    dice, random = Dice.seeded(seed), np.random.default_rng([seed, 5])
    recipe.scenario(setup, seed, dice)
    options = {
        "bounds": [0.0, 1.0],
        "popsize": POPULATION,
        "randn": lambda *shape: random.standard_normal(shape),
        "seed": np.nan,
        "verbose": -9,
    }
    strategy = cma.CMAEvolutionStrategy(dice.shares[: dice.throws], _FIRST_STEP, options)
    parameters, tried = simulated(setup.parameters), list[tuple[Scenario, Outcome]]()

    def drawn(shares: Floats) -> Scenario:
        return recipe.scenario(setup, seed, Dice(np.append(shares, dice.shares[dice.throws :])))

    while len(tried) < most_runs and not any(outcome.collided for _, outcome in tried):
        asked = strategy.ask()
        scenarios = [drawn(shares) for shares in asked[: most_runs - len(tried)]]
        outcomes = list(stream_trials(run_scenario, [(parameters, s, name) for s in scenarios]))
        tried += zip(scenarios, outcomes, strict=True)
        if len(outcomes) == POPULATION:
            strategy.tell(asked, [robustness(outcome) for outcome in outcomes])
    return Finding(*min(tried, key=lambda each: robustness(each[1])), len(tried))
