import json
import keyword
import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grammarkit import DataError, Notice
from grammarkit.data.encoding import Encoding

TABLE = pd.DataFrame(
    {
        "town": ["York", "Bath", "Leeds", "YORK", None, "Bath"],
        "day": ["2024-01-02", "3 Feb 2024", "04/03/2024", "2024-01-05", "2024-01-06", None],
        "floor area": [1, 2, np.nan, 4, 100, 3],
        "note": list("abcdef"),
        "one": 1,
        "garden": ["no", "yes"] * 3,
    }
)


def test_each_column_keeps_its_position():
    encoding = Encoding.fit(TABLE)
    names = "town_Bath day floor_area note one garden_yes town_Leeds town_York"
    assert encoding.names == tuple(names.split())
    assert encoding.usable == (True, False, True, False, False, True, True, True)
    assert encoding.positions == 6
    encoded = encoding.transform(TABLE)
    assert encoded.flags.c_contiguous
    assert encoded[2].tolist() == [1, 2, 3, 4, 100, 3]
    assert encoded[7].tolist() == [1, 0, 0, 1, 0, 0]


def test_new_rows_follow_what_was_learned():
    new = TABLE.iloc[:2].assign(town=["Hull", " leeds"], **{"floor area": [None, "7"]})
    with pytest.warns(Notice, match="town: not in the training rows.*'Hull'"):
        encoded = Encoding.fit(TABLE).transform(new)
    assert encoded[[0, 6, 7, 2]].tolist() == [[0, 0], [0, 1], [0, 0], [3, 7]]


def test_declared_codes_match_with_or_without_gaps():
    encoding = Encoding.fit(pd.DataFrame({"zone": pd.Categorical([1, 2, 3])}))
    assert encoding.names == ("zone_1", "zone_2", "zone_3")
    assert encoding.transform(pd.DataFrame({"zone": [2.0, np.nan]}))[:, 0].tolist() == [0, 1, 0]


def test_categories_match_where_new_rows_were_read_as_numbers():
    encoding = Encoding.fit(pd.DataFrame({"drive": ["01", "4wd", "fwd", "rwd"] * 3}))
    encoded = encoding.transform(pd.DataFrame({"drive": [1, 4]}))
    assert encoded.T.tolist() == [[1, 0, 0, 0], [0, 1, 0, 0]]


def test_numbers_in_mixed_units_are_not_free_text():
    with pytest.raises(DataError, match="row 2 has '3 km'"):
        Encoding.fit(pd.DataFrame({"a": ["1 m", "2 m", "3 km", "4 km", "5 mi", "6 mi"]}))


def test_what_is_left_out_is_said():
    with pytest.warns(Notice) as notes:
        Encoding.fit(TABLE).warn_of_left_out()
    assert [str(note.message).partition(" ")[2] for note in notes] == [
        "out (dates): day",
        "out (free text): note",
        "out (constant): one",
    ]


@pytest.mark.parametrize("cell", ["1o", "inf"])
def test_a_slip_among_numbers_is_an_error_not_a_category(cell):
    with pytest.raises(DataError, match=f"a holds numbers, but row 2 has '{cell}'"):
        Encoding.fit(pd.DataFrame({"a": ["1", "2", cell, "1", "3", "2"]}))


def test_json_round_trip():
    encoding = Encoding.fit(TABLE)
    assert Encoding.from_json(json.loads(json.dumps(encoding.to_json()))) == encoding


@given(st.lists(st.text(max_size=4) | st.sampled_from(["sin", "sin_", "if", "a b", "a_b", "x1"])))
def test_names_are_distinct_identifiers(headers):
    names = Encoding.fit(
        pd.DataFrame(np.eye(2, len(headers)), columns=headers), reserved={"sin"}
    ).names
    assert len(set(names)) == len(headers)
    for name in names:
        assert name.isidentifier() and not keyword.iskeyword(name) and name != "sin"
        assert unicodedata.normalize("NFKC", name) == name
    if "a_b" in headers:
        assert names[headers.index("a_b")] == "a_b"
