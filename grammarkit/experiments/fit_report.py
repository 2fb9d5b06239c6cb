"""The page behind `grammarkit fit --report`."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import ArrayLike, NDArray

from grammarkit.experiments.page import Page, colour, label, log_if_wide, panels
from grammarkit.experiments.rank_figures import draw_worth, height_for
from grammarkit.experiments.tables import Table, show
lazy from grammarkit.ranking.ranks import Ranks

_MOST_POINTS, _MOST_BINS = 2000, 25


def fit_report(
    *,
    target: str,
    formula: str,
    facts: Sequence[str],
    front: pd.DataFrame,
    actual: ArrayLike,
    predicted: ArrayLike,
    rows: str,
    ranks: Ranks | None,
) -> str:
    """A model as one HTML page.

    `facts` are sentences to list under the formula. `front` has the columns `size` and `formula`,
    and one for each error to plot. `rows` says which rows were predicted, as in "held-out rows".
    """
    page = Page(f"A formula for {target}")
    page.code(f"{target} = {formula}")
    page.points(facts)

    page.heading("Predictions")
    pairs = np.column_stack([np.asarray(actual, float), np.asarray(predicted, float)])
    finite = pairs[np.isfinite(pairs).all(axis=1)]
    shown = finite[np.random.default_rng(0).permutation(len(finite))[:_MOST_POINTS]]
    part = "All" if len(shown) == len(pairs) else f"{len(shown):,} of the"
    caption = f"{part} {len(pairs):,} {rows}."
    if len(finite) < len(pairs):
        caption += f" The formula has no finite value on {len(pairs) - len(finite):,} of them."
    page.figure("predictions", caption, _draw_predictions, shown, label(target))

    page.heading("Front")
    is_chosen = front["formula"] == formula
    caption = "The best formula found at each size; --size N takes another."
    page.figure("front", caption, _draw_front, front, list(front.loc[is_chosen, "size"]))
    marked = pd.concat([is_chosen.map({True: "chosen", False: ""}).rename(""), front], axis=1)
    page.table("front", Table.of(marked, code=["formula"]), "The same formulas in full.")

    if ranks is not None and ranks.worth:
        worth = {**{f"{r} ::= {p}": w for p, w in each.items()} for r, each in ranks.worth.items()}
        page.heading("Ranks")
        caption = (
            f"How much the search's better formulas use each production ({show(ranks.scheme)}). "
            "Use is no proof of need: grammarkit rank measures that."
        )
        page.figure("ranks", caption, _draw_ranks, worth)
    return page.html()


def _draw_front(figure: Figure, front: pd.DataFrame, chosen: Sequence[int]) -> None:
    (axes,) = panels(figure, [""])
    for size in chosen:
        axes.axvline(size, color="#555555", linewidth=0.8, linestyle="--", label="chosen")
    for index, name in enumerate(front.columns.drop(["size", "formula"])):
        errors = front[name]
        axes.step(front["size"], errors, "o-", where="post", c=colour(index), label=label(name))
    axes.set(xlabel="size", ylabel="error")
    axes.locator_params("x", integer=True, nbins=12)
    log_if_wide(axes)
    axes.legend()


def _draw_ranks(figure: Figure, worth: Mapping[str, float]) -> None:
    (axes,) = panels(figure, [""], height=height_for(len(worth)), lowest=1)
    draw_worth(axes, pd.DataFrame([worth]))


def _bins(residuals: NDArray[np.float64]) -> int:
    """An exact fit leaves a range too narrow to divide."""
    is_wide = len(residuals) and np.ptp(residuals) > 1e-9 * np.abs(residuals).max()
    return min(2 * math.isqrt(len(residuals)), _MOST_BINS) if is_wide else 1


def _draw_predictions(figure: Figure, pairs: NDArray[np.float64], target: str) -> None:
    titles = ["Predicted against actual", "Residuals", "Spread of the residuals"]
    against, residuals, spread = panels(figure, titles)
    actual, predicted = pairs.T
    size, alpha = (3.5, 0.45) if len(pairs) > 100 else (5.5, 0.75)
    for axes, x, y in (against, actual, predicted), (residuals, predicted, actual - predicted):
        axes.plot(x, y, "o", color=colour(0), alpha=alpha, markersize=size, markeredgewidth=0)
    ends = np.sort(actual)[[0, -1]] if len(actual) else []
    against.plot(ends, ends, color="#555555", linewidth=0.8)
    against.set(xlabel=f"actual {target}", ylabel="predicted")
    residuals.axhline(0, color="#555555", linewidth=0.8)
    residuals.set(xlabel="predicted", ylabel="actual - predicted")
    spread.hist(actual - predicted, bins=_bins(actual - predicted), color=colour(0), rwidth=0.92)
    spread.locator_params("y", integer=True)
    spread.set(xlabel="actual - predicted", ylabel="rows")
