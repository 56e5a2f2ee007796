"""Draws the excess cost of each method against the number of experiments."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from ocular_safety.reports.pictures import save_figure
from ocular_safety.studies.randomization.comparison import METHODS, Result

_COLOURS = {"CE": "#d55e00", "DR": "#0072b2", "RC": "#009e73"}


def draw_costs(results: Sequence[Result], file: Path) -> None:
    figure = Figure((9.0, 3.8), layout="constrained")
    costs, shares = figure.subplots(1, 2, sharex=True, width_ratios=(3, 2))
    for method, name in METHODS.items():
        own, colour = [each for each in results if each.method == method], _COLOURS[method]
        counts = [each.experiments for each in own]
        low, middle, high = ([each.quantile(share) for each in own] for share in (0.25, 0.5, 0.75))
        costs.plot(counts, middle, "o-", color=colour, markersize=4, label=f"{name} ({method})")
        costs.fill_between(counts, low, high, color=colour, alpha=0.15, linewidth=0)
        shares.plot(counts, [each.stable_share for each in own], "o-", color=colour, markersize=4)
    costs.set(yscale="log", ylim=(0.01, 10.0), xlabel="experiments", ylabel="excess cost")
    costs.set_title("Median and quartiles; off the top is unstable", fontsize=10)
    costs.legend(loc="upper right", fontsize=9)
    shares.set(ylim=(0.0, 1.02), xlabel="experiments", ylabel="share of seeds")
    shares.set_title("Gains that stabilise the true system", fontsize=10)
    save_figure(figure, file, dpi=100)
