import pickle
from pathlib import Path

import pytest
from hypothesis import given

import grammarkit as gk
from support.grammars import grammars

SAMPLE = Path(__file__).parents[1] / "formats" / "ranks-1.json"
GRAMMAR = "<e> ::= <u> | <e> + <e> | x\n<u> ::= sin(<e>) | pow(<e>, 2)"


def test_version_1_opens_whole():
    ranks = gk.Ranks.load(SAMPLE)
    assert (ranks.scheme, ranks.params) == ("fpr", {"dataset_n_vars": 2})
    assert ranks.worth["<expr>"] == {"sin(<expr>)": 0.25, "exp(<expr>)": 0}
    assert ranks.runs["<idx>"]["0"] == (1, 3)
    assert ranks.method["columns"] == ["width", "height"]
    assert ranks.to_json() == SAMPLE.read_text()
    assert pickle.loads(pickle.dumps(ranks)) == ranks


@given(grammars())
def test_every_production_finds_its_own_worth_again(tmp_path_factory, grammar):
    choices, path = list(grammar.choices()), tmp_path_factory.getbasetemp() / "ranks.json"
    count = len(choices)
    gk.Ranks.from_runs(choices, [range(count), range(2, count + 2)], scheme="nfr").save(path)
    assert gk.Ranks.load(path).match(grammar) == dict(
        zip(choices, range(1, count + 1), strict=True)
    )


def test_blanks_and_then_the_rule_are_ignored():
    matched = gk.Ranks({"<e>": {"<e>+<e>": 1, "pow(<e>,2)": 2}}).match(gk.parse(GRAMMAR))
    assert {str(c): v for c, v in matched.items()} == {
        "<e> ::= <e> + <e>": 1,
        "<u> ::= pow(<e>, 2)": 2,
    }


def test_entries_that_match_nothing():
    with pytest.warns(gk.Notice, match=r"sine\(<e>\).*nearest: <u> ::= sin\(<e>\)"):
        assert len(gk.Ranks({"<u>": {"sine(<e>)": 1, "x": 2}}).match(gk.parse(GRAMMAR))) == 1
    with pytest.raises(gk.RanksError, match="no entry"):
        gk.Ranks({"<u>": {"sine(<e>)": 1}}).match(gk.parse(GRAMMAR))


@pytest.mark.filterwarnings("error")
def test_the_values_of_an_open_range_are_no_mistake():
    assert len(gk.Ranks.load(SAMPLE).match(gk.load("extended"))) == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_written_by_hand(tmp_path, encoding):
    (tmp_path / "r.json").write_text('{"worth":\r\n {"<e>": {"x": 1, "x": 1}}}', encoding=encoding)
    assert gk.Ranks.load(tmp_path / "r.json") == gk.Ranks({"<e>": {"x": 1.0}})


def test_numbers_as_other_tools_write_them():
    ranks = gk.Ranks.from_document({"worth": {"<e>": {"x": "0.25"}}, "params": {"n": 2.0}})
    assert ranks == gk.Ranks({"<e>": {"x": 0.25}}, params={"n": 2})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", r"r.json:1:1: not valid JSON"),
        ('{"worth": {"<e>": {"x": 1,}}}', r"r.json:1:\d+: not valid JSON"),
        ("[]", "not a ranks file"),
        ("[" * 200_000, "r.json"),
        ('{"scheme": "fpr"}', '"worth" is missing'),
        ('{"format": "grammarkit.model"}', "grammarkit.model"),
        ('{"version": 2, "worth": {}}', "version 2"),
        ('{"worth": {"x": 1}}', r"worth\['x'\] must map"),
        ('{"worth": {"<e>": {"x": NaN}}}', r"\['x'\] must be a finite number"),
        ('{"worth": {"<e>": {"x": true}}}', "finite number"),
        ('{"worth": {"<e>": {"x": 1%s}}}' % ("0" * 400), "finite number"),
        ('{"worth": {"<e>": {"x": 1, "x": 2}}}', "given twice"),
        ('{"worth": {}, "runs": {"<e>": {"x": 1}}}', "list of numbers"),
        ('{"worth": {}, "params": {"n": 0}}', "whole number"),
    ],
    ids=lambda value: value[:30],
)
def test_faulty_files(tmp_path, text, words):
    (tmp_path / "r.json").write_text(text)
    with pytest.raises(gk.RanksError, match=words):
        gk.Ranks.load(tmp_path / "r.json")
