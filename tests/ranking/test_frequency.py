import math

import numpy as np
import pytest

import grammarkit as gk
from grammarkit.ranking.frequency import FrequencyRanking
from support.evolution import started

GRAMMAR = gk.parse("<s> ::= <e>\n<e> ::= <e>+<e> | f(<e>) | x")
# x+x, f(x) twice, x, and one that runs out of codons.
GENOMES = [[0, 2, 2], [1, 2], [1, 2], [2], [0, 0]]
ERRORS = {"x+x": 0.5, "f(x)": 2, "x": 4}
CASES = [
    # Equation 1 gives (1/3, 0, 2/3), (0, 1/2, 1/2) and (0, 0, 1).
    (FrequencyRanking("nfr", "all"), [1 / 3, 1, 2 / 3 + 1 + 1]),
    (FrequencyRanking("nfr", "unique"), [1 / 3, 1 / 2, 2 / 3 + 1 / 2 + 1]),
    (FrequencyRanking("nfr", "top", 0.4), [1 / 3, 1 / 2, 2 / 3 + 1 / 2]),
    # Equation 2, with fitness 2, 1/2 and 1/4.
    (FrequencyRanking("fpr", "all", scale="inverse"), [2 / 3, 1 / 2, 4 / 3 + 1 / 2 + 1 / 4]),
    (FrequencyRanking("fpr", "top", 0.2, "inverse"), [2 / 3, 0, 4 / 3]),
    # The quantiles are 0.9, 0.6 for the two that tie, and 0.3.
    (FrequencyRanking("fpr", "all"), [0.3, 0.6, 0.6 + 0.6 + 0.3]),
]


@pytest.mark.parametrize(("ranking", "wanted"), CASES)
def test_a_population_worked_out_on_paper(ranking, wanted):
    engine = started(
        GRAMMAR, ERRORS.get, genomes=GENOMES, population_size=5, distinct=False, ranking=ranking
    )
    engine.rank()
    assert engine.worth == pytest.approx([0, *wanted])
    population = engine.population.having(engine.population.individuals[::-1])
    arrays = population.derivations, population.loss, population.keys
    assert ranking.generation_worth(engine.genetics.flat, *arrays) == pytest.approx([0, *wanted])
    engine.rank()
    assert engine.worth == pytest.approx([0, *(2 * np.array(wanted))])


@pytest.mark.parametrize("codons", ["lazy", "eager"])
def test_each_individuals_shares_add_up_to_one(codons):
    ranking = FrequencyRanking("nfr", "all")
    options = {"population_size": 30, "generations": 4, "distinct": False, "codons": codons}
    result = gk.evolve(GRAMMAR, len, ranking=ranking, **options)
    assert sum(result.worth.values()) == pytest.approx(sum(30 - g.invalid for g in result.history))
    assert (result.ranks.worth["<s>"]["<e>"] > 0) == (codons == "eager")


def test_a_perfect_individual_has_a_finite_fitness():
    loss = np.array([0, 1, math.inf])
    fitness = FrequencyRanking(scale="inverse").fitness(loss, loss)
    assert fitness[1:].tolist() == [1, 0]
    assert 1 < fitness[0] < math.inf


@pytest.mark.parametrize("wrong", [{"scheme": "x"}, {"top_share": 0}, {"top_share": math.nan}])
def test_wrong_options_are_named(wrong):
    with pytest.raises(gk.SettingsError, match=next(iter(wrong))):
        FrequencyRanking(**wrong)
