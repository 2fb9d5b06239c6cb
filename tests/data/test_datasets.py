import numpy as np
import pytest
from sklearn.datasets import load_diabetes

from grammarkit import DataError, Error, Notice
from grammarkit.data.datasets import load_dataset, with_test_rows
from grammarkit.data.synthetic import PROBLEMS

TABLE = "id,Floor Area,sold,price\n1,50,yes,100\n2,70,no,150\n3,90,yes,170\n"


@pytest.fixture
def table(tmp_path):
    (tmp_path / "t.csv").write_text(TABLE)
    return tmp_path / "t.csv"


def test_diabetes_is_in_its_original_units():
    data, (X, y) = load_dataset("diabetes"), load_diabetes(return_X_y=True, scaled=False)
    assert (data.X.to_numpy() == X).all() and (data.y == y).all()


def test_synthetic_problems_have_their_published_point_counts():
    sets = [load_dataset(name) for name in PROBLEMS]
    training = [20, 20, 20, 20, 676, 50, 100, 100, 600, 1024, 300, 30, 300, 50]
    test = [120, 2025, 221, 5083, 5000, 2700, 93636, 1000, 1156]
    assert [len(data.y) for data in sets] == training
    assert [len(data.y_test) for data in sets if data.y_test is not None] == test
    assert load_dataset("Keijzer-6").y[:3] == pytest.approx([1, 3 / 2, 11 / 6])
    assert not np.array_equal(load_dataset("koza-1", seed=1).y, sets[0].y)


@pytest.mark.parametrize("target", ["Floor Area", "floor_area", "1", 1, "-3"])
def test_target_by_name_or_position(table, target):
    data = load_dataset(table, target=target)
    assert (data.target, data.y.tolist()) == ("Floor Area", [50, 70, 90])


def test_a_dropped_column_keeps_its_place_but_not_its_values(table):
    data = load_dataset(table, drop=["id"])
    assert list(data.X.columns) == ["id", "Floor Area", "sold"]
    assert data.X["id"].isna().all()
    assert load_dataset(table, drop=["id, sold"]).X.count().tolist() == [0, 3, 0]


def test_a_target_of_two_words(table):
    data = load_dataset(table, target="sold")
    assert (data.classes, data.y.tolist()) == (("no", "yes"), [1, 0, 1])
    table.write_text(TABLE + "4,1,NO,1\n5,1,Yes,1\n")
    assert load_dataset(table, target="sold").y.tolist() == [1, 0, 1, 0, 1]


def test_rows_without_a_target_are_named(table):
    table.write_text(TABLE.replace("150", "?"))
    with pytest.warns(Notice, match=r"\(no price\): row 3"):
        assert load_dataset(table).y.tolist() == [100, 170]


def test_test_rows_are_matched_by_name(table, tmp_path):
    (tmp_path / "test.csv").write_text("price,sold,floor area\n9,no,8\n")
    data = with_test_rows(load_dataset(table, drop=["id"]), tmp_path / "test.csv")
    assert (data.X_test["Floor Area"].tolist(), data.y_test.tolist()) == ([8], [9])


def test_faults(table):
    with pytest.raises(DataError, match="did you mean 'price'"):
        load_dataset(table, target="prize")
    with pytest.raises(DataError, match="cannot be dropped"):
        load_dataset(table, target="price", drop=["price"])
    with pytest.raises(Error, match="built-in name: diabetes"):
        load_dataset("diabetis")
