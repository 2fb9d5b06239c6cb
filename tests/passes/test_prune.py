import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grammarkit as gk
from grammarkit.grammar import analysis
from grammarkit.passes import Prune, candidates
from grammarkit.passes.remove import without
from support.corpus import readable_grammars
from support.grammars import PLAIN_TEXT, grammars
from support.languages import alternatives, short_sentences

FUNCTIONS = "<e> ::= sin(<e>) | cos(<e>) | <e>+<e> | exp(<e>) | sin(<e>) | x | y"


def ranked(grammar, low=(), rest=1.0):
    """Ranks in which the productions of `low` are the least worthy, in that order."""
    texts = [str(choice.production) for choice in grammar.choices()]
    values = [low.index(text) / 100 if text in low else rest for text in texts]
    return gk.Ranks.from_runs(
        list(grammar.choices()), [values], scheme="fpr", params=grammar.params
    )


def plan(text, low, **options):
    grammar = gk.parse(text)
    return Prune(ranked(grammar, low), **options).plan(grammar)


def texts(decisions):
    return [str(decision.choice.production) for decision in decisions]


@st.composite
def prunings(draw, source):
    grammar = draw(source)
    choices = list(grammar.choices())
    worth = [draw(st.integers(0, 5)) for _ in choices]
    ranks = gk.Ranks.from_runs(choices, [worth], scheme="fpr")
    return grammar, Prune(ranks, draw(st.integers(0, 12)), "all").plan(grammar)


@given(prunings(grammars()))
def test_any_pruning_is_well_formed_and_reads_back_equal(pruning):
    _, planned = pruning
    assert gk.parse(str(planned.grammar)) == planned.grammar


@given(prunings(grammars(PLAIN_TEXT)))
def test_a_pruned_language_is_a_subset(pruning):
    grammar, planned = pruning
    assert short_sentences(planned.grammar, 4).keys() <= short_sentences(grammar, 4).keys()


@settings(max_examples=200)
@given(prunings(grammars(st.just("a"))))
def test_the_plan_is_that_of_analysing_the_grammar_after_each_step(pruning):
    grammar, planned = pruning
    gone, skipped = [], []
    for choice in planned.worth:
        if len(gone) < planned.wanted and choice.rule in analysis.reachable(without(grammar, gone)):
            smaller = without(grammar, [*gone, choice])
            finishes = len(analysis.minimum_depths(smaller)) == len(smaller.rules)
            is_fine = finishes and analysis.is_finite(smaller) == analysis.is_finite(grammar)
            (gone if is_fine else skipped).append(choice)
    assert [decision.choice for decision in planned.removed] == gone
    assert [decision.choice for decision in planned.skipped] == skipped


def test_repeats_go_together_and_only_functions_are_candidates():
    pruned = plan(FUNCTIONS, ["x", "<e>+<e>", "sin(<e>)"]).grammar
    assert alternatives(pruned, "<e>") == ["cos(<e>)", "<e>+<e>", "exp(<e>)", "x", "y"]


def test_ties_break_later_first():
    assert texts(plan(FUNCTIONS, [], count=2).removed) == ["exp(<e>)", "cos(<e>)"]


@pytest.mark.parametrize(("functions", "going"), [(1, 0), (2, 1), (10, 1), (11, 2), (30, 3)])
def test_a_tenth_goes_but_never_a_sole_candidate(functions, going):
    text = "<e> ::= x | <e>+<e> | " + " | ".join(f"f{n}(<e>)" for n in range(functions))
    assert len(plan(text, []).removed) == going


def test_a_threshold_with_and_without_a_count():
    low = ["sin(<e>)", "cos(<e>)"]
    assert texts(plan(FUNCTIONS, low, below=0.5).removed) == low
    assert texts(plan(FUNCTIONS, low, below=0.5, count=1).removed) == low[:1]
    assert not plan(FUNCTIONS, low, below=0).removed


@pytest.mark.parametrize("name", ["sin(<e>)", "sin( <e> )", "<e> ::= sin(<e>)", "sin"])
def test_keep(name):
    assert texts(plan(FUNCTIONS, ["sin(<e>)", "cos(<e>)"], keep=name).removed) == ["cos(<e>)"]


def test_a_misspelt_keep_is_an_error():
    with pytest.raises(gk.GrammarError, match=r"nearest is <e> ::= sin\(<e>\)"):
        plan(FUNCTIONS, [], keep=["sine(<e>)"])


def test_what_the_ranks_do_not_mention_stays():
    ranks = gk.Ranks({"<e>": {"cos(<e>)": 9}})
    with pytest.warns(gk.Notice, match="only 1 of the 3"):
        pruned = Prune(ranks, count=3)(gk.parse(FUNCTIONS))
    assert "cos(<e>)" not in alternatives(pruned, "<e>")
    assert len(pruned["<e>"].productions) == 6


