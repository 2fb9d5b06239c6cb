from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grammarkit as gk
from grammarkit.grammar.formatting import format_grammar
from grammarkit.grammar.ir import Rule
from grammarkit.grammar.reader import bundled, parse_productions
from grammarkit.grammar.spelling import spell
from support.grammars import PLAIN_TEXT, grammars


def edited(text, change, **keywords):
    """The text after `change` has been applied to the first rule's productions."""
    grammar = gk.parse(text, **keywords)
    first, *others = grammar.rules
    changed = grammar.with_rules([replace(first, productions=change(first.productions)), *others])
    assert gk.parse(str(changed), **keywords) == changed
    return str(changed)


@given(grammars(), st.sampled_from([None, "ponyge2", "libge"]))
def test_dialects_with_quotes_can_write_any_grammar(grammar, dialect):
    assert gk.parse(str(replace(grammar, dialect=dialect)), dialect=dialect) == grammar


@settings(max_examples=200)
@given(grammars(max_rules=2), st.sampled_from(["grape", "sge"]), st.booleans())
def test_dialects_without_quotes_write_it_right_or_refuse(grammar, dialect, blocks):
    try:
        text = str(replace(grammar, dialect=dialect, blocks=blocks))
    except gk.GrammarError as error:
        assert "has no way to write" in str(error)
    else:
        assert gk.parse(text, dialect=dialect, blocks=blocks) == grammar


@pytest.mark.parametrize("text", ["sin(<e>)", "<e> <= <e>", "x[:, 0]", '"<k>"', '"y<-"<e>', '""'])
def test_a_production_is_quoted_only_where_it_must_be(text):
    assert str(parse_productions(text)[0]) == text


@pytest.mark.parametrize(
    ("text", "index", "expected"),
    [
        ("<s> ::= a | 'b' | c\r\n", 0, "<s> ::= 'b' | c\r\n"),
        ("<s>::=a|b|c", 1, "<s>::=a|c"),
        ("<s> ::= a | b | c  # all\n", 2, "<s> ::= a | b  # all\n"),
        ("<s> ::= a\n      | b\n      | c\n", 1, "<s> ::= a\n      | c\n"),
        ("<s> ::= a |\n\tb |\n\tc\n", 2, "<s> ::= a |\n\tb\n"),
        ("<s> ::= a | b\n  | c | d\n", 2, "<s> ::= a | b\n  | d\n"),
        ("<s> ::= a # 1\n  | b\n  | c # 3\n", 1, "<s> ::= a # 1\n  | c # 3\n"),
        ("<s> ::= a\n  | b # 2\n  | c\n", 1, "<s> ::= a\n  # 2\n  | c\n"),
        ("<s> ::= a | # 1\n  b | # 2\n  c\n", 1, "<s> ::= a | # 1\n  # 2\n  c\n"),
        ("<s> ::= a # 1\n  | b\n", 0, "# 1\n<s> ::= b\n"),
        ("<s> ::= a | b | a\n", 2, "<s> ::= a | b\n"),
        ("<s> ::= a\n<t> ::= 1\n<s> ::= b\n", 1, "<s> ::= a\n<t> ::= 1\n"),
        ("<s> ::= a\n<t> ::= 1\n<s> ::= b\n", 0, "<s> ::= b\n<t> ::= 1\n"),
        ("<s> ::= GE_RANGE:4 | x\n", 4, "<s> ::= GE_RANGE:4\n"),
        ("<s> ::= GE_RANGE:4\n  | x\n", 1, "<s> ::= 0 | 2 | 3\n  | x\n"),
    ],
)
def test_removing_a_production_touches_nothing_else(text, index, expected):
    assert edited(text, lambda old: old[:index] + old[index + 1 :]) == expected


@pytest.mark.parametrize(
    ("dialect", "text", "expected"),
    [
        (None, "<s> ::= a|b # c\r\n", '<s> ::= a|b|"it\'s" # c\r\n'),
        (None, "<s> ::= a\r\n    | b # c\r\n", '<s> ::= a\r\n    | b # c\r\n    | "it\'s"\r\n'),
        ("grape", "<s> ::= a |\n  b\n", "<s> ::= a |\n  b |\n  it's\n"),
        ("libge", "<s> ::= a \\\n | b", "<s> ::= a \\\n | b \\\n | it's"),
        ("sge", "<s> ::= a\n<t> ::= 1|2\n", "<s> ::= a|it's\n<t> ::= 1|2\n"),
    ],
)
def test_a_new_production_takes_the_style_and_dialect_of_its_file(dialect, text, expected):
    new = parse_productions('"it\'s"')
    assert edited(text, lambda old: old + new, dialect=dialect) == expected


def test_rules_come_and_go_in_the_style_of_their_file():
    grammar = gk.parse("# top\n<s> ::= 'a'\n      | 'b'\n\n<old> ::= 1\n\n# end\n<z> ::= 2")
    start, _, last = grammar.rules
    changed = grammar.with_rules([start, Rule("<longer>", start.productions), last])
    assert str(changed) == (
        "# top\n<s> ::= 'a'\n      | 'b'\n\n<longer> ::= 'a'\n           | 'b'\n\n# end\n<z> ::= 2"
    )


def test_a_bound_range_stays_as_written():
    assert str(gk.load("extended", params={"dataset_n_vars": 7})) == str(gk.load("extended"))


