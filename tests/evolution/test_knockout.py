import pytest

import grammarkit as gk
from grammarkit.evolution.examples import multiplexer, pipeline
from grammarkit.evolution.rank import rank_by_fitness
from grammarkit.passes import Prune
from support.evolution import SUMS, rugged

SMALL = {"population_size": 60, "generations": 12}


def needs_f_and_g_or_h(text):
    return 1 + ("f" not in text) + ("g" not in text and "h" not in text)


def functions_of(grammar):
    return {str(p)[0] for p in grammar["<e>"].productions if str(p)[0].isalpha()}


@pytest.mark.parametrize("sign", [1, -1])
def test_any_fitness_gives_evidence_and_substitutes_do_not_both_go(sign):
    def fitness(text):
        return sign * needs_f_and_g_or_h(text)

    ranks = rank_by_fitness(SUMS, fitness, runs=4, maximise=sign < 0, **SMALL)
    assert (ranks.scheme, len(ranks.runs["<e>"]["f(<e>)"])) == ("evidence", 4)
    assert functions_of(Prune(ranks)(SUMS)) in ({"f", "g", "h"}, {"f", "g"}, {"f", "h"})


def test_knock_outs_come_after_the_run_and_are_counted():
    seen = []

    def fitness(text):
        seen.append(text)
        return rugged(text)

    plain = gk.evolve(SUMS, rugged, **SMALL)
    result = gk.evolve(SUMS, fitness, knock_outs=True, **SMALL)
    assert (result.phenotype, result.history) == (plain.phenotype, plain.history)
    assert plain.evaluations < result.evaluations == len(seen) == len(set(seen))
    assert (plain.ranks.scheme, result.ranks.scheme) == ("fpr", "evidence")


@pytest.mark.parametrize("pruning", ["dynamic", "static"])
def test_by_default_a_run_prunes_only_what_its_best_can_spare(pruning):
    options = {"population_size": 60, "generations": 100}
    result = gk.evolve(SUMS, needs_f_and_g_or_h, pruning=pruning, **options)
    left = functions_of(result.grammar)
    assert "f" in left
    assert left & {"g", "h"}
    assert len(left) < 5


def test_a_flat_fitness_shows_nothing_and_prunes_nothing():
    assert gk.evolve(SUMS, lambda _: 1, pruning="dynamic", **SMALL).grammar == SUMS
    with pytest.warns(gk.Notice, match="better than chance"):
        assert Prune(rank_by_fitness(SUMS, lambda _: 1, runs=3, **SMALL))(SUMS) == SUMS


def test_stages_go_on_beyond_four_only_while_the_best_improves():
    result = gk.evolve("multiplexer", multiplexer.fitness, pruning="dynamic", generations=60)
    late = [event.generation for event in result.events if event.generation > 20]
    assert late
    assert all(result.history[g].best < result.history[g - 5].best for g in late)
    assert not {"flip", "drop", "leak"} & {str(p)[:4] for p in result.grammar["<b>"].productions}
    four = gk.evolve(
        "multiplexer", multiplexer.fitness, pruning=gk.DynamicPruning(stages=4), generations=40
    )
    assert max(event.generation for event in four.events) <= 20


def test_program_synthesis_is_still_solved():
    assert gk.evolve("pipeline", pipeline.fitness, pruning="dynamic", target=0).fitness == 0


def test_a_time_limit_is_refused():
    with pytest.raises(gk.SettingsError, match="knock-outs"):
        rank_by_fitness(SUMS, len, max_time=1)
