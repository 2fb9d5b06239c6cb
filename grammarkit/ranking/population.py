"""Ranks from another tool's results, for any domain and with no change of engine."""

import logging
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from grammarkit.errors import DataError, GrammarError, SettingsError
from grammarkit.files import PathLike
from grammarkit.genome.batch import NOT_CODONS, Array
from grammarkit.genome.encode import parse_sentence
from grammarkit.genome.mapper import OUT_OF_CODONS
from grammarkit.genome.tables import CodonPolicy
from grammarkit.grammar.ir import Grammar
from grammarkit.ranking import evidence
from grammarkit.ranking.frequency import Derivations, FrequencyRanking
from grammarkit.ranking.population_derivations import Derived, derive_rows, unfinished
from grammarkit.ranking.population_files import read_population
from grammarkit.ranking.ranks import Ranks
from grammarkit.ranking.survivors import worth_among

type Direction = Literal["lower", "higher"]

MOST_SKIPPED = 0.1
_CLEAR_RISE = 4  # standard errors
_log = logging.getLogger("grammarkit")


def rank_population(
    grammar: Grammar,
    sources: PathLike | Iterable[PathLike],
    *,
    better: Direction | None = None,
    ranking: FrequencyRanking | None = None,
    codons: CodonPolicy | None = None,
    wraps: int | None = None,
    columns: Mapping[str, str] = frozendict(),
    **reading: Any,
) -> Ranks:
    """Rank from tables of individuals or PonyGE2 results folders. `method` has the row counts.

    Lower fitness is `better`, unless it plainly rises from the first generation to the last. The
    scheme is "evidence", unless a `ranking` by frequency is given or no generation has two rows.
    """
    if better not in (None, "lower", "higher"):
        raise SettingsError(f"better must be 'lower' or 'higher', got {better!r}")
    counting = ranking or FrequencyRanking()
    paths = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    population = read_population(paths, columns, **reading)
    is_valid = population["fitness"].notna().to_numpy() & ~unfinished(grammar, population)
    valid = population[is_valid]
    if valid.empty:
        raise DataError(f"no individual in {paths[0]} has a fitness, so there is nothing to rank")
    derived = derive_rows(grammar, valid, codons, wraps)
    counts = _counts(population, valid, derived)
    better = better or _direction(valid)

    everyone = _Individuals.of(population, derived, is_valid, better)
    runs = np.zeros((population["run"].max() + 1, len(derived.flat.choices)))
    run_of = population["run"].to_numpy()
    generations = population.groupby(["run", "generation"], dropna=False).indices
    for members in map(np.asarray, generations.values()):
        rows = members[(everyone.length[members] > 0) | ~is_valid[members]]
        if len(rows):
            runs[run_of[rows[0]]] += everyone.frequency(rows, counting)
    if ranking is None and len(generations) == len(population):
        _log.info("each generation has one individual, too few for evidence, so the scheme is fpr")
        ranking = counting
    if ranking is None:
        for members in map(np.asarray, population.groupby("run").indices.values()):
            run = run_of[members[0]]
            runs[run] = everyone.evidence(members, runs[run].tolist())
    subset = {"subset": counting.subset} if ranking else {}
    method = {
        "population": [str(path) for path in paths],
        "from": derived.evidence,
        "codons": derived.flat.codons,
        "better": better,
        **subset,
        **({"top_share": counting.top_share} if subset.get("subset") == "top" else {}),
        "runs": len(runs),
        **counts,
    }
    return Ranks.from_runs(
        derived.flat.choices,
        runs.tolist(),
        scheme=ranking.scheme if ranking else evidence.SCHEME,
        params=grammar.params,
        method=method,
    )


