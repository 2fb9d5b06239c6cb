import numpy as np
import pytest

import grammarkit as gk
from grammarkit.evolution.dynamic import DynamicPruning
from grammarkit.evolution.recommenders import Situation
from grammarkit.evolution.run import run
from grammarkit.evolution.settings import make_settings
from grammarkit.passes import Remove
from support.evolution import SUMS, Recorder, genomes, phenotypes, rugged, started


def naming(text):
    return lambda situation: [c for c in situation.candidates if text in str(c)]


def prune(engine, **options):
    policy = DynamicPruning(**options)
    policy.prune(engine, policy.candidates(SUMS))
    return engine.events[-1]


def needs_f(text):
    return 1 + abs(text.count("f") - 3) + len(text) / 1000


def test_the_papers_schedule():
    result = gk.evolve(SUMS, needs_f, preset="ali2023", population_size=60)
    assert [event.generation for event in result.events] == [5, 10, 15, 20]
    assert len({event.productions for event in result.events}) == 4
    assert len(result.history) == 26
    kept = [choice for event in result.events if event.kept for choice in event.productions]
    assert kept
    assert result.grammar == Remove(*kept)(SUMS)


def test_any_other_schedule():
    policy = DynamicPruning(recommender="random", after=0, interval=3, stages=2, per_stage=2)
    result = gk.evolve(SUMS, rugged, pruning=policy, population_size=30, generations=9)
    assert [(e.generation, len(e.productions)) for e in result.events] == [(0, 2), (3, 2)]


def test_the_function_of_lowest_mean_worth_goes_and_the_event_tells_all():
    engine = started(preset="ali2023")
    for _ in range(3):
        engine.step()
        engine.rank()
    functions = {
        c: w for c, w in engine.worth_by_choice(engine.worth).items() if str(c)[9:] == "(<e>)"
    }
    before, engine.objective.seen = engine.population, []
    event = prune(engine, recommender="worth", acceptable_drop=1)
    (gone,) = event.productions
    assert functions[gone] == min(functions.values()) == pytest.approx(4 * event.worth[0])
    spared = [text for text in phenotypes(before) if str(gone.production)[0] not in text]
    assert 0 < event.hit == len(before) - len(spared)
    assert set(spared) <= set(phenotypes(engine.population))
    assert len(engine.objective.seen) <= event.hit
    assert not set(engine.objective.seen) & set(spared)
    means = [np.mean(1 / population.loss) for population in (before, engine.population)]
    assert event.change == pytest.approx(means[1] / means[0] - 1)
    assert event.kept
    assert event.seconds > 0


@pytest.mark.parametrize("preset", [None, "ali2023"])
def test_a_revert_restores_grammar_and_population_exactly(preset):
    engine = started(fitness=needs_f, steps=6, preset=preset)

    def state():
        population = engine.population
        return population.individuals.tobytes(), genomes(population), phenotypes(population)

    before = state()
    event = prune(engine, recommender=naming("f("))
    assert (event.kept, event.change < -0.1, event.hit) == (False, True, len(engine.population))
    assert engine.grammar is SUMS
    assert state() == before


def test_the_threshold_decides():
    change = prune(started(steps=3, preset="ali2023"), recommender=naming("g(")).change
    for margin in (-1e-6, 1e-6):
        engine = started(steps=3, preset="ali2023")
        event = prune(engine, recommender=naming("g("), acceptable_drop=margin - change)
        assert event.kept == (margin > 0) == (engine.grammar != SUMS)


def test_outside_the_presets_the_best_is_never_given_up():
    engine = started(fitness=needs_f, steps=6)
    event = prune(engine, recommender=naming("f("), acceptable_drop=1)
    assert (event.kept, event.reason) == (False, "the best individual needs it")


@pytest.mark.parametrize("seed", range(4))
def test_the_result_belongs_to_the_pruned_grammar(seed):
    policy = DynamicPruning(recommender="random", after=1, interval=2, acceptable_drop=1)
    result = gk.evolve(SUMS, rugged, pruning=policy, seed=seed, population_size=30, generations=7)
    assert gk.decode(result.grammar, result.genome).phenotype == result.phenotype
    assert list(result.worth) == list(SUMS.choices())


def test_keep_and_only_limit_the_candidates():
    offered = []
    policy = DynamicPruning(
        recommender=lambda s: offered.extend(s.candidates) or [],
        only="terminals",
        keep="y",
        stages=1,
    )
    result = gk.evolve(SUMS, rugged, pruning=policy, population_size=20, generations=5)
    assert [str(choice.production) for choice in offered] == ["x", "z"]
    assert (result.events, result.grammar) == ((), SUMS)


def test_with_nothing_to_prune_it_says_so_before_the_run():
    with pytest.raises(gk.GrammarError, match="--only all"):
        gk.evolve(gk.parse("<s> ::= a | b"), pytest.fail, pruning="dynamic", only="functions")


def test_in_a_grammar_with_no_functions_anything_may_go():
    grammar = gk.parse("<s> ::= <c><c><c><c><c><c>\n<c> ::= a | b | c")
    options = {"pruning": "dynamic", "recommender": "worth", "generations": 5}
    result = gk.evolve(grammar, lambda text: text.count("b"), population_size=30, **options)
    assert result.grammar == Remove("b")(grammar)


def test_what_is_kept_does_not_go_with_the_production_above_it():
    grammar = gk.parse("<e> ::= f(<e>) | <v> | 1\n<v> ::= x | y")
    options = {"pruning": "dynamic", "only": "all", "recommender": naming("::= <v>")}
    for keep, events in (((), 1), ("y", 0)):
        assert len(gk.evolve(grammar, len, keep=keep, generations=5, **options).events) == events


def test_a_knock_out_leaves_the_population_alone():
    engine = started(fitness=needs_f, steps=6)
    before, f = engine.population, next(c for c in SUMS.choices() if "f(" in str(c))
    assert (Situation((f,), {}, engine).knock_out(f) > 4).all()
    assert engine.population is before
    assert before.loss[0] < 2


def test_survivors_keep_their_scores_when_the_regime_changes():
    class Scaled(Recorder):
        def regime(self, generation):
            return int(generation <= 3)

        def score(self, sentences, regime, cutoff):
            return super().score(sentences, regime, cutoff) + 100 * (1 - regime)

    result = run(
        SUMS, Scaled(), make_settings("ali2023", population_size=30, generations=6), seed=0
    )
    assert result.regime == 1
    assert result.history[6][1:4] == result.history[3][1:4]
