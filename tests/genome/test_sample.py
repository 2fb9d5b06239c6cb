import numpy as np
import pytest

import grammarkit as gk


def test_one_seed_gives_one_result():
    grammar = gk.load("extended", params={"dataset_n_vars": 2})
    assert gk.sample(grammar, 5, seed=0) == gk.sample(grammar, 5) != gk.sample(grammar, 5, seed=1)


def test_a_bushy_language_is_not_enumerated():
    sentences = gk.sample(gk.parse("<t> ::= [<t><t><t>] | p | q"), 5, depth=8)
    assert len(sentences) == 5
    assert all(s.count("p") + s.count("q") == 1 + 2 * s.count("[") for s in sentences)


def test_full_reaches_the_depth():
    grammar = gk.parse("<l> ::= <l>,<i> | <i>\n<i> ::= u | v")
    assert {sentence.count(",") for sentence in gk.sample(grammar, 20, depth=6, full=True)} == {4}


def test_full_on_a_finite_grammar_and_a_depth_too_small():
    grammar = gk.parse("<s> ::= <d><d>\n<d> ::= 4 | 5")
    assert set(gk.sample(grammar, 50, depth=9, full=True)) == {"44", "45", "54", "55"}
    with pytest.raises(gk.GrammarError, match="minimum depth is 2"):
        gk.sample(grammar, depth=1)


def test_unique_copes_with_a_small_language():
    with pytest.warns(gk.Notice, match="only 2 distinct"):
        assert sorted(gk.sample(gk.parse("<s> ::= a | b"), 10, unique=True)) == ["a", "b"]


def test_a_range_with_no_size_gives_its_first_value():
    with pytest.warns(gk.Notice, match="--param n=N"):
        assert gk.sample(gk.parse("<v> ::= x[<i>]\n<i> ::= GE_RANGE:n"), 2) == ["x[0]", "x[0]"]


@pytest.mark.parametrize("options", [{"n": -1}, {"n": 1.5}, {"depth": "3"}])
def test_bad_options(options):
    with pytest.raises(gk.SettingsError):
        gk.sample(gk.parse("<s> ::= a"), **options)


def test_the_default_depth_lets_every_production_appear():
    chain = [f"<r{n}> ::= <r{n + 1}>" for n in range(1, 30)]
    grammar = gk.parse("\n".join(["<s> ::= near | <r1>", *chain, "<r30> ::= far"]))
    assert set(gk.sample(grammar, 30)) == {"near", "far"}


def test_numpy_seeds_work_and_huge_counts_are_refused():
    grammar = gk.parse("<s> ::= a | b<s>")
    assert gk.sample(grammar, 5, seed=np.int64(1)) == gk.sample(grammar, 5, seed=1)
    with pytest.raises(gk.SettingsError, match="over the limit"):
        gk.sample(grammar, 10**20)