class _Individuals(NamedTuple):
    """All rows. Invalid ones have no productions, but they are part of their generation."""

    derived: Derived
    begin: Array
    length: Array
    keys: Array
    loss: Array
    generation: Array

    @classmethod
    def of(cls, table: pd.DataFrame, derived: Derived, is_valid: Array, better: Direction) -> Self:
        begin, length, keys = (np.zeros(len(table), np.int64) for _ in range(3))
        begin[is_valid], length[is_valid] = derived.batch.begin, derived.batch.length.clip(0)
        keys[is_valid] = derived.keys + 1
        loss = table["fitness"].to_numpy() * (1 if better == "lower" else -1)
        loss[~is_valid] = np.inf
        generation = pd.to_numeric(table["generation"], errors="coerce").fillna(0).to_numpy()
        return cls(derived, begin, length, keys, loss, generation)

    def frequency(self, rows: Array, ranking: FrequencyRanking) -> Array:
        flat, derivations = self.derived.flat, self._gathered(rows)
        return ranking.generation_worth(flat, derivations, self.loss[rows], self.keys[rows])

    def evidence(self, run: Array, usage: list[float]) -> list[float]:
        rows = run[(self.length[run] > 0) & np.isfinite(self.loss[run])]
        if not len(rows):
            return usage
        rows = rows[np.lexsort((self.length[rows], self.loss[rows]))]
        first_loss = self.loss[rows[self.generation[rows].argmin()]]
        if first_loss == self.loss[rows[0]]:
            # With no progress to see, the population's own spread sets the scale.
            first_loss = self.loss[rows[len(rows) // 2]]
        rows = rows[np.sort(np.unique(self.keys[rows], return_index=True)[1])]
        steps, _, length = self._gathered(rows)
        choices = np.take(self.derived.flat.tables.production_choice, steps)
        return worth_among(choices, length, self.loss[rows], float(first_loss), usage)

    def _gathered(self, rows: Array) -> Derivations:
        """Only these derivations, so that the cost of a generation follows its own size."""
        length = self.length[rows]
        packed = length.cumsum() - length
        places = np.arange(length.sum()) + np.repeat(self.begin[rows] - packed, length)
        return Derivations(self.derived.batch.productions[places], packed, length)


def _counts(population: pd.DataFrame, valid: pd.DataFrame, derived: Derived) -> dict[str, int]:
    matched = derived.batch.length > 0
    counts = {
        "rows": len(population),
        "distinct": len(np.unique(derived.keys[matched])),
        "ambiguous": int(derived.batch.ambiguous.sum()),
        "invalid": len(population) - len(valid),
        "skipped": int((~matched).sum()),
    }
    source = (
        f"genomes, with {derived.flat.codons} codons"
        if derived.evidence == "genomes"
        else "phenotypes"
    )
    _log.info(
        "{rows:,} rows: {distinct:,} distinct, {ambiguous:,} ambiguous, {skipped:,} skipped, "
        "{invalid:,} invalid; derived from their {source}".format(**counts, source=source)
    )
    if valid["wraps"].notna().any():
        _log.info(
            "PonyGE2 saves only its best individuals; docs/other-tools.md shows how to save "
            "whole populations, which rank more surely"
        )
    if counts["skipped"]:
        first = _why_skipped(valid, derived, int(matched.argmin()))
        if counts["skipped"] > MOST_SKIPPED * len(valid):
            raise DataError(
                f"{counts['skipped']:,} of {len(valid):,} individuals do not fit the grammar, "
                f"which is over {MOST_SKIPPED:.0%}; give the grammar, --dialect and --param of "
                f"their run. The first is {first}"
            )
        _log.info("the first that was skipped is %s", first)
    return counts


def _why_skipped(valid: pd.DataFrame, derived: Derived, position: int) -> str:
    row, length = valid.iloc[position], derived.batch.length[position]
    place = row["file"] if pd.isna(row["row"]) else f"{row['file']}, row {int(row['row'])}"
    if derived.evidence == "genomes":
        causes = {
            0: "its genome gives another phenotype",
            OUT_OF_CODONS: "its genome runs out of codons (see --wraps and --codons)",
            NOT_CODONS: "its genome is not a whole list of whole numbers",
        }
        return f"{place}: {causes.get(length, 'its derivation is too long')}"
    try:
        parse_sentence(derived.flat, row["phenotype"])
    except GrammarError as error:
        return f"{place}:\n{str(error).replace('error: ', '', 1)}"
    return f"{place}: its derivation is too long"


def _direction(valid: pd.DataFrame) -> Direction:
    generation = pd.to_numeric(valid["generation"], errors="coerce")
    by_run = generation.groupby(valid["run"])
    is_first, is_last = generation == by_run.transform("min"), generation == by_run.transform("max")
    first, last = (valid["fitness"][a & ~b] for a, b in ((is_first, is_last), (is_last, is_first)))
    rises = False
    if len(first) and valid["wraps"].notna().all():
        # PonyGE2 saves the best so far, which can only improve.
        rises = bool(last.sum() > first.sum())
    elif len(first):
        # The rank-sum test, with its normal approximation.
        pairs = len(first) * len(last)
        wins = (
            pd.concat([last, first]).rank().iloc[: len(last)].sum()
            - len(last) * (len(last) + 1) / 2
        )
        error = np.sqrt(pairs * (len(first) + len(last) + 1) / 12)
        rises = bool(wins - pairs / 2 > _CLEAR_RISE * error and last.min() >= first.min())
    if rises:
        _log.info("higher fitness is better, since it rises over the generations (see --better)")
    else:
        _log.info("lower fitness is taken as better (--better higher says otherwise)")
    return "higher" if rises else "lower"
