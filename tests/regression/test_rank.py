import numpy as np
import pytest

import grammarkit as gk
from grammarkit.passes import Prune, candidates
from grammarkit.regression.shorten import shorten

CHANCE = np.random.default_rng(0)
X, NOISE = CHANCE.uniform(0.3, 4, (200, 5)), 0.05 * CHANCE.normal(size=200)
Y = 2 * np.sin(X[:, 0]) + np.log(X[:, 1]) * X[:, 2] + NOISE


def left(grammar, ranks, only="functions"):
    pruned = Prune(ranks, only=only)(grammar).bind(ranks.params)
    return {str(c.production) for c in candidates(pruned, only) if c.rule != "<var>"}


@pytest.fixture(scope="module")
def ranks():
    return gk.rank("extended", X, Y)


def test_the_needed_stay_and_the_others_go(ranks):
    grammar = gk.load("extended")
    assert left(grammar, ranks) == {"sin(<expr>)", "log(abs(<expr>))"}
    assert left(grammar, ranks, "terminals") == {"0", "1", "2"}
    assert left(grammar, ranks, "all") >= {"(<expr> + <expr>)", "(<expr> * <expr>)"}


def test_keywords_mean_what_they_do_to_the_estimator():
    grammar = gk.parse("<e> ::= <e>+<e> | f(<e>) | x[0]")
    auto = dict.fromkeys(("search", "metric", "generations", "linear_scaling"), "auto")
    plain = gk.rank(grammar, X, Y, runs=1, functions=["f(a)=sin(a)"])
    assert gk.rank(grammar, X, Y, runs=1, functions="f(a)=sin(a)", **auto) == plain
    with pytest.raises(gk.SettingsError, match="fpr counts uses in runs of GE"):
        gk.rank("extended", X, Y, search="terms", scheme="fpr")


def test_one_seed_gives_one_result_for_any_number_of_jobs():
    ranks = gk.rank("extended", X, Y, runs=2)
    assert ranks == gk.rank("extended", X, Y, runs=2, n_jobs=2)
    assert ranks != gk.rank("extended", X, Y, runs=2, seed=1)


def test_substitutes_do_not_both_go():
    text = "<e> ::= (<e>+<e>) | sin(<e>) | np.sin(<e>) | exp(<e>) | x[0] | x[1] | x[2]"
    grammar, twins = gk.parse(text), X[:, [0, 0, 1]]
    kept = left(grammar, gk.rank(grammar, twins, np.sin(X[:, 0]) + NOISE), "all")
    assert kept & {"sin(<e>)", "np.sin(<e>)"}
    assert kept & {"x[0]", "x[1]"}
    assert not kept & {"exp(<e>)", "x[2]"}


def test_among_500_columns_the_factors_of_a_product_keep_their_places():
    wide = np.random.default_rng(1).normal(size=(500, 500))
    y = wide[:, 7] + wide[:, 130] * wide[:, 301] * wide[:, 499]
    pruned = Prune(gk.rank("extended", wide, y, runs=3), only="terminals")(gk.load("extended"))
    columns = {str(production) for production in gk.parse(str(pruned))["<idx>"].productions}
    assert columns >= {"7", "130", "301", "499"}
    assert len(columns) < 20


def test_what_gives_a_sum_its_weights_stays():
    text = "<e> ::= (<e>+<e>) | (<e>*<e>) | cos(<e>) | x[<i>] | c[<i>]\n<i> ::= 0 | 1 | 2"
    grammar = gk.parse(text)
    ranks = gk.rank(grammar, X, 5 * X[:, 0] + X[:, 2] + NOISE, runs=3)
    assert ranks.method["search"] == "terms"
    assert left(grammar, ranks, "all") == {"(<e>+<e>)", "(<e>*<e>)", "x[<i>]", "c[<i>]", "0", "2"}


def test_a_grammar_that_cannot_add_is_ranked_by_ge():
    bits = np.arange(32)[:, None] >> np.arange(5) & 1
    grammar = gk.parse("<b> ::= (<b> and <b>) | (not <b>) | x[<i>]\n<i> ::= 0 | 1 | 2 | 3 | 4")
    ranks = gk.rank(grammar, bits, bits[:, 0] & (1 - bits[:, 3]), runs=3)
    assert ranks.method["search"] == "ge"
    assert left(grammar, ranks, "terminals") == {"x[<i>]", "0", "3"}


def test_classes_get_the_evidence_of_both_searches():
    ranks = gk.rank("extended", X, X[:, 1] > X[:, 4], runs=3)
    assert ranks.method["search"] == "ge and terms"
    assert left(gk.load("extended"), ranks, "terminals") == {"1", "4"}


@pytest.mark.filterwarnings("ignore::grammarkit.errors.Notice")
@pytest.mark.parametrize(
    ("table", "target"),
    [
        (X[:3], Y[:3]),
        (X[:, :1], Y),
        (X * 1e200, Y * 1e-200),
        (np.c_[X[:, 0], np.ones(200), np.full(200, np.nan)], Y),
        (X, np.ones(200)),
    ],
    ids=["three rows", "one column", "extreme units", "empty columns", "constant target"],
)
def test_awkward_tables_give_finite_ranks(table, target):
    ranks = gk.rank("extended", table, target, runs=1)
    assert all(0 <= value < 100 for rule in ranks.worth.values() for value in rule.values())


def test_pruning_in_a_run_asks_the_term_search():
    options = {"population_size": 100, "generations": 30}
    model = gk.SymbolicRegressor("extended", pruning="dynamic", **options).fit(X, Y)
    kept = {str(choice.production) for choice in candidates(model.grammar_)}
    assert {"sin(<expr>)", "log(abs(<expr>))"} <= kept
    assert len(kept) < 9


def test_shortening_keeps_what_it_is_told_to_and_finds_the_operator():
    y = X[:, 0] * X[:, 1] * X[:, 2] + NOISE
    prune = Prune(gk.rank("baseline", X, y, runs=3), only="all", keep="tanh")
    plan = shorten(prune, "baseline", X, y, population_size=100, generations=8)
    kept = {str(choice.production) for choice in plan.grammar.choices()}
    assert kept >= {"(<expr> * <expr>)", "tanh(<expr>)", "0", "1", "2"}
    assert not kept & {"(<expr> + <expr>)", "3", "4"}
