import itertools
import json
import shutil
from pathlib import Path

import pytest

import grammarkit as gk
from grammarkit.evolution.checkpoint import Checkpoint
from support.evolution import SUMS, rugged

pytestmark = pytest.mark.filterwarnings("ignore::grammarkit.errors.Notice")


@pytest.fixture
def evolve(tmp_path):
    def evolve(fitness=rugged, **options):
        shared = {"population_size": 20, "generations": 50, "checkpoint": tmp_path / "run.json"}
        return gk.evolve(SUMS, fitness, **shared | options)

    return evolve


def failing(error, after, fitness=rugged):
    calls = itertools.count()

    def fragile(text):
        if next(calls) == after:
            raise error
        return fitness(text)

    return fragile


def told(result):
    return result.genome, result.history, result.events, result.worth, result.grammar


@pytest.mark.parametrize("pruning", [None, "dynamic", "static"])
def test_a_resumed_run_equals_an_uninterrupted_one_and_repeats_no_work(evolve, pruning):
    whole, calls = evolve(pruning=pruning, checkpoint=None), []
    assert evolve(failing(KeyboardInterrupt, 47), pruning=pruning).stopped == "interrupt"
    with pytest.raises(gk.EvolutionError):
        evolve(failing(OSError, 101), pruning=pruning, resume=True)
    resumed = evolve(lambda t: calls.append(t) or rugged(t), pruning=pruning, resume=True)
    assert told(resumed) == told(whole)
    # Each resumption asks once about the saved best, to see that the fitness is the same.
    assert len(calls) - 1 == whole.evaluations - 47 - 100


def test_a_noisy_run_resumes_too(evolve):
    def drifting():
        count = itertools.count()
        return lambda text: rugged(text) + next(count) % 7

    whole, fitness = evolve(drifting(), noisy=True, checkpoint=None), drifting()
    evolve(failing(KeyboardInterrupt, 333, fitness), noisy=True)
    assert told(evolve(fitness, noisy=True, resume=True)) == told(whole)


def test_a_finished_run_can_be_given_more_generations(evolve):
    evolve(generations=10, maximise=True, resume=True)
    assert told(evolve(maximise=True, resume=True)) == told(evolve(maximise=True, checkpoint=None))


def test_a_checkpoint_is_never_overwritten_or_used_for_another_fitness(evolve, tmp_path):
    evolve(generations=2)
    saved = (tmp_path / "run.json").read_bytes()
    with pytest.raises(gk.SettingsError, match="--resume"):
        evolve()
    with pytest.raises(gk.DataError, match="fitness has changed"):
        evolve(len, resume=True)
    with pytest.raises(gk.DataError, match="declared not noisy"):
        evolve(noisy=True, resume=True)
    assert (tmp_path / "run.json").read_bytes() == saved


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:-40], "not a whole checkpoint"),
        (lambda text: "", "not a whole checkpoint"),
        (lambda text: "[1]", "not a grammarkit checkpoint"),
        (lambda text: json.dumps(json.loads(text) | {"version": 2}), "version 2"),
        (lambda text: json.dumps(json.loads(text) | {"scores": "AAAA"}), "not a whole checkpoint"),
    ],
)
def test_a_spoilt_file_is_named_and_left_alone(evolve, tmp_path, spoil, message):
    evolve(generations=1)
    path = tmp_path / "run.json"
    path.write_text(text := spoil(path.read_text()))
    with pytest.raises(gk.DataError, match=f"run.json.*{message}"):
        evolve(resume=True)
    assert path.read_text() == text


def test_the_version_1_sample_opens(tmp_path):
    path = shutil.copy(Path(__file__).parents[1] / "formats/checkpoint-1.json", tmp_path)
    checkpoint = Checkpoint(path, resume=True, noisy=False)
    assert [checkpoint.take(text) for text in ("a", "bb", "c")] == [1, 2, None]
    assert checkpoint.best == ("a", 1)
