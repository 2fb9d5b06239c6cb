"""The grammar toolchain for Grammatical Evolution."""

import pkgutil

# Python started in a clone finds this folder first, but `passes`, `cli` and `grammars` join the
# package only when it is installed.
__path__ = pkgutil.extend_path(__path__, __name__)

lazy from grammarkit.errors import (
    DataError,
    Error,
    EvolutionError,
    GrammarError,
    Notice,
    RanksError,
    SettingsError,
)
lazy from grammarkit.evolution.dynamic import DynamicPruning
lazy from grammarkit.evolution.evolve import evolve
lazy from grammarkit.evolution.static import StaticPruning
lazy from grammarkit.experiments.compare import compare
lazy from grammarkit.genome.decode import decode
lazy from grammarkit.genome.encode import encode
lazy from grammarkit.genome.larm import larm
lazy from grammarkit.genome.sample import sample
lazy from grammarkit.grammar.diff import diff
lazy from grammarkit.grammar.ir import Grammar
lazy from grammarkit.grammar.reader import load, parse
lazy from grammarkit.ranking.ranks import Ranks
lazy from grammarkit.regression.estimator import SymbolicRegressor
lazy from grammarkit.regression.rank import rank

__all__ = [
    "DataError",
    "DynamicPruning",
    "Error",
    "EvolutionError",
    "Grammar",
    "GrammarError",
    "Notice",
    "Ranks",
    "RanksError",
    "SettingsError",
    "StaticPruning",
    "SymbolicRegressor",
    "compare",
    "decode",
    "diff",
    "encode",
    "evolve",
    "larm",
    "load",
    "parse",
    "rank",
    "sample",
]