@pytest.mark.parametrize(
    ("text", "low", "keep", "reason"),
    [
        ("<e> ::= <f>(<e>) | x | y\n<f> ::= sin", "sin", [], "only production of <f>"),
        ("<e> ::= f(<e>) | g(<e>) | x", "x", [], "<e> could not finish"),
        ("<e> ::= f(<a>) | x\n<a> ::= g(<e>) | h(<e>)", "x", [], "<e> could not finish"),
        ("<e> ::= f(<e>) | x | y", "f(<e>)", [], "would be finite"),
        ("<e> ::= f(<e>) | <e> | x", "f(<e>)", [], "would be finite"),
        ('<l> ::= <l><i> | x\n<i> ::= a | ""', "a", [], "would be finite"),
        ("<e> ::= <v> | x | f(<e>)\n<v> ::= a | b", "<v>", ["a"], "<v> ::= a, which is kept"),
    ],
)
def test_skips(text, low, keep, reason):
    [skipped, *_] = plan(text, [low], only="all", keep=keep).skipped
    assert str(skipped.choice.production) == low
    assert reason in skipped.reason


def test_orphans_go_but_unreachable_rules_keep_what_they_use():
    planned = plan(
        "<e> ::= f(<a>, <b>) | g(<e>) | x\n<a> ::= 1 | <a>0\n<b> ::= 2\n<spare> ::= h(<b>) | z",
        ["h(<b>)", "f(<a>, <b>)"],
    )
    assert planned.orphans == ("<a>",)
    assert list(planned.grammar.by_name) == ["<e>", "<b>", "<spare>"]
    assert alternatives(planned.grammar, "<spare>") == ["h(<b>)", "z"]


def test_with_no_candidate_it_shows_what_all_would_offer():
    with pytest.raises(gk.GrammarError, match=r"(?s)no functions.*--only all.*<e> ::= y"):
        plan("<e> ::= <e>+<e> | x | y", ["y"])


def test_a_range_stays_open_until_one_of_its_values_goes():
    ranks = ranked(gk.load("extended", params={"dataset_n_vars": 4}), ["1", "3", "sin(<expr>)"])
    pruned = Prune(ranks)(gk.load("extended"))
    assert "GE_RANGE:dataset_n_vars" in str(pruned)
    assert gk.parse(str(pruned)) == pruned
    pruned = Prune(ranks, 2, "terminals", keep=["x[3]", "x[<idx>]"])(gk.load("extended"))
    assert alternatives(gk.parse(str(pruned)), "<idx>") == ["0", "3"]


def test_pruning_one_range_leaves_another_open():
    text = "<e> ::= x[<i>] | y[<j>]\n<i> ::= GE_RANGE:n\n<j> ::= GE_RANGE:n\n"
    pruned = Prune(gk.Ranks({"<i>": {"1": 0}}, params={"n": 3}), 1, "terminals")(gk.parse(text))
    assert str(pruned) == text.replace("GE_RANGE:n", "0 | 2", 1)
    assert gk.parse(str(pruned)) == pruned


def test_ranked_values_of_a_range_with_no_size_draw_a_warning():
    ranks = gk.Ranks({"<e>": {"y": 1}, "<i>": {"1": 0}})
    with pytest.warns(gk.Notice, match="--param n=N"):
        Prune(ranks, 1, "terminals")(gk.parse("<e> ::= x[<i>] | y\n<i> ::= GE_RANGE:n"))


def test_most_of_a_wide_range():
    grammar = gk.load("extended", params={"dataset_n_vars": 500})
    pruned = Prune(ranked(grammar), 450, "terminals")(grammar)
    assert alternatives(pruned, "<idx>") == [str(value) for value in range(50)]


@pytest.mark.parametrize(
    "options", [{"count": -1}, {"count": 1.5}, {"only": "leaves"}, {"below": float("nan")}]
)
def test_bad_options(options):
    with pytest.raises(gk.SettingsError):
        Prune(gk.Ranks({}), **options)


@pytest.mark.filterwarnings("ignore::grammarkit.errors.Notice")
def test_public_grammars_can_be_pruned_hard(reference):
    for name, grammar in readable_grammars(reference).items():
        count = len(candidates(grammar, "all"))
        pruned = Prune(ranked(grammar), count // 2, "all")(grammar)
        reading = {"dialect": grammar.dialect, "blocks": grammar.blocks, "params": grammar.params}
        assert gk.parse(str(pruned), **reading) == pruned, name
