import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grammarkit import DataError, Error
from grammarkit.regression.model_file import load_model, model_text
from support.models import model_of

SAMPLE = Path(__file__).parents[1] / "formats" / "model-1.json"
NEW = pd.DataFrame({"floor area": [10, None], "town": ["York", "Bath"]})


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "model.json"

    def load(stored):
        path.write_text(json.dumps(stored))
        return load_model(path)

    return load


def test_version_1_opens_whole():
    model = load_model(SAMPLE)
    assert model.predict(NEW).tolist() == [70, 120]
    assert model.choose(1).predict(NEW).tolist() == [150, 150]
    assert json.loads(model_text(model)) == json.loads(SAMPLE.read_text())


def test_an_edited_formula_is_used(load):
    stored = json.loads(SAMPLE.read_text()) | {"formula": "floor_area + 1"}
    assert load(stored).predict(NEW).tolist() == [11, 61]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, '"version": 2, .* upgrade'),
        ({"format": "grammarkit.ranks"}, "not a model"),
        ({"formula": "print(1)"}, "unknown function print"),
    ],
)
def test_refusals(load, change, message):
    with pytest.raises(DataError, match=message):
        load(json.loads(SAMPLE.read_text()) | change)


@settings(max_examples=100)
@pytest.mark.filterwarnings("ignore::grammarkit.Notice")
@given(st.data(), st.sampled_from([None, -1, 9, 1.5, "a b", "", [], [1], {}, True]))
def test_any_damage_gives_a_model_or_an_error(load, data, value):
    place = stored = json.loads(SAMPLE.read_text())
    while True:
        key = data.draw(
            st.sampled_from(list(place if isinstance(place, dict) else range(len(place))))
        )
        if not (
            place[key] and isinstance(place[key], dict | list) and data.draw(st.integers(0, 3))
        ):
            break
        place = place[key]
    place[key] = value
    try:
        assert len(load(stored).predictions(NEW)) == 2
    except Error as error:
        assert str(error)


def test_predict_reads_only_the_columns_in_use():
    model = model_of("x1 + 1", np.array([[1.0, 2], [3, 4]]))
    assert model.predict(np.array([["junk", 5]], dtype=object)).tolist() == [6]


def test_long_tables_are_predicted_whole():
    X = np.random.default_rng(0).normal(size=(40_000, 2))
    model = model_of("x0*x1", X)
    X[-1, 0] = np.nan
    filled = np.nan_to_num(X, nan=model.encoding.features[0].fill)
    np.testing.assert_array_equal(model.predict(X), filled.prod(axis=1))
