import collections
import gc
import math
import os
import random
import signal
import time

import numpy as np
import pytest

import grammarkit as gk
from grammarkit.evolution import fitness as fitness_module
from grammarkit.evolution import scoring
from grammarkit.evolution.examples import ant, multiplexer, pipeline
from support.evolution import SMALL, SUMS, rugged


def evolve(fitness=rugged, grammar=SUMS, **options):
    return gk.evolve(grammar, fitness, **SMALL | options)


def logged(calls, fitness=rugged):
    return lambda text: calls.append(text) or fitness(text)


def test_the_result_is_the_best_that_was_ever_seen():
    calls = []
    result = evolve(logged(calls), replacement="generational", elites=0)
    assert result.fitness == rugged(result.phenotype) == min(map(rugged, calls))
    found = gk.decode(SUMS, result.genome)
    assert (found.phenotype, found.used_codons) == (result.phenotype, result.effective_length)
    assert [line.generation for line in result.history] == list(range(9))
    assert result.evaluations == result.history[-1].evaluations == len(calls)
    assert result.ranks.match(SUMS).keys() == set(SUMS.choices())


def test_maximising_is_minimising_the_negative():
    low, high = evolve(target=1.01), evolve(lambda t: -rugged(t), maximise=True, target=-1.01)
    assert (high.phenotype, high.fitness, high.worth) == (low.phenotype, -low.fitness, low.worth)
    assert [-line.best for line in high.history] == [line.best for line in low.history]


def test_each_phenotype_is_evaluated_once_even_if_it_has_many_derivations():
    calls = []
    evolve(logged(calls, len), gk.parse("<e> ::= <e><e> | x"))
    assert max(collections.Counter(calls).values()) == 1


def test_a_noisy_fitness_is_asked_each_time():
    assert evolve(grammar=gk.parse("<s> ::= a | b"), noisy=True).evaluations == 9 * 40


def test_memos_that_forget_change_nothing_but_the_count(monkeypatch):
    whole = evolve(generations=30)
    monkeypatch.setattr(scoring, "_MAX_MEMO_SLOTS", 1)
    monkeypatch.setattr(fitness_module, "MAX_REMEMBERED", 20)
    forgetful = evolve(generations=30)
    assert [line[:6] for line in forgetful.history] == [line[:6] for line in whole.history]
    assert forgetful.evaluations > whole.evaluations


@pytest.mark.parametrize("options", [{"batch": True}, {"n_jobs": 2}, {"batch": True, "n_jobs": 2}])
def test_one_seed_gives_one_result_however_the_fitness_is_called(options):
    def batch(texts):
        return np.array([rugged(text) for text in texts])

    shared = {"pruning": "dynamic", "seed": 3}
    result, plain = (
        evolve(batch if "batch" in options else rugged, **shared, **options),
        evolve(**shared),
    )
    assert (result.history, result.genome, result.events) == (
        plain.history,
        plain.genome,
        plain.events,
    )


def test_workers_are_other_processes_and_their_death_is_reported():
    assert evolve(lambda _: os.getpid(), n_jobs=2, generations=0).fitness != os.getpid()
    with pytest.raises(gk.EvolutionError, match="n_jobs=1"):
        evolve(lambda _: os._exit(1), n_jobs=2)


def test_seeds_are_in_the_first_generation():
    calls, seeds = [], ["f(g(x))", "(y+z)"]
    evolve(logged(calls), seeds=seeds, generations=0)
    assert calls[:2] == seeds
    with pytest.raises(gk.Error, match="q"):
        evolve(seeds=["f(q)"])


def test_the_fitness_gets_indented_blocks_and_any_text():
    grammar = gk.parse("<s> ::= if é:{:<b>:}\n<b> ::= π | ππ", blocks=True)
    assert evolve(len, grammar).phenotype == "if é:\n  π"


@pytest.mark.parametrize(
    ("options", "reason", "generations"),
    [
        ({"callback": lambda line: line.generation == 2}, "callback", 2),
        ({"patience": 3}, "patience", 3),
        ({"target": 1}, "target", 0),
    ],
)
def test_early_stops(options, reason, generations):
    result = evolve(lambda _: 1, **options)
    assert (result.stopped, result.history[-1].generation) == (reason, generations)


def test_max_time_stops_in_mid_generation(monkeypatch):
    calls = []
    monkeypatch.setattr(time, "monotonic", lambda: len(calls))
    result = evolve(logged(calls), max_time=50)
    assert (result.stopped, result.evaluations) == ("max_time", 50)
    assert result.fitness == min(map(rugged, calls))


