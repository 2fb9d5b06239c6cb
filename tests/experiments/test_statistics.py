import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from grammarkit.errors import SettingsError
from grammarkit.experiments.statistics import TESTS, holm, summarise
from grammarkit.experiments.verdicts import lack_of_power, verdicts


def runs_of(measure="test_error", data="set", maximise=False, **variants):
    return pd.DataFrame(
        {"data": data, "variant": name, "run": run, measure: value, "maximise": maximise}
        for name, values in variants.items()
        for run, value in enumerate(values)
    )


def last(runs, **options):
    return summarise(runs, **options).iloc[-1]


def test_figures_equal_scipys():
    a, b = np.random.default_rng(0).normal([[5], [4.5]], 1, (2, 30))
    row = last(runs_of(a=a, b=b))
    assert row["median"] == np.median(b)
    assert row["mad"] == stats.median_abs_deviation(b)
    assert row["change"] == pytest.approx(np.median(b) / np.median(a) - 1)
    assert row["a12"] == pytest.approx(np.mean(b[:, None] < a))
    assert row["p_wilcoxon"] == pytest.approx(stats.wilcoxon(a, b).pvalue)
    assert row["p_mann_whitney"] == pytest.approx(stats.mannwhitneyu(a, b).pvalue)
    assert row["p_t"] == pytest.approx(stats.ttest_ind(a, b).pvalue)
    assert row["p_paired_t"] == pytest.approx(stats.ttest_rel(a, b).pvalue)
    assert row["cohen_d"] == pytest.approx(stats.ttest_ind(a, b).statistic * math.sqrt(2 / 30))


def test_holm_on_a_worked_example():
    adjusted = holm([0.01, 0.04, math.nan, 0.03, 0.005])
    np.testing.assert_allclose(adjusted, [0.03, 0.06, math.nan, 0.06, 0.02])


def test_many_comparisons_need_more_evidence():
    a = np.arange(7.0)
    one = runs_of(a=a, b=a - 1 - a / 9)
    many = pd.concat([one, *(runs_of(data=str(n), a=a, b=a) for n in range(5))])
    assert summarise(one)["verdict"][1] == "better"
    assert summarise(many)["verdict"][1] == "same"
    assert summarise(many, corrected=False)["verdict"][1] == "better"


@pytest.mark.parametrize("test", TESTS)
def test_direction_follows_the_goal(test):
    low = np.arange(12.0)
    high = low * 1.1 + 20
    assert last(runs_of(a=low, b=high), test=test)["verdict"] == "worse"
    assert last(runs_of("fitness", maximise=True, a=low, b=high), test=test)["verdict"] == "better"


errors = st.one_of(st.floats(0, 1e300), st.sampled_from([0.0, 1.0, math.inf, math.nan]))


@pytest.mark.filterwarnings("error")
@given(st.lists(st.tuples(errors, errors), min_size=1, max_size=20))
def test_swapping_the_reference_mirrors_the_verdict(pairs):
    runs = runs_of(a=[1.0, *(a for a, _ in pairs)], b=[1.0, *(b for _, b in pairs)])
    forth, back = summarise(runs)["verdict"][1], summarise(runs, reference="b")["verdict"][0]
    assert {forth, back} in ({"better", "worse"}, {"same"}, {""})


def test_an_infinite_error_counts_as_the_worst():
    assert last(runs_of(a=np.arange(10.0), b=[math.inf] * 10))["verdict"] == "worse"


def test_rounding_is_no_difference():
    a = np.arange(1.0, 31)
    assert last(runs_of(a=a, b=a * (1 + 1e-14)))["p"] == 1


def test_failed_runs_break_only_their_own_pair():
    row = last(runs_of(a=[1, 2, math.nan, 4], b=[math.nan, 1, 2, 3]))
    assert (row["runs"], row["pairs"]) == (3, 2)


def test_verdicts_in_words():
    a = np.arange(1.0, 12)
    summary = summarise(runs_of(a=a, b=a / 2, c=a, d=[math.nan] * 11))
    assert verdicts(summary, ["test_error"]) == [
        "set: b beats a in test error (median -50.0%, p = 0.002).",
        "set: too few runs finished to set d against a.",
        "set: no clear difference in test error between a and c.",
    ]


@pytest.mark.parametrize("test", ["wilcoxon", "mann_whitney"])
@pytest.mark.parametrize("count", range(2, 9))
def test_the_caution_comes_exactly_when_a_clean_sweep_would_not_count(test, count):
    a = np.arange(count) + 100.0
    runs = pd.concat(runs_of(data=name, a=a, b=a / 2) for name in "xyz")
    assert (last(runs, test=test)["verdict"] == "same") == bool(lack_of_power(count, 3, test))


def test_an_unknown_reference_is_refused():
    with pytest.raises(SettingsError, match="reference must be one of"):
        summarise(runs_of(a=[1]), reference="z")
