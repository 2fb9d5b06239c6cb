"""Tying a formula grammar to a table."""

import logging

import numpy as np

from grammarkit.data.encoding import listed
from grammarkit.files import PathLike
from grammarkit.grammar.ir import Grammar
from grammarkit.grammar.ranges import open_parameters
from grammarkit.grammar.reader import as_grammar
from grammarkit.regression.formula.check import require_formulas
from grammarkit.regression.task import Task

_log = logging.getLogger("grammarkit")
_COUNTS = frozendict(
    dataset_n_vars=lambda task: len(task.columns),
    dataset_n_is=lambda task: len(np.unique(task.columns)),
    dataset_n_os=lambda task: len(np.unique(task.target)),
)


def bind_to(task: Task, grammar: Grammar | PathLike) -> Grammar:
    """Fill the grammar's ranges from the data, and make sure that it derives formulas of them."""
    grammar = as_grammar(grammar)
    wanted = [name for name in open_parameters(grammar) if name in _COUNTS]
    grammar = grammar.bind({name: _COUNTS[name](task) for name in wanted})
    require_formulas(grammar, task.language, task.truth_columns)
    names = task.language.names
    if any(task.language.headers):
        _log.info("columns: %s", listed([f"x[{i}] = {name}" for i, name in enumerate(names)], 12))
    return grammar