@pytest.mark.parametrize("options", [{}, {"batch": True}, {"n_jobs": 2}])
def test_a_fitness_that_raises_stops_the_run_unless_that_counts_as_invalid(options):
    def fragile(text):
        return len(text) / ("g" not in text)

    fitness = (lambda texts: [*map(fragile, texts)]) if "batch" in options else fragile
    with pytest.raises(gk.EvolutionError, match=r"(?s)phenotype:\n\S*g.*in fragile.*ZeroDivision"):
        evolve(fitness, **options)
    assert "g" not in evolve(fitness, on_error="invalid", maximise=True, **options).phenotype


@pytest.mark.parametrize("answer", [None, "1.5", [1, 2], np.ones(2)])
def test_an_answer_that_is_no_number_is_refused(answer):
    with pytest.raises(gk.EvolutionError, match="must return one number"):
        evolve(lambda _: answer, on_error="invalid")


@pytest.mark.parametrize("answer", [[2], np.array([2.0]), 2 + 0j])
def test_one_number_may_come_wrapped(answer):
    assert evolve(lambda _: answer).fitness == 2


@pytest.mark.parametrize("odd", [math.nan, -math.inf, math.inf, 10**400, 1j, np.complex128(1j)])
def test_what_is_not_finite_is_invalid(odd):
    assert evolve(lambda text: (np.float32(2),) if "x" in text else odd).fitness == 2


@pytest.mark.parametrize("at", [2, 39, 100])
def test_ctrl_c_in_the_fitness_returns_the_best_so_far(at):
    calls = []

    def fitness(text):
        if len(calls) == at:
            raise KeyboardInterrupt
        return logged(calls)(text)

    with pytest.warns(gk.Notice, match="best so far"):
        result = evolve(fitness)
    assert (result.stopped, result.evaluations) == ("interrupt", at)
    assert result.fitness == min(map(rugged, calls))


@pytest.mark.filterwarnings("ignore::grammarkit.errors.Notice")
def test_ctrl_c_at_any_moment_returns_a_sound_result():
    def arm(line):
        if not line.generation:
            signal.setitimer(signal.ITIMER_VIRTUAL, chance.uniform(1e-4, 0.01))

    chance = random.Random(0)
    evolve(pruning="dynamic")
    handler = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    # Python ignores an interrupt that lands in a callback of the collector, and Hypothesis has one.
    gc.disable()
    try:
        for seed in range(150):
            options = {"population_size": 5, "generations": 10**6, "pruning": "dynamic"}
            result = evolve(seed=seed, callback=arm, **options)
            assert (result.stopped, result.fitness) == ("interrupt", rugged(result.phenotype))
    finally:
        gc.enable()
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"callback": 3}, "callback must be a function"),
        ({"populaton_size": 3}, "did you mean population_size"),
        ({"maximize": True}, "did you mean maximise"),
        ({"population_size": 10**9}, "from 1 to 1,000,000"),
        ({"mutation_rate": math.nan}, "mutation_rate"),
        ({"generations": 2.5}, "whole number"),
        ({"crossover": "uniform"}, "one of subtree"),
        ({"wraps": 1}, "never wrap"),
        ({"pruning": "yes"}, "'dynamic'"),
        ({"preset": "ali"}, "ali2021"),
        ({"resume": True}, "checkpoint"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"seed": -1}, "seed"),
    ],
)
def test_wrong_settings_are_refused_before_any_evaluation(options, message):
    with pytest.raises(gk.SettingsError, match=message):
        evolve(pytest.fail, **options)


def test_the_examples_give_known_solutions_no_error():
    assert len(ant.FOOD) == 89
    solutions = {
        "ant": "if food then move else left if food then move else right end right "
        "left right if food then move else left end move end",
        "multiplexer": "if(a2, if(a1, if(a0, d7, d6), if(a0, d5, d4)), "
        "if(a1, if(a0, d3, d2), if(a0, d1, d0)))",
        "pipeline": "xs.odd().sort().reverse().take(3).square().sum()",
    }
    for example, (name, text) in zip((ant, multiplexer, pipeline), solutions.items(), strict=True):
        assert evolve(example.fitness, name, seeds=[text], generations=0).fitness == 0
        assert evolve(example.fitness, name, generations=0).fitness > 0
