"""Other people's grammars, with what their own tools make of them."""

import csv
import json
import re
from dataclasses import replace

import pytest

import grammarkit as gk
from grammarkit.grammar import lint
from grammarkit.grammar.check import check
from grammarkit.grammar.conversion import convert
from grammarkit.grammar.dialects import DIALECTS
from grammarkit.grammar.figures import figures
from grammarkit.grammar.formatting import format_grammar

pytestmark = pytest.mark.filterwarnings("ignore::grammarkit.Notice")
PARAMS = {"dataset_n_vars": 4, "dataset_n_is": 3, "dataset_n_os": 2}


@pytest.fixture(scope="module")
def corpus(reference):
    return reference / "corpus"


@pytest.fixture(scope="module")
def readable(corpus):
    """Each file in each dialect that reads it."""
    found = []
    for path in sorted(corpus.glob("grammars/*/*")):
        for dialect in DIALECTS:
            try:
                found.append(gk.load(path, dialect=dialect, params=PARAMS))
            except gk.GrammarError as error:
                assert error.diagnostics[0].location, path
    assert len(found) > 300
    return found


def reread(text, grammar):
    return gk.parse(text, dialect=grammar.dialect, params=PARAMS, blocks=grammar.blocks)


@pytest.mark.parametrize(
    ("file", "dialect"),
    [("truth.jsonl", "ponyge2"), ("truth.jsonl", None), ("truth_grape.jsonl", "grape")],
)
def test_genomes_map_as_in_the_tools_themselves(corpus, file, dialect):
    for truth in map(json.loads, (corpus / file).read_text().splitlines()):
        path = corpus / "grammars" / truth["file"]
        grammar = gk.load(path, dialect=dialect, params=truth["params"])
        assert grammar.start == truth["start"], path
        assert {r.name: len(r.productions) for r in grammar.rules} == truth["choices"], path
        for case in truth["cases"]:
            found = gk.decode(grammar, case["genome"], codons=truth["codons"])
            assert (found and found.phenotype) == case["phenotype"], path
            assert not found or found.used_codons == case["used_codons"], path


def test_every_file_is_read_unless_it_has_a_true_fault(corpus):
    with (corpus / "other.tsv").open() as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        verdicts = {row["file"]: row["verdict"] for row in rows}
    for path in corpus.glob("grammars/*/*"):
        report = check(path)
        verdict = verdicts.get(f"{path.parent.name}/{path.name}", "accept")
        assert verdict in ("either", "accept" if report.grammar else "refuse"), path
        if report.grammar:
            assert figures(report.grammar).minimum_depth > 0


def test_writing_and_formatting_keep_the_meaning(readable):
    for grammar in readable:
        assert str(grammar) == grammar.source.text
        assert reread(str(replace(grammar, source=None)), grammar) == grammar
        formatted = format_grammar(grammar)
        again = reread(formatted, grammar)
        assert again == grammar
        assert format_grammar(again) == formatted


def test_removing_a_production_changes_only_its_own_text(readable):
    def essence(text):
        return re.sub(r"[\s|]", "", text)

    for number, grammar in enumerate(readable):
        rules = [rule for rule in grammar.rules if len(rule.productions) > 1]
        if not rules:
            continue
        rule = rules[number % len(rules)]
        index = number % len(rule.productions)
        start, end = rule.productions[index].span
        smaller = replace(
            rule, productions=rule.productions[:index] + rule.productions[index + 1 :]
        )
        pruned = grammar.with_rules(smaller if old is rule else old for old in grammar.rules)
        if lint.errors(pruned):
            continue
        text, written = grammar.source.text, str(pruned)
        assert reread(written, grammar) == pruned
        # An unclosed quote goes with the alternative beside it.
        if not text.startswith("GE_RANGE", start) and "'" not in text[start - 1] + text[end:][:1]:
            assert essence(written) == essence(text[:start] + text[end:]), grammar.source.name
            lost = set(text.splitlines()) - set(written.splitlines())
            assert len(lost) <= 2 + text.count("\n", start, end), grammar.source.name


def test_a_converted_grammar_has_the_same_shape(readable):
    converted = 0
    for grammar in (g for g in readable if g.dialect is None):
        for target in filter(None, DIALECTS):
            try:
                text = convert(grammar, target)
            except gk.GrammarError as error:
                assert target in ("grape", "sge")
                assert {d.code for d in error.diagnostics} == {"unwritable"}
                continue
            theirs = gk.parse(text, dialect=target, params=PARAMS, blocks=True)
            shapes = [
                [[len(p.uses) for p in r.productions] for r in g.rules] for g in (grammar, theirs)
            ]
            assert shapes[0] == shapes[1]
            converted += 1
    assert converted > 300
