import pytest

import grammarkit as gk
from grammarkit.evolution.static import StaticPruning
from grammarkit.passes import Remove
from support.evolution import SUMS, rugged

FOURTEEN = gk.parse("<e> ::= x | <e>+<e> | " + " | ".join(f"f{n}(<e>)" for n in range(14)))


def scripted(levels, policy=None, **options):
    """A run in which every individual of the nth restart has the nth fitness."""
    restarts = [0]

    def fitness(_):
        return levels[min(restarts[0], len(levels) - 1)]

    def watch(line):
        lengths = options.get("lengths", ())
        length = lengths[restarts[0]] if restarts[0] < len(lengths) else 5
        restarts[0] += line.stage is not None and line.generation == length

    given = {name: value for name, value in options.items() if name != "lengths"}
    policy = policy or StaticPruning(recommender="worth")
    return gk.evolve(
        FOURTEEN, fitness, noisy=True, callback=watch, pruning=policy, population_size=10, **given
    )


def story(result):
    return [
        (s.generations, s.productions, s.pruning and (len(s.pruning.productions), s.pruning.kept))
        for s in result.stages
    ]


def test_while_stages_improve_a_tenth_goes_in_each():
    result = scripted([9, 8, 7, 6], preset="ali2021")
    assert story(result) == [
        (5, 16, (2, True)),
        (5, 14, (2, True)),
        (5, 12, (1, True)),
        (5, 11, (1, True)),
    ]
    assert result.grammar == Remove(*[*e.productions for e in result.events])(FOURTEEN)
    assert [line.generation for line in result.history if line.stage is None] == list(range(81))
    assert [event.change for event in result.events] == pytest.approx([1 / 9, 1 / 8, 1 / 7, None])


def test_a_worse_stage_reverts_and_stages_become_ten_generations():
    result = scripted([8, 9, 7], preset="ali2021", lengths=[5, 5, 10])
    assert story(result) == [(5, 16, (2, False)), (5, 14, None), (10, 16, (2, True))]
    assert result.grammar == Remove(*result.events[1].productions)(FOURTEEN)
    assert not set(result.events[0].productions) & set(result.events[1].productions)


def test_a_revert_undoes_the_last_pruning_only_and_unspent_generations_go_to_the_run():
    result = scripted([9, 8, 9], preset="ali2021")
    assert story(result) == [(5, 16, (2, True)), (5, 14, (2, False)), (5, 12, None)]
    assert result.grammar == Remove(*result.events[0].productions)(FOURTEEN)
    assert result.history[-1].generation == 85


def test_the_blind_strategy_never_reverts():
    result = scripted([1, 2, 3, 4], StaticPruning(strategy="blind", recommender="worth"))
    assert [event.kept for event in result.events] == [True] * 4


def test_outside_the_presets_every_pruning_is_checked_and_the_budget_is_used():
    result = scripted([8, 9, 7, 7.5])
    assert story(result) == [
        (5, 16, (2, False)),
        (5, 14, (2, True)),
        (5, 14, (2, False)),
        (5, 12, None),
    ]
    assert result.grammar == Remove(*result.events[1].productions)(FOURTEEN)
    result = scripted([8, 9, 7, 6], generations=150, lengths=[5, 5, 10, 10])
    assert story(result) == [
        (5, 16, (2, False)),
        (5, 14, None),
        (10, 16, (2, True)),
        (10, 14, None),
    ]


@pytest.mark.parametrize(("preset", "kept"), [(None, True), ("ali2021", False)])
def test_outside_the_presets_noise_is_no_reason_to_revert(preset, kept):
    result = scripted([4, 6, 4.5, 6.5], StaticPruning(runs=2, recommender="worth"), preset=preset)
    assert result.stages[0][3:5] == (5, pytest.approx(1))
    assert result.events[0].kept == kept


def test_a_stop_in_mid_stage_leaves_no_unchecked_pruning():
    policy, options = StaticPruning(recommender="worth"), {"population_size": 20}
    result = gk.evolve(SUMS, rugged, pruning=policy, callback=lambda g: g.stage == 1, **options)
    assert [event.kept for event in result.events] == [False]
    assert result.grammar == SUMS


def test_stages_only_and_its_progress():
    steps = []
    policy = StaticPruning(runs=3, strategy="blind", recommender="random")
    options = {"population_size": 20, "stages_only": True, "maximise": True}
    result = gk.evolve(SUMS, rugged, pruning=policy, progress=lambda *s: steps.append(s), **options)
    assert {line.stage for line in result.history} == {0, 1, 2, 3}
    assert steps[-1] == (60, 60)
    assert all(stage.best > 0 for stage in result.stages)


def test_stages_shrink_to_fit_a_small_budget():
    options = {"pruning": "static", "recommender": "worth", "population_size": 20}
    result = gk.evolve(SUMS, rugged, generations=25, **options)
    assert [stage.generations for stage in result.stages] == [2, 2]
    assert result.history[-1].generation == 21
    with pytest.warns(gk.Notice, match="20% of 9 generations is too few"):
        assert gk.evolve(SUMS, rugged, generations=9, **options).grammar == SUMS
