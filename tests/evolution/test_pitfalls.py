"""Faults that users have reported against other GE tools, as far as they concern a run."""

import itertools
import math
import threading

import pytest

import grammarkit as gk
from support.corpus import readable_grammars
from support.evolution import SMALL, SUMS, depth_of, phenotypes, rugged, started

THREE_BITS = gk.parse("<s> ::= <b><b><b>\n<b> ::= n | y")
LINEAR = {"initialisation": "random", "crossover": "one-point", "mutation": "codon"}


def test_a_rule_that_never_ends_is_refused_before_the_run(tmp_path):
    (tmp_path / "g.bnf").write_text("<s> ::= a | <loop>\n<loop> ::= (<loop>)")
    with pytest.raises(gk.GrammarError, match="<loop>"):
        gk.evolve(tmp_path / "g.bnf", len)


@pytest.mark.parametrize(("rules", "method"), [(60, "sensible"), (1500, "pi-grow")])
def test_a_long_chain_of_rules(rules, method):
    chain = [f"<r{n}> ::= <r{n + 1}>a | <r{n + 1}>b" for n in range(rules)]
    grammar = gk.parse("\n".join([*chain, f"<r{rules}> ::= z"]))
    result = gk.evolve(grammar, lambda text: text.count("a"), initialisation=method, **SMALL)
    assert len(result.phenotype) == rules + 1
    assert result.fitness < result.history[0].best


@pytest.mark.parametrize("method", ["full", "grow", "pi-grow"])
def test_a_bushy_grammar_stays_within_the_limit_at_any_depth(method):
    grammar = gk.parse("<t> ::= [<t><t><t>] | [<t><t><t><t>] | p")
    population = started(grammar, initialisation=method, init_depth=5000, ramp=False).population
    assert None not in phenotypes(population)
    assert population.individuals["length"].max() <= 2000


def test_zero_is_a_codon_a_seed_a_rate_and_a_target():
    assert phenotypes(started(THREE_BITS, genomes=[[0, 1, 0]], population_size=1).population) == [
        "nyn"
    ]
    still = gk.evolve(SUMS, rugged, seed=0, crossover_rate=0, mutation_rate=0, **SMALL)
    assert still.evaluations == still.history[0].evaluations
    assert gk.evolve(THREE_BITS, lambda text: text.count("n"), target=0).stopped == "target"


def test_full_reaches_a_depth_that_is_also_the_limit():
    grammar = gk.parse("<l> ::= <l>,<i> | <i>\n<i> ::= u | v")
    population = started(
        grammar, initialisation="full", init_depth=6, max_depth=6, ramp=False
    ).population
    assert {depth_of(population, index) for index in range(len(population))} == {6}


def test_a_rule_that_derives_itself():
    grammar = gk.parse("<e> ::= <e> | <e>+<e> | x")
    assert gk.evolve(grammar, len, **SMALL).phenotype == "x"
    assert gk.evolve(grammar, len, wraps=100, **LINEAR, **SMALL).phenotype == "x"


def test_full_initialisation_of_a_finite_grammar():
    grammar = gk.parse("<s> ::= <d><d>\n<d> ::= 4 | 5")
    assert gk.evolve(grammar, int, initialisation="full", init_depth=9, **SMALL).phenotype == "44"
    with pytest.raises(gk.SettingsError, match="at least 2"):
        gk.evolve(grammar, int, initialisation="full", init_depth=1)


def test_duplicates_are_counted_and_a_small_language_is_no_trouble():
    grammar = gk.parse("<e> ::= x | (<e>*<e>)")
    options = {"initialisation": "grow", "population_size": 200, "generations": 0}
    result = gk.evolve(grammar, len, distinct=False, **options)
    assert result.history[0].distinct == len(set(phenotypes(result.population))) < 100
    assert gk.evolve(THREE_BITS, rugged, population_size=200, generations=5).evaluations == 8
    assert gk.evolve(gk.parse("<s> ::= only"), len, **SMALL).evaluations == 1


def test_a_population_of_invalids_names_the_cause():
    lines = []
    with pytest.raises(gk.EvolutionError, match=r"ran out of codons.*genome_length \(now 2\)"):
        gk.evolve(
            THREE_BITS,
            len,
            genome_length=2,
            crossover_rate=0,
            callback=lines.append,
            **LINEAR,
            **SMALL,
        )
    assert [(line.invalid, math.isnan(line.mean)) for line in lines] == [(40, True)] * 9
    with pytest.raises(gk.EvolutionError, match="NaN, infinite or refused for all 8 "):
        gk.evolve(THREE_BITS, lambda _: math.nan, **SMALL)
    with pytest.raises(gk.EvolutionError, match="let it raise"):
        gk.evolve(THREE_BITS, float, on_error="invalid", **SMALL)


@pytest.mark.parametrize("crossover", ["subtree", "effective", "one-point"])
def test_invalid_parents_are_bred_without_retries_and_can_recover(crossover):
    options = LINEAR | {"crossover": crossover, "genome_length": 1, "population_size": 2}
    assert len(gk.evolve(THREE_BITS, len, generations=300, **options).phenotype) == 3


def test_a_very_deep_phenotype_maps_or_is_past_the_stated_limit():
    grammar, genome = gk.parse("<e> ::= sin(<e>) | x"), [0] * 2000 + [1]
    engine = started(grammar, lambda text: -len(text), genomes=[genome], max_codons=5000, steps=2)
    assert engine.population.phenotype(0).startswith("sin(" * 2000)
    with pytest.raises(gk.SettingsError, match="2001 codons; raise max_codons"):
        gk.evolve(grammar, len, seeds=["sin(" * 2000 + "x" + ")" * 2000])


def test_a_fitness_that_rewards_bloat_meets_the_limit():
    result = gk.evolve(SUMS, len, maximise=True, population_size=30, generations=150)
    assert 1900 < result.effective_length <= 2000
    assert len(result.population.cells) < 20 * 30 * 4000


def test_interleaved_runs_equal_each_alone_and_leave_no_trace(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    alone = [gk.evolve(SUMS, rugged, seed=seed, **SMALL).history for seed in (1, 2)]
    turn, together = threading.Barrier(2, timeout=60), {}

    def wait(_):
        turn.wait()

    def work(seed):
        together[seed] = gk.evolve(SUMS, rugged, seed=seed, callback=wait, **SMALL).history

    threads = [threading.Thread(target=work, args=[seed]) for seed in (1, 2)]
    for action, thread in itertools.product(("start", "join"), threads):
        getattr(thread, action)()
    assert [together[1], together[2]] == alone
    assert alone[0] != alone[1]
    assert not [*tmp_path.iterdir(), *capfd.readouterr().out]


@pytest.mark.parametrize("method", ["sensible", "random"])
def test_codons_widen_to_reach_every_production(method):
    grammar = gk.parse("<s> ::= GE_RANGE:300")
    options = {"preset": "ali2023", "pruning": None, "initialisation": method}
    assert gk.evolve(grammar, int, maximise=True, **options).phenotype == "299"


@pytest.mark.filterwarnings("ignore::grammarkit.errors.Notice")
def test_other_peoples_grammars_evolve_and_prune(reference):
    policy = gk.DynamicPruning(recommender="random", only="all", after=1, interval=1, stages=2)
    for grammar in readable_grammars(reference).values():
        result = gk.evolve(grammar, rugged, pruning=policy, population_size=20, generations=3)
        assert gk.decode(result.grammar, result.genome).phenotype == result.phenotype
