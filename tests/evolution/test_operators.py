import collections
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import grammarkit as gk
from grammarkit.evolution.settings import OPTIONS
from grammarkit.evolution.variation import breed
from support.evolution import (
    assert_genomes_give_the_derivations,
    depth_of,
    genomes,
    phenotypes,
    rugged,
    started,
)
from support.grammars import grammars

SETTINGS = st.fixed_dictionaries(
    {name: st.sampled_from(values) for name, values in OPTIONS.items()}
    | {"distinct": st.booleans(), "max_codons": st.sampled_from([8, 60])}
    | {"max_depth": st.sampled_from([None, 7]), "wraps": st.integers(0, 2)}
).map(lambda s: s | {"wraps": 0} if "subtree" in (s["crossover"], s["mutation"]) else s)
PAIR = gk.parse("<s> ::= <d><d><d>\n<d> ::= GE_RANGE:256")
AS_IS = {"distinct": False, "crossover": "effective", "mutation": "bit", "codon_bits": 8}


def children(parents, count=4000, **changes):
    """Of parents that are sorted as given, under a grammar that uses three codons."""
    order = ["".join(map(str, genome[:3])) for genome in parents].index
    engine = started(PAIR, order, genomes=parents, population_size=len(parents), **AS_IS | changes)
    return genomes(breed(engine.population, count, engine.chance))


@given(grammars(), SETTINGS, st.integers(0, 99))
def test_every_individual_is_what_its_genome_says(grammar, changes, seed):
    engine = started(grammar, steps=4, seed=seed, population_size=12, **changes)
    population = engine.population
    assert_genomes_give_the_derivations(population)
    losses = [math.inf if text is None else rugged(text) for text in phenotypes(population)]
    assert population.loss.tolist() == losses == sorted(losses)
    assert population.individuals["length"].max() <= changes["max_codons"]
    assert max(depth_of(population, i) for i in range(len(population))) <= (
        changes["max_depth"] or 999
    )


@pytest.mark.parametrize("size", [1, 2, 7])
def test_a_tournament_takes_the_best_of_its_entrants(size):
    parents = [[n, n, n] for n in range(4)]
    bred = children(parents, tournament_size=size, crossover_rate=0, mutation_rate=0)
    shares = np.bincount([genome[0] for genome in bred], minlength=4) / len(bred)
    assert shares == pytest.approx(-np.diff(np.linspace(1, 0, 5) ** size), abs=0.03)


@pytest.mark.parametrize(("kind", "last_cut"), [("effective", 3), ("one-point", 6)])
def test_each_parent_is_cut_anywhere_from_0_to_its_length(kind, last_cut):
    parent = list(range(6))
    bred = children([parent], crossover=kind, crossover_rate=1, mutation_rate=0)
    cuts = range(last_cut + 1)
    assert set(map(tuple, bred)) == {(*parent[:a], *parent[b:]) for a in cuts for b in cuts}
    assert all(
        sorted(a + b) == sorted(2 * parent) for a, b in zip(bred[::2], bred[1::2], strict=True)
    )


@pytest.mark.parametrize(("kind", "changed"), [("bit", 1 - 0.99**8), ("codon", 0.01)])
def test_point_mutation_has_its_rate_over_the_tail_too(kind, changed):
    bred = np.array(children([[0] * 50], mutation=kind, crossover_rate=0))
    assert (bred[:, :3] > 0).mean() == pytest.approx(changed, rel=0.25)
    assert (bred[:, 3:] > 0).mean() == pytest.approx(changed, rel=0.06)
    assert 128 <= bred.max() < 256


@pytest.mark.parametrize("rates", [(1, 0), (0, 1)])
def test_subtree_operators_make_only_valid_children_and_mostly_new_ones(rates):
    engine = started(crossover_rate=rates[0], mutation_rate=rates[1])
    bred = phenotypes(breed(engine.population, 300, engine.chance))
    assert None not in bred
    assert len(set(bred) - set(phenotypes(engine.population))) > 100


def test_steady_state_keeps_the_best_of_parents_and_children():
    engine = started(preset="ali2023")
    for _ in range(5):
        before, engine.objective.seen = engine.population.loss.tolist(), []
        engine.step()
        known = sorted(before + [rugged(text) for text in engine.objective.seen])
        assert len(engine.population) == 40
        assert all(a <= b for a, b in zip(engine.population.loss, known, strict=False))


@pytest.mark.parametrize(("elites", "ever_worse"), [(0, True), (1, False)])
def test_only_elites_outlive_their_generation(elites, ever_worse):
    engine = started(replacement="generational", elites=elites, mutation_rate=1, tournament_size=1)
    bests = []
    for _ in range(20):
        engine.step()
        bests.append(engine.population.loss[0])
    assert (np.diff(bests) > 0).any() == ever_worse


@pytest.mark.parametrize("method", ["full", "pi-grow"])
def test_the_depth_is_reached_and_never_passed(method):
    population = started(initialisation=method, init_depth=6, ramp=False).population
    assert {depth_of(population, index) for index in range(len(population))} == {6}


def test_sensible_initialisation_is_ramped_and_has_tails():
    population = started(init_depth=7, population_size=400, distinct=False).population
    assert {depth_of(population, index) for index in range(400)} == set(range(2, 8))
    used, length = population.individuals["used"], population.individuals["length"]
    assert (length == used + used // 2).all()


def test_the_presets_begin_as_libge_does():
    grammar = gk.parse("<e> ::= f(<e>) | x")
    population = started(grammar, preset="ali2023", population_size=2000).population
    depths = collections.Counter(depth_of(population, index) for index in range(2000))
    # Half are full; the others stop at each level with an even chance.
    assert [depths[n] for n in (1, 2, 10)] == pytest.approx([500, 250, 1002], abs=50)
    assert (population.individuals["length"] == population.individuals["used"]).all()
    assert 250 < max(map(max, genomes(population))) < 256
