"""`tune-rivals`: the rivals' fastest settings that never collide."""

from typing import Annotated

import typer

from ocular_safety.cli.common import AsJson, print_json, show_progress
from ocular_safety.cli.evaluate import Cluster, load_setup
from ocular_safety.cli.groups import app

_FIRST_SEED = 1000  # the reported figures use the seeds below


@app.command()
def tune_rivals(
    runs: Annotated[int, typer.Option(min=1, max=10_000)] = 120,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Tune the rivals on the suite `mixed`, and print a new sim/rivals.yaml."""
    import yaml

    from ocular_safety.evaluation.campaign.suites import load_suites
    from ocular_safety.evaluation.planar.runner import PlanarRunner
    from ocular_safety.evaluation.planar.tuning import ladders, tune
    from ocular_safety.simulation.parallel import on_cluster

    setup, runner = load_setup(None), load_suites(["mixed"])["mixed"].settings
    assert isinstance(runner, PlanarRunner)
    scenarios = [runner.scenario(setup, _FIRST_SEED + index) for index in range(runs)]
    with on_cluster(cluster):
        found = {name: tune(setup.parameters, name, scenarios, show_progress) for name in ladders()}
    if as_json:
        print_json(found)
        return
    print(f"# From `ocular-safety tune-rivals --runs {runs}`, on the seeds from {_FIRST_SEED}.")
    for name, (best, *_) in found.items():
        print(f"# No collision, {best['arrived']} arrived, {best['mean_time']:.2f} s on average.")
        print(yaml.safe_dump({name: best["settings"]}, sort_keys=False), end="")
