"""Statistics laid out as the papers do: a row for each set, a column for each variant."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from grammarkit.experiments.statistics import MEASURES, signed_rank
from grammarkit.experiments.tables import Cell, Mark, Table, show


def medians_table(summary: pd.DataFrame, measures: Sequence[str]) -> Table:
    """Medians with their MAD. A row whose verdict is "published" is set apart as a paper's."""
    data = summary.loc[summary["measure"].isin(measures), _TABULATED]
    cells = {(row.data, row.measure, row.variant): _cell(row) for row in data.itertuples()}
    columns = [(measure, variant) for measure in measures for variant in data["variant"].unique()]
    rows = [
        [Cell(show(name)), *(cells.get((name, *column), Cell("")) for column in columns)]
        for name in data["data"].unique()
    ]
    groups = ["", *(MEASURES[measure] for measure, _ in columns)] if len(measures) > 1 else []
    return Table(["data", *(variant for _, variant in columns)], rows, data, groups)


def changes_table(summary: pd.DataFrame, measures: Sequence[str]) -> Table:
    """A row for each set and variant, which fits a terminal however many variants there are."""
    data = summary[summary["measure"].isin(measures)]
    rows = [
        [*(Cell(show(name)) for name in names), *(*_changes(row) for row in own.itertuples())]
        for names, own in data.groupby(["data", "variant"], sort=False)
    ]
    header = ["data", "variant", *[*(MEASURES[each], "change", "p") for each in measures]]
    return Table(header, rows, data, labels=2)


def _changes(row: Any) -> list[Cell]:
    change = f"{row.change:+.1%}" if math.isfinite(row.change) else ""
    return [_cell(row)._replace(mark=""), Cell(change), Cell(show(row.p, 2))]


_TABULATED = ["data", "variant", "measure", "runs", "median", "mad", "p", "verdict"]


def _cell(row: Any) -> Cell:
    mark: Mark = "" if row.verdict == "same" else row.verdict
    return Cell(show(row.median), "" if row.runs == 1 else show(row.mad, 2 + (row.mad >= 10)), mark)


def count_verdicts(summary: pd.DataFrame, variant: str, measure: str, *verdicts: str) -> str:
    """On how many sets each verdict fell, as in "3, 5 of 13"."""
    found = summary.loc[
        (summary["variant"] == variant) & (summary["measure"] == measure), "verdict"
    ]
    if (found == "").all():
        return "too few runs"
    return f"{', '.join(str((found == each).sum()) for each in verdicts)} of {len(found)}"


def claims_table(*claims: tuple[str, str, str]) -> Table:
    return Table.of(pd.DataFrame(claims, columns=["claim", "paper", "here"]), labels=3)


def overall_table(
    summaries: Mapping[str, pd.DataFrame], measures: Sequence[str], reference: str
) -> Table:
    """Each variant against its study's reference, with each set as one observation."""
    rows = []
    for study, summary in summaries.items():
        for variant, own in summary.dropna(subset="pairs").groupby("variant", sort=False):
            row: dict[str, object] = {"study": study, "variant": variant}
            for measure in measures:
                ratios = 1 + own.loc[own["measure"] == measure, "change"]
                # An exact fit has no error, and so no ratio.
                logs = np.log(ratios[ratios.between(1e-6, 1e6)])
                row[f"{measure} ratio"] = round(math.exp(logs.mean()), 3)
                row[f"{measure} p"] = float(f"{signed_rank(np.asarray(logs)):.2g}")
                row[f"{measure} better, worse"] = count_verdicts(
                    own, str(variant), measure, "better", "worse"
                )
            rows.append(row)
    labels = ["study"] * (len(summaries) > 1) + [f"against {reference}"]
    data = pd.DataFrame(rows).iloc[:, 2 - len(labels) :]
    groups = [*[""] * len(labels), *[*[MEASURES[measure]] * 3 for measure in measures]]
    header = [*labels, *["ratio", "p", "better, worse"] * len(measures)]
    return replace(Table.of(data, labels=len(labels)), header=header, groups=groups)
