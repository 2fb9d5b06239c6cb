"""How another tool's individuals were derived: from their genomes, or else their phenotypes."""

import re
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd

from grammarkit.errors import DataError, Notice
from grammarkit.genome import batch as batches
from grammarkit.genome.batch import Batch
from grammarkit.genome.decode import flat_grammar, known_policy
from grammarkit.genome.tables import CodonPolicy, FlatGrammar
from grammarkit.grammar import analysis
from grammarkit.grammar.blocks import finish_phenotype
from grammarkit.grammar.ir import Grammar, Terminal

_CHECKED_ROWS = 500
_AGREEMENT = 0.9
_POLICIES: tuple[CodonPolicy, ...] = ("lazy", "eager")
_NAME = re.compile(r"<[^<>]++>")
_NO_GENOME = ("", "None", "[]", "nan")


class Derived(NamedTuple):
    """A derivation for each row. Rows with equal `keys` have the same sentence."""

    flat: FlatGrammar
    batch: Batch
    keys: batches.Array
    evidence: str  # "genomes" or "phenotypes"


def unfinished(grammar: Grammar, population: pd.DataFrame) -> batches.Array:
    """The rows that never mapped, but were given a penalty such as 0 or 1e9 in place of NaN."""
    fitness = population["fitness"]
    penalised = np.zeros(len(population), bool)
    symbols = [*p.symbols for rule in grammar.rules for p in rule.productions]
    literal = "".join(symbol.text for symbol in symbols if isinstance(symbol, Terminal))
    names = set(_NAME.findall(literal))

    def is_unfinished(text: str) -> bool:
        if text in ("", "None"):
            return text not in literal if text else grammar.start not in analysis.nullable(grammar)
        return any(name in grammar and name not in names for name in _NAME.findall(text))

    for extreme in (fitness.min(), fitness.max()) if fitness.nunique() > 1 else ():
        texts = population["phenotype"].where(fitness == extreme)
        penalised |= texts.isin(list(filter(is_unfinished, texts.dropna().unique()))).to_numpy()
    return penalised


def derive_rows(
    grammar: Grammar, rows: pd.DataFrame, codons: CodonPolicy | None, wraps: int | None
) -> Derived:
    """Genomes say exactly which productions were used, so they are preferred."""
    has_genomes = ~rows["genome"].fillna("").isin(_NO_GENOME)
    has_phenotypes = rows["phenotype"].notna().all()
    if not has_phenotypes and (alone := rows["genome"].isna()).any():
        raise DataError(
            f"{rows['file'][alone].iloc[0]} has only phenotypes, and "
            f"{rows['file'][rows['phenotype'].isna()].iloc[0]} only genomes; rank them apart, or "
            "give both files the same columns"
        )
    if wraps is None:
        wraps = int(rows["wraps"].fillna(0).max())
    if has_genomes.mean() > _AGREEMENT or not has_phenotypes:
        if has_phenotypes:
            policy = _checked_policy(grammar, rows[has_genomes], codons, wraps)
        else:
            policy = known_policy(grammar, codons)
        if policy:
            return _from_genomes(flat_grammar(grammar, policy), rows, wraps)
    return _from_phenotypes(flat_grammar(grammar, codons), rows)


def _checked_policy(
    grammar: Grammar, rows: pd.DataFrame, codons: CodonPolicy | None, wraps: int
) -> CodonPolicy | None:
    """The policy under which the genomes give their phenotypes, if there is one."""
    sample = rows.iloc[:: max(1, len(rows) // _CHECKED_ROWS)]
    agreement = {
        policy: (
            _from_genomes(flat_grammar(grammar, policy), sample, wraps).batch.length > 0
        ).mean()
        for policy in _POLICIES
    }
    expected = flat_grammar(grammar, codons).codons
    best = max(_POLICIES, key=lambda policy: (agreement[policy], policy == expected))
    if agreement[best] < _AGREEMENT:
        warnings.warn(
            f"only {agreement[best]:.0%} of the genomes give their phenotypes, so the phenotypes "
            "are used alone; if this is the run's grammar, check --dialect, --param and --wraps",
            Notice,
            stacklevel=4,
        )
        return None
    if codons and agreement[codons] < _AGREEMENT:
        raise DataError(
            f"the genomes give their phenotypes with {best} codons, and not with {codons} ones; "
            f"use --codons {best}, or leave it out"
        )
    return best


def _from_genomes(flat: FlatGrammar, rows: pd.DataFrame, wraps: int) -> Derived:
    which, genomes = pd.factorize(rows["genome"].fillna(""))
    batch, spelled = batches.map_genomes(flat, list(genomes), wraps)
    # Tools differ in the blanks that they keep.
    sentences = np.array([_squeezed(flat.grammar, text) for text in spelled], object)[which]
    batch = _spread(batch, which)
    written = rows["phenotype"].notna().to_numpy()
    claimed = [_squeezed(flat.grammar, text) for text in rows["phenotype"][written].tolist()]
    contradicted = np.flatnonzero(written)[sentences[written] != np.array(claimed, object)]
    batch.length[contradicted] = np.minimum(batch.length[contradicted], 0)
    return Derived(flat, batch, pd.factorize(sentences)[0], "genomes")


def _from_phenotypes(flat: FlatGrammar, rows: pd.DataFrame) -> Derived:
    which, written = pd.factorize(rows["phenotype"])
    sentences = [finish_phenotype(flat.grammar, text) for text in written.tolist()]
    # Blanks round a cell may belong to the sentence, or to the table.
    padded = [index for index, text in enumerate(sentences) if text != text.strip()]
    batch = batches.parse_sentences(flat, [*sentences, *(sentences[i].strip() for i in padded)])
    reading = np.arange(len(sentences))
    reading[padded] = np.where(
        batch.length[padded] > 0, padded, len(sentences) + np.arange(len(padded))
    )
    return Derived(flat, _spread(batch, reading[which]), which, "phenotypes")


def _spread(batch: Batch, which: batches.Array) -> Batch:
    return Batch(batch.productions, batch.begin[which], batch.length[which], batch.ambiguous[which])


def _squeezed(grammar: Grammar, text: str) -> str:
    return "".join(finish_phenotype(grammar, text).split())
