"""Ranking runs on each public formula grammar as it stands, or names what to define."""

import numpy as np
import pandas as pd
import pytest

import grammarkit as gk

# The corpus's grammars for regression, classification and Boolean problems, by what they need.
AS_THEY_STAND = [
    "*XAI/*if_else_classifier.pybnf",
    "Celtriix*/*",
    "PonyGE__PonyGE2/supervised_learning*",
    *(f"bdsul*/{name}*" for name in ("Bank", "Dow", "Pagie", "Two", "heart", "par", "qui", "spam")),
    "lmaiese*/my_grammar*",
    "murpha56*/*",
    "nunolourenco*/boston*",
    "nunolourenco*/regression*",
]
WITH_COLUMNS = {
    "nunolourenco*/5_bit*": "b0 b1 b2 b3 b4",
    "nunolourenco*/mux11*": "s0 s1 s2 i0 i1 i2 i3 i4 i5 i6 i7",
    "nunolourenco*/simple_regression*": "x",
    "grantdick*/bnf__par*": "b0",
    "grantdick*/*sge-example*": "x",
    "p-pereira*/example*": "attribute1 attribute2 attribute3 attribute4",
}
TO_DEFINE = {
    "dinizjessica*/breast*": "sig",
    "RitchieLab*/*Spirals*": "mymul",
    "RitchieLab*/*genn_add*": "PA",
    "carvalhosamuel*/cpp__Classify*": "mymul",
    "amin-vanya*/HVC_10D.bnf": "x_min",
}


def rank_corpus(reference, pattern, table, **options):
    paths = sorted((reference / "corpus" / "grammars").glob(pattern))
    assert paths
    for path in paths:
        grammar = gk.load(path, dialect="sge" if "__sge" in path.parent.name else None)
        values = np.asarray(table)
        is_boolean = any(word in path.name for word in ("boolean", "par", "mux"))
        rows = (table > 2) * 1 if is_boolean else table
        target = np.asarray(rows)[:, 0] if is_boolean else values[:, 0] ** 2
        ranks = gk.rank(grammar, rows, target, runs=1, **options)
        assert len(ranks.match(grammar.bind(ranks.params))) > 1, path


@pytest.mark.filterwarnings("ignore::grammarkit.errors.Notice")
class TestTheCorpus:
    table = np.random.default_rng(2).uniform(1, 3, (40, 60))

    @pytest.mark.parametrize("pattern", AS_THEY_STAND)
    def test_as_it_stands(self, reference, pattern):
        rank_corpus(reference, pattern, self.table)

    @pytest.mark.parametrize(("pattern", "names"), WITH_COLUMNS.items())
    def test_on_its_own_columns(self, reference, pattern, names):
        names = names.split()
        rank_corpus(reference, pattern, pd.DataFrame(self.table[:, : len(names)], columns=names))

    @pytest.mark.parametrize(("pattern", "name"), TO_DEFINE.items())
    def test_it_names_what_to_define(self, reference, pattern, name):
        with pytest.raises(gk.GrammarError, match=f"--define '{name}"):
            rank_corpus(reference, pattern, self.table)

    def test_once_defined_it_runs(self, reference):
        functions = ["sig(a)=1/(1+exp(-a))"]
        rank_corpus(reference, "dinizjessica*/breast*", self.table, functions=functions)