def test_another_start_rule_is_written_first():
    grammar = gk.parse("<a> ::= <b>\n\n# about b\n<b> ::= 1", start="<b>")
    assert str(grammar) == "# about b\n<b> ::= 1\n\n<a> ::= <b>\n"
    assert gk.parse(str(grammar)) == grammar


GAPS = {
    None: ["|", " | ", "\n  | ", " |\r\n  ", " # c\n | ", " | # c\n\n # c\n ", " || "],
    "grape": ["|", " | ", "\n  | ", " |\r\n  "],
    "libge": ["|", " | ", "\n  | ", " \\\n | ", "\n# c\n| "],
    "sge": ["|", " | "],
}


@settings(max_examples=120)
@given(st.data(), st.sampled_from(list(GAPS)))
def test_any_edit_of_any_layout_reads_back_and_keeps_the_comments(data, dialect):
    text = st.sampled_from(["a", "b", "f(", ")"])
    original, other = data.draw(grammars(text, 3)), data.draw(grammars(text, 4))
    gap = st.sampled_from(GAPS[dialect])
    ends = ["\n", "\n\n", *["\n# c\n"] * (dialect != "grape"), *[" # c\n"] * (dialect is None)]
    source = ""
    for rule in original.rules:
        first, *rest = (spell(production, dialect) for production in rule.productions)
        source += f"{rule.name} ::= {first}" + "".join(data.draw(gap) + cell for cell in rest)
        source += data.draw(st.sampled_from(ends))
    grammar = gk.parse(source, dialect=dialect)
    assert grammar == original
    assert format_grammar(grammar).count("# c") == source.count("# c")

    known = [*rule.productions for rule in grammar.rules]
    usable = st.sampled_from([p for p in known if all(name in other for name in p.uses)] or [None])
    rules = []
    for rule in data.draw(st.permutations(other.rules)):
        kept = filter(None, data.draw(st.lists(usable, max_size=4)))
        productions = data.draw(st.permutations([*kept, *rule.productions]))
        rules.append(Rule(rule.name, tuple(productions)))
    changed = replace(grammar.with_rules(rules), start=rules[0].name)
    assert gk.parse(str(changed), dialect=dialect) == changed
    assert str(changed).count("# c") == source.count("# c")


def test_formatting_lines_up_bars_and_keeps_spelling():
    text = "#top\r\n\r\n\r\n<s>::='a'|  <t> # two\r\n|c\r\n<t>   ::= 1|2 #end\r\n  #bye"
    assert format_grammar(gk.parse(text)) == (
        "#top\r\n\r\n<s> ::= 'a' | <t>  # two\r\n      | c\r\n\r\n"
        "<t> ::= 1 | 2  #end\r\n\r\n#bye\r\n"
    )


@pytest.mark.filterwarnings("ignore::grammarkit.Notice")
def test_formatting_keeps_what_other_tools_would_read():
    assert format_grammar(gk.parse("<s> ::= 8'h0||a")) == "<s> ::= 8'h0 | | a\n"


def test_formatting_leaves_a_file_for_sge_readable_by_sge():
    text = format_grammar(gk.parse("<e> ::= <e>+<e>|<e>*<e>|_exp_(<e>)|_log_(<e>)|x[0]"))
    assert gk.parse(text, dialect="sge") == gk.parse(text)


@given(grammars(PLAIN_TEXT), st.sampled_from([None, "libge"]))
def test_formatting_is_idempotent(grammar, dialect):
    text = format_grammar(replace(grammar, dialect=dialect))
    assert format_grammar(gk.parse(text, dialect=dialect)) == text


@pytest.mark.parametrize(
    "name", ["baseline", "baseline-aq", "extended", "autoge", "mixed", "arity"]
)
def test_the_papers_grammars_are_in_the_canonical_layout(name):
    assert format_grammar(gk.load(name)) == bundled()[name].read_text()


@pytest.mark.parametrize("text", ["<a> ::= x |\n| # k\n", "<a> ::= |\n|# k\n| y\n"])
def test_a_comment_beside_a_dropped_alternative_settles_at_once(text):
    formatted = format_grammar(gk.parse(text))
    assert "# k" in formatted
    assert format_grammar(gk.parse(formatted)) == formatted


def test_a_new_rule_is_indented_like_the_others():
    grammar = gk.parse("  <a> ::= x | y\n")
    longer = grammar.with_rules([*grammar.rules, Rule("<b>", parse_productions("z"))])
    assert str(longer) == "  <a> ::= x | y\n  <b> ::= z\n"


@pytest.mark.parametrize("line", ["\n  | v{0} # c{0}", " | # c{0}\n  v{0}"])
@pytest.mark.parametrize("kept", [[0], [0, 100], [50]])
def test_a_long_run_of_alternatives_leaves_its_comments_in_order(line, kept):
    grammar = gk.parse("<s> ::= x" + "".join(map(line.format, range(100))) + "\n")
    [rule] = grammar.rules
    fewer = grammar.with_rules(
        [replace(rule, productions=tuple(rule.productions[n] for n in kept))]
    )
    assert gk.parse(str(fewer)) == fewer
    assert [word for word in str(fewer).split() if word[0] == "c"] == [f"c{n}" for n in range(100)]
