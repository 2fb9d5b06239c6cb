"""Medians, tests and effect sizes for a frame of runs."""

import math
import warnings
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
lazy from scipy import stats

from grammarkit.errors import SettingsError

type Test = Literal["wilcoxon", "mann_whitney", "t", "paired_t"]

TESTS = frozendict(
    wilcoxon="Wilcoxon's signed-rank test",
    mann_whitney="the Mann-Whitney U test",
    t="Student's t-test",
    paired_t="the paired t-test",
)
MEASURES = frozendict(
    test_error="test error",
    fitness="fitness",
    effective_length="effective length",
    size="formula size",
    train_error="training error",
    mean_length="mean effective length of the last population",
)
ALPHA = 0.05


def measures_of(runs: pd.DataFrame) -> list[str]:
    """The measures that these runs have, the one that decides the verdict first."""
    return [name for name in MEASURES if name in runs and runs[name].notna().any()]


def summarise(
    runs: pd.DataFrame,
    *,
    reference: str | None = None,
    test: Test = "wilcoxon",
    corrected: bool = True,
    measures: Sequence[str] | None = None,
) -> pd.DataFrame:
    """A row for each set, variant and measure, compared with the `reference` (the first variant).

    `verdict` is "better", "worse" or "same" by the two-sided `test`. Each measure's comparisons,
    over all sets and variants, are one family for Holm's correction. Failed runs are left out.
    """
    variants = list(runs["variant"].unique())
    reference = variants[0] if reference is None else reference
    for name, given, allowed in ("reference", reference, variants), ("test", test, list(TESTS)):
        if given not in allowed:
            raise SettingsError(f"{name} must be one of {allowed}, got {given!r}")
    for measure in set(measures or ()) - set(measures_of(runs)):
        raise SettingsError(f"measures must be among {measures_of(runs)}, got {measure!r}")
    rows = []
    for measure in measures or measures_of(runs):
        for data, of_set in runs.groupby("data", sort=False):
            values = of_set.pivot(index="run", columns="variant", values=measure).astype(float)
            higher = measure == "fitness" and bool(of_set["maximise"].any())
            for variant in of_set["variant"].unique():
                row = {"data": data, "variant": variant, "measure": measure}
                row |= _describe(values[variant].dropna().to_numpy())
                if variant != reference and reference in values:
                    row |= _contrast(values[variant], values[reference], higher, test)
                rows.append(row)
    summary = pd.DataFrame(rows, columns=_COLUMNS)
    for name in TESTS:
        summary[f"p_{name}_holm"] = summary.groupby("measure")[f"p_{name}"].transform(holm)
    summary["p"] = summary[f"p_{test}_holm" if corrected else f"p_{test}"]
    summary["verdict"] = summary.pop("leaning").where(summary["p"] < ALPHA, "same")
    summary.loc[summary["p"].isna(), "verdict"] = ""
    return summary


_COLUMNS = (
    *("data", "variant", "measure", "runs", "median", "mad", "mean", "sd"),
    *("pairs", "change", "a12", "cohen_d", "leaning"),
    *(f"p_{name}" for name in TESTS),
)


def holm(p_values: ArrayLike) -> NDArray[np.float64]:
    """Holm's step-down adjustment, which holds under any dependence. NaN stays, and is no test."""
    raw = np.asarray(p_values, float)
    order = np.argsort(raw)[: np.count_nonzero(~np.isnan(raw))]
    adjusted = np.full(len(raw), np.nan)
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def _describe(values: NDArray[np.float64]) -> dict[str, Any]:
    # No runs, one run and infinite errors all give NaN where a figure has no meaning.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return {
            "runs": len(values),
            "median": np.median(values),
            "mad": np.median(np.abs(values - np.median(values))),
            "mean": values.mean(),
            "sd": values.std(ddof=1),
        }


def _contrast(ours: pd.Series, theirs: pd.Series, higher: bool, test: Test) -> dict[str, Any]:
    """Compare the runs that both finished. `a12` is the chance that ours is better, ties halved."""
    both = ours.notna() & theirs.notna()
    a, b = ours[both].to_numpy(), theirs[both].to_numpy()
    if not len(a):
        return {"pairs": 0}
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        change = 0.0 if np.median(a) == np.median(b) else np.median(a) - np.median(b)
        change /= np.abs(np.median(b)) if change else 1
        if len(a) == 1:
            return {"pairs": 1, "change": change}
        if higher:
            a, b = -a, -b
        # Two ways to write one formula differ by rounding, which is no evidence.
        a = np.where(np.isclose(a, b, rtol=1e-9, atol=0), b, a)
        gains = np.where(a == b, 0.0, b - a)
        ranked = stats.mannwhitneyu(b, a)
        a12 = ranked.statistic / len(a) ** 2
        cohen_d = (b.mean() - a.mean()) / math.sqrt((a.var(ddof=1) + b.var(ddof=1)) / 2)
        p_values = {
            "p_wilcoxon": signed_rank(gains),
            "p_mann_whitney": ranked.pvalue,
            "p_t": stats.ttest_ind(a, b).pvalue if gains.any() else 1.0,
            "p_paired_t": stats.ttest_rel(a, b).pvalue if gains.any() else 1.0,
        }
    moved = gains[gains != 0]
    lead = {
        "wilcoxon": np.sign(moved) @ stats.rankdata(np.abs(moved)),
        "mann_whitney": a12 - 0.5,
    }.get(test, cohen_d)
    return {"pairs": len(a), "change": change, "a12": a12, "cohen_d": cohen_d} | {
        "leaning": "better" if lead > 0 else "worse",
        **p_values,
    }


def signed_rank(gains: NDArray[np.float64]) -> float:
    moved = gains[gains != 0]
    if not len(moved):
        return 1.0
    # With ties among few pairs SciPy's default tries every sign pattern, which takes seconds. Its
    # exact table, which then errs on the safe side, does not.
    method: Any = "exact" if len(moved) <= 13 else "auto"
    return float(stats.wilcoxon(moved, method=method).pvalue)
