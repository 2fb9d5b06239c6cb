import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import grammarkit as gk
from grammarkit.passes import Prune
from grammarkit.ranking.evidence import JOINT_TOLERANCE, TOLERANCE, Evidence, useless
from grammarkit.ranking.knockout import Tried, knock_outs, relative_damage
from grammarkit.ranking.population import rank_population

GRAMMAR = gk.parse("<e> ::= f(<e>) | g(<e>) | h(<e>) | x")


def ranks_of(*runs, scheme="evidence"):
    return gk.Ranks.from_runs(list(GRAMMAR.choices()), runs, scheme=scheme)


def test_evidence_worked_out_on_paper():
    found = Evidence.of([0, 0, 0, 0.004])
    assert found == pytest.approx((0.001, 0.001, 1, 4))
    assert str(found) == "helped 1 of 4 runs; worth at most 0.3%"
    assert str(Evidence.of([0, 1e-5, 0])) == "none of 3 runs needed it"


@given(st.lists(st.lists(st.floats(0, 0.02), min_size=3, max_size=3), max_size=30))
def test_the_useless_are_worth_little_alone_and_together(runs):
    evidence = dict(enumerate(map(Evidence.of, runs)))
    found = [evidence[key] for key in useless(evidence)]
    assert all(each.at_most <= TOLERANCE for each in found)
    assert sum(each.mean for each in found if each.needed_in) <= JOINT_TOLERANCE + 1e-12


@given(st.permutations(range(6)), st.integers(1, 4))
def test_substitutes_share_their_worth_and_a_passenger_has_none(order, count):
    """The model needs 4, and any one of the first `count`. 5 is along for the ride."""

    def tried(banned):
        uses = [*[p for p in range(count) if p not in banned][:1], *{4, 5} - banned]
        return Tried(banned, Counter(uses), (4 in banned) + (banned >= set(range(count))))

    worth = knock_outs(
        tried(set()),
        lambda banned, production: tried(banned | {production}),
        lambda before, after: after.loss - before.loss,
        slack=0,
        lateness=dict(enumerate(order)),
    )
    assert (worth[4], worth[5]) == (1, 0)
    assert all(worth[p] > TOLERANCE for p in range(count))


def test_damage_is_the_log_of_a_ratio_of_errors_and_ignores_an_offset():
    def damage(first, best, after):
        return relative_damage(first, best)(Tried(0, Counter(), best), Tried(0, Counter(), after))

    assert damage(10, 2, 3) == pytest.approx(math.log(1.5))
    assert damage(1010, 1002, 1003) == pytest.approx(damage(-990, -998, -997))
    assert damage(10, 2, 1) == 0


def test_with_no_count_only_the_useless_go():
    ranks = ranks_of([0.3, 0, 0, 1], [0.2, 0, 0, 1], [0.4, 0.024, 0, 1])
    plan = Prune(ranks).plan(GRAMMAR)
    assert [(str(d.choice.production), d.reason) for d in plan.removed] == [
        ("h(<e>)", "none of 3 runs needed it")
    ]
    assert [str(choice.production) for choice in plan.doubts] == ["g(<e>)"]
    assert len(Prune(ranks, 2).plan(GRAMMAR).removed) == 2


@pytest.mark.parametrize(("worth", "told"), [(0.3, "safely go"), (0, "better than chance")])
def test_if_nothing_can_safely_go_it_says_so(worth, told):
    with pytest.warns(gk.Notice, match=told):
        assert Prune(ranks_of(*[[worth] * 4] * 3))(GRAMMAR) == GRAMMAR


@pytest.mark.parametrize(("scheme", "runs"), [("evidence", 2), ("fpr", 3)])
def test_without_a_spread_of_evidence_a_tenth_goes(scheme, runs):
    ranks = ranks_of(*[[0, 0, 0, 1]] * runs, scheme=scheme)
    assert len(Prune(ranks).plan(GRAMMAR).removed) == 1


def test_pooled_ranks_have_all_the_runs():
    one, two = [1, 0, 0, 1], [3, 0, 2, 1]
    assert gk.Ranks.pooled([ranks_of(one), ranks_of(two, one)]) == ranks_of(one, two, one)
    for parts in ([], [ranks_of(one), ranks_of(one, scheme="fpr")]):
        with pytest.raises(gk.RanksError, match="one scheme"):
            gk.Ranks.pooled(parts)


def test_in_a_population_the_needed_beats_the_frequent(tmp_path):
    rows = ["0,x,9", "0,g(x),9", "0,h(x),9", "1,g(g(g(f(x)))),2", "1,g(g(g(g(f(x))))),2"]
    rows += ["1,f(x),2", "1,f(f(x)),2", "1,f(f(f(x))),2"]
    lines = [f"{run},{row}\n" for run in range(3) for row in rows]
    (tmp_path / "p.csv").write_text("run,generation,phenotype,fitness\n" + "".join(lines))
    ranks = rank_population(GRAMMAR, tmp_path / "p.csv")
    assert ranks.worth["<e>"]["f(<e>)"] == pytest.approx(math.log(9 / 2), abs=1e-3)
    assert Prune(ranks)(GRAMMAR) == gk.parse("<e> ::= f(<e>) | x")
