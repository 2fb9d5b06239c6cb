"""Statistics laid out as the papers do: a row for each set, a column for each variant."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from grammarkit.experiments.statistics import MEASURES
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


_TABULATED = ["data", "variant", "measure", "runs", "median", "mad", "p", "verdict"]


def _cell(row: Any) -> Cell:
    mark: Mark = "" if row.verdict == "same" else row.verdict
    return Cell(show(row.median), show(row.mad, 3 if row.mad >= 10 else 2), mark)


def count_verdicts(summary: pd.DataFrame, variant: str, measure: str, *verdicts: str) -> str:
    """On how many sets each verdict fell, as in "3, 5 of 13"."""
    found = summary.loc[
        (summary["variant"] == variant) & (summary["measure"] == measure), "verdict"
    ]
    return f"{', '.join(str((found == each).sum()) for each in verdicts)} of {len(found)}"


def claims_table(*claims: tuple[str, str, str]) -> Table:
    return Table.of(pd.DataFrame(claims, columns=["claim", "paper", "here"]), labels=3)


def overall_table(summaries: Mapping[str, pd.DataFrame], measures: Sequence[str]) -> Table:
    """Each variant against its study's reference: the geometric mean ratio of the medians."""
    rows = []
    for study, summary in summaries.items():
        for variant in summary["variant"].unique()[1:]:
            row: dict[str, object] = {"study": study, "variant": variant}
            for measure in measures:
                own = summary[(summary["variant"] == variant) & (summary["measure"] == measure)]
                # An exact solution has no error, and so no ratio.
                ratios = (1 + own["change"]).loc[lambda r: r.between(1e-6, 1e6)]
                row[f"{measure} ratio"] = round(math.exp(ratios.map(math.log).mean()), 3)
                row[f"{measure} better, worse"] = count_verdicts(
                    summary, variant, measure, "better", "worse"
                )
            rows.append(row)
    groups = ["", "", *[*[MEASURES[measure]] * 2 for measure in measures]]
    header = ["study", "variant", *["ratio", "better, worse"] * len(measures)]
    return replace(Table.of(pd.DataFrame(rows), labels=2), header=header, groups=groups)
