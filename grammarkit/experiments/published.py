"""The figures that the two papers report, copied from their tables."""

from importlib import resources

import pandas as pd

CITATIONS = frozendict(
    ali2021="M. S. Ali, M. Kshirsagar, E. Naredo and C. Ryan (2021). AutoGE: A Tool for Estimation "
    "of Grammatical Evolution Models. ICAART 2021, volume 2, pages 1274-1281. "
    "doi:10.5220/0010393012741281",
    ali2023="M. S. Ali, M. Kshirsagar, E. Naredo and C. Ryan (2023). Dynamic Grammar Pruning for "
    "Program Size Reduction in Symbolic Regression. Licensed under CC BY 4.0",
)


def ali2021_results() -> pd.DataFrame:
    """Tables 4 and 5: the best of the original, extended and pruned grammars (O, E or P).

    Columns: data, structure, measure, winner, mean, sd, significant.
    """
    return _read("ali2021.csv")


def ali2021_suggestions() -> pd.DataFrame:
    """Table 2: in how many of 100 experiments a production was the first, second or third to go."""
    return _read("ali2021_suggestions.csv")


def ali2023_results() -> pd.DataFrame:
    """Tables 3 (unscaled) and 4 (scaled). Columns: table, data, variant, measure, median, mad."""
    return _read("ali2023.csv")


def ali2023_savings() -> pd.DataFrame:
    """Table 5: what pruning saved, in percent, in the experiment of Table 3 or 4 (`table`)."""
    return _read("ali2023_savings.csv")


def _read(name: str) -> pd.DataFrame:
    with (resources.files("grammarkit.experiments") / name).open(encoding="utf-8") as file:
        return pd.read_csv(file)
