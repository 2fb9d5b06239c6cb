"""Repeating either paper's experiments, with our figures beside the published ones."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from grammarkit.errors import SettingsError
from grammarkit.experiments import ali2021, ali2023, report
from grammarkit.experiments.compare import tell_failures
from grammarkit.experiments.page import Page
from grammarkit.experiments.published import CITATIONS
from grammarkit.experiments.runner import Runner
from grammarkit.experiments.store import Store
from grammarkit.experiments.tables import Table
from grammarkit.files import PathLike


class Reproduction(NamedTuple):
    runs: Mapping[str, pd.DataFrame]
    headlines: Sequence[Table]


def reproduce(
    paper: str,
    *,
    results: PathLike,
    data: PathLike | None = None,
    quick: bool = False,
    seed: int = 0,
    n_jobs: int = -1,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Reproduction:
    """`data` is the folder of the 2023 paper's sets. `quick` does a few of the runs."""
    if paper == "ali2023":
        studies, write = ali2023.studies(data, quick, seed), ali2023.write
    elif paper == "ali2021" and data is None:
        studies, write = ali2021.studies(quick, seed), ali2021.write
    else:
        raise SettingsError("the papers are ali2021, which makes its own data, and ali2023")
    store = Store(results)
    runs = Runner(store=store, n_jobs=n_jobs, scheduler=scheduler, progress=progress).run(studies)
    together = pd.concat(
        frame.assign(variant=frame["variant"] + f" ({name})") for name, frame in runs.items()
    )
    tell_failures(together)
    page = Page(f"Reproduction of Ali et al. ({paper[3:]})", f"{CITATIONS[paper]}.")
    report.add_failures(page, together)
    if quick:
        caution = "This is the quick version. Its figures rest on a few runs, or on one."
        page.points([caution], alarming=True)
    headlines = write(page, studies, runs)
    report.publish(store, page, [*arms for arms in studies.values()], {"paper": paper}, n_jobs)
    return Reproduction(runs, headlines)
