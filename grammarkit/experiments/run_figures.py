"""Figures about runs: convergence, spread, size against error, and time. A panel is a data set."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grammarkit.experiments.page import (
    WIDE_RANGE,
    add_legend,
    colour,
    draw_boxes,
    label,
    log_if_wide,
    panels,
    plain_log,
)
from grammarkit.experiments.statistics import MEASURES

TIMES = frozendict(
    seconds="Whole run",
    ranking_seconds="Ranking",
    pruning_seconds="Pruning",
    reverting_seconds="Reverting",
)
_MOST_STEPS = 200


def draw_convergence(figure: Figure, runs: pd.DataFrame) -> None:
    for axes, variants in _by_set(figure, runs):
        for tint, of_variant in variants:
            # A run that ended early keeps its last value.
            curves = pd.DataFrame(list(of_variant["history"]), dtype=float).ffill(axis=1)
            if not curves.empty:
                curves = curves.iloc[:, :: 1 + curves.shape[1] // _MOST_STEPS]
                low, middle, high = curves.quantile([0.25, 0.5, 0.75]).to_numpy()
                axes.plot(curves.columns, middle, color=tint, linewidth=1.3)
                axes.fill_between(curves.columns, low, high, color=tint, alpha=0.12, linewidth=0)
        axes.locator_params("x", integer=True)
        log_if_wide(axes)
    _name_axes(figure, "generation", "fitness" if "fitness" in runs else "training loss")


def draw_spread(figure: Figure, runs: pd.DataFrame, measure: str) -> None:
    height = 0.7 + 0.2 * runs["variant"].nunique()
    for axes, variants in _by_set(figure, runs, height):
        samples = [
            of_variant[measure][np.isfinite(of_variant[measure])] for _, of_variant in variants
        ]
        draw_boxes(axes, samples, [tint for tint, _ in variants])
        axes.set(yticks=[], ylim=(len(samples) - 0.4, -0.6))
        axes.locator_params("x", nbins=4)
    _name_axes(figure, MEASURES[measure], "")


def draw_trade_off(figure: Figure, runs: pd.DataFrame, size: str, error: str) -> None:
    for axes, variants in _by_set(figure, runs):
        for tint, of_variant in variants:
            x, y = of_variant[size], of_variant[error]
            low, high = y[np.isfinite(y)].quantile([0.25, 0.75])
            near = y.between(low - 3 * (high - low), high + 3 * (high - low))
            axes.plot(x[near], y[near], "o", c=tint, alpha=0.4, markersize=3.5, markeredgewidth=0)
            axes.plot(x.median(), y.median(), "D", c=tint, markeredgecolor="black", zorder=3)
        axes.locator_params("x", integer=True)
        log_if_wide(axes)
    _name_axes(figure, MEASURES[size], MEASURES[error])


def draw_times(figure: Figure, runs: pd.DataFrame) -> None:
    sets, variants = list(runs["data"].unique()), list(runs["variant"].unique())
    spent = [name for name in TIMES if runs[name].sum() > 0]
    means = runs.groupby(["variant", "data"])[spent].mean()
    height = len(sets) * (0.1 + 0.07 * len(variants)) + (0.7 if len(sets) > 3 else 0)
    grid = panels(figure, [TIMES[name] for name in spent], lowest=height, height=1, sharey=True)
    step = 0.8 / len(variants)
    for axes, name in zip(grid, spent, strict=True):
        for index, variant in enumerate(variants):
            places = np.arange(len(sets)) - 0.4 + step * (index + 0.5)
            widths = 1000 * means[name][variant].reindex(sets)
            axes.barh(places, widths, step, color=colour(index))
        if means[name].max() > WIDE_RANGE * means.loc[means[name] > 0, name].median():
            axes.set_xscale("log")
            plain_log(axes.xaxis)
    grid[0].set_yticks(range(len(sets)), [label(name) for name in sets])
    grid[0].set_ylim(len(sets) - 0.5, -0.5)
    add_legend(figure, variants)
    _name_axes(figure, "milliseconds a run", "")


def _by_set(
    figure: Figure, runs: pd.DataFrame, height: float = 2.0
) -> Iterator[tuple[Axes, list[tuple[str, pd.DataFrame]]]]:
    """Each set's panel, with each variant's colour and runs."""
    sets, variants = list(runs["data"].unique()), list(runs["variant"].unique())
    add_legend(figure, variants)
    for axes, name in zip(
        panels(figure, sets, height=height, lowest=1.4 * height), sets, strict=True
    ):
        of_set = runs[runs["data"] == name]
        yield axes, [(colour(i), of_set[of_set["variant"] == v]) for i, v in enumerate(variants)]


def _name_axes(figure: Figure, x: str, y: str) -> None:
    figure.supxlabel(x, fontsize="medium")
    figure.supylabel(y, fontsize="medium")
