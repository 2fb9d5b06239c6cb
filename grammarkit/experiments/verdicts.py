"""What an experiment found, in plain words."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from grammarkit.experiments.statistics import ALPHA, MEASURES, Test


def verdicts(summary: pd.DataFrame, measures: Sequence[str]) -> list[str]:
    """For each set, a sentence on each variant that differs from the reference, or on none."""
    reference = summary.loc[summary["pairs"].isna(), "variant"].iloc[0]
    compared = summary[summary["measure"].isin(measures) & (summary["variant"] != reference)]
    aspects = " or ".join(MEASURES[measure] for measure in measures)
    lines = []
    for data, of_set in compared.groupby("data", sort=False):
        alike = []
        for variant, rows in of_set.groupby("variant", sort=False):
            if (rows["verdict"] == "").any():
                lines.append(f"{data}: too few runs finished to set {variant} against {reference}.")
            elif (rows["verdict"] == "same").all():
                alike.append(str(variant))
            else:
                lines.append(f"{data}: {variant} {_findings(rows, reference)}.")
        if alike:
            who = alike[0] if len(alike) == 1 else "the rest"
            if len(alike) == of_set["variant"].nunique() > 1:
                who = "any variant"
            lines.append(f"{data}: no clear difference in {aspects} between {reference} and {who}.")
    return lines


def _findings(rows: pd.DataFrame, reference: str) -> str:
    clear = [_finding(row, reference) for row in rows.itertuples() if row.verdict != "same"]
    unclear = [MEASURES[measure] for measure in rows.loc[rows["verdict"] == "same", "measure"]]
    rest = f", with no clear difference in {' or '.join(unclear)}" if unclear else ""
    return " and ".join(clear) + rest


def _finding(row: Any, reference: str) -> str:
    verb = "beats" if row.verdict == "better" else "loses to"
    change = f"median {row.change:+.1%}, " if math.isfinite(row.change) else ""
    return f"{verb} {reference} in {MEASURES[row.measure]} ({change}p = {row.p:.2g})"


def lack_of_power(runs: int, comparisons: int, test: Test) -> str | None:
    """A caution, if even a win in every run could not be significant."""

    def lowest_p(count: int) -> float:
        orders = {"wilcoxon": 2**count, "mann_whitney": math.comb(2 * count, count)}
        return 2 / orders[test] if test in orders else float(count < 2)

    needed = next(n for n in itertools.count(1) if comparisons * lowest_p(n) < ALPHA)
    if runs >= needed:
        return None
    return (
        f"with {runs} run{'s' * (runs > 1)} of each variant, no difference can be significant; "
        f"this test needs at least {needed}"
    )


def failures(runs: pd.DataFrame) -> list[str]:
    """A paragraph for each set and variant with failed runs, which gives the first one's cause."""
    failed = runs[runs["failure"] != ""].groupby(["data", "variant"], sort=False)
    return [
        f"{data}: {len(rows)} run{'s' * (len(rows) > 1)} of {variant} failed, and the statistics "
        f"lack {'them' if len(rows) > 1 else 'it'}; run {rows['run'].iloc[0]} "
        f"(seed {rows['seed'].iloc[0]}): {rows['failure'].iloc[0]}"
        for (data, variant), rows in failed
    ]
