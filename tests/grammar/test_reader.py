import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grammarkit as gk
from grammarkit.grammar import figures_text, ranges, reader
from grammarkit.grammar.check import check
from grammarkit.grammar.conversion import convert
from grammarkit.grammar.dialects import DIALECTS
from grammarkit.grammar.figures import figures
from grammarkit.grammar.formatting import format_grammar
from grammarkit.grammar.ir import CodonValue, NonTerminal, OpenRange, Source, Terminal


def alternatives(text, dialect=None, **keywords):
    """The first rule's productions, with each use of a rule in braces."""
    grammar = reader.read(Source("t", text, dialect), **keywords).grammar
    return [
        "".join(s.text if isinstance(s, Terminal) else f"{{{s.name}}}" for s in p.symbols)
        for p in grammar.rules[0].productions
    ]


def findings(text, dialect=None):
    found = reader.read(Source("t", text, dialect)).diagnostics
    return [(d.severity, d.code, d.location.line, d.location.column) for d in found]


@pytest.mark.parametrize(
    ("dialect", "text", "expected"),
    [
        (None, "<s> ::= y<-<e>\n<e> ::= 1 | 2", ["y<-{<e>}"]),
        (None, "<s> ::= a<<e> | 1 < 2 | <>\n<e> ::= 1", ["a<{<e>}", "1 < 2", "<>"]),
        (None, '<s> ::= k<k> | "<k>"\n<k> ::= 7', ["k{<k>}", "<k>"]),
        (None, '<s> ::= a "|" b\n  | c', ["a | b", "c"]),
        (None, """<s> ::= "#" '::=' "<s> ::= " # no | more""", ["# ::= <s> ::= "]),
        (None, "<s> ::= a\n<t> ::= b\n<s> ::= c", ["a", "c"]),
        (None, "<s> ::= é | 日本", ["é", "日本"]),
        (None, '<s> ::= | a || "" |', ["a", ""]),
        (None, "<s> ::=\n<t> ::= a", [""]),
        (None, r'<s> ::= a\tb | "\x41\n" | \d | \\ | "\\"', ["a\tb", "A\n", r"\d", "\\", "\\"]),
        (None, r'<s> ::= "a\"b" | 4\'h | "\" | "]"', ['a"b', "4'h", "\\", "]"]),
        (None, "<s> ::= a  b \r\n    c|d\r| e", ["a  b \nc", "d", "e"]),
        (None, "<s> ::= a # note\n b", ["a", "b"]),
        (None, "<s> ::= GE_RANGE:3 ignored | x", ["0", "1", "2", "x"]),
        (None, "<s> ::= do\n    <v> := 1 |\n<v> := 2\n<v> ::= a", ["do\n{<v>} := 1", "{<v>} := 2"]),
        ("ponyge2", "title\n<s> ::= 8'h0 | é", ["8", "h0", "Ã©"]),
        ("grape", "# x\n<s> ::= a \n\t b | 'c|d' | # \\n |", ["a b", "'c", "d'", r"# \n", ""]),
        ("grape", "<s> ::= a < b | GE_RANGE:2\n<s> ::= c", ["a < b", "GE_RANGE:2"]),
        ("grape", "<s> ::= a\n<t>::= b", ["a {<t>}"]),
        (
            "libge",
            '<s> ::= a   b | "|<  >" | it\'s\n | \\<\\q\\n',
            ["a b", "|<  >", "it's", "<q\n"],
        ),
        (
            "libge",
            "<s> ::= a > b | | c\\\nd \\\n | <a b>\n<a b> ::= 1",
            ["a> b", "", "cd", "{<a b>}"],
        ),
        ("libge", "<s> ::= a # b\r\n<s> ::= c", ["a # b", "c"]),
        ("sge", '# c\n<s> ::= "a|b" | None | | x  # y\n<s> ::= z', ['"a', 'b"', "", "", "x  # y"]),
        ("sge", r"<s> ::= \eb_div_\eb | a \l b | a < b", ["|_div_|", r"a \l b", "a < b"]),
        ("sge", "<s> ::= <t> > 1\n<t> ::= 2", ["{<t>}  1"]),
    ],
)
def test_each_dialect_reads_by_its_own_rules(dialect, text, expected):
    assert alternatives(text, dialect) == expected


@pytest.mark.parametrize(
    ("dialect", "text", "expected"),
    [
        (None, "<s> ::= <num> | x\n<num> := 1 | 2", ("error", "mistyped-rule", 2, 7)),
        (None, "<s> :: = <t>\n<t> ::= 1", ("error", "mistyped-rule", 1, 5)),
        (None, "<s> ::= <t>\n<t> = 1", ("error", "mistyped-rule", 2, 5)),
        (None, "<s> ::= <t>\n<t>=1", ("error", "mistyped-rule", 2, 4)),
        (None, "<s> ::= a\n<s> := b", ("error", "mistyped-rule", 2, 5)),
        (None, "<s> ::= a\nt ::= b", ("error", "mistyped-rule", 2, 3)),
        (None, "<s> ::= a\n<my rule> ::= b", ("error", "mistyped-rule", 2, 11)),
        (None, "<s> ::= a\r\n | <nmu>\r\n<num> ::= 1", ("error", "undefined", 2, 4)),
        (None, "<s> ::= a | <loop>\n<loop> ::= (<loop>)", ("error", "never-ending", 2, 1)),
        (None, '<s> ::= a | "b', ("warning", "open-quote", 1, 13)),
        (None, r"<s> ::= \x4", ("error", "bad-escape", 1, 9)),
        (None, r"<s> ::= \ud800", ("error", "bad-escape", 1, 9)),
        (None, "<s> ::= GE_RANGE:0", ("error", "bad-range", 1, 9)),
        (None, "<s> ::= GE_RANGE:99999999999", ("error", "bad-range", 1, 9)),
        ("ponyge2", "<s> ::= a\n<s> ::= b", ("error", "repeated-rule", 2, 1)),
        ("ponyge2", "<s> ::= y<-<s> | a", ("error", "undefined", 1, 10)),
        ("grape", "<s> ::= <GECodonValue>", ("error", "undefined", 1, 9)),
        ("libge", "<s> ::= a < b", ("error", "bare-bracket", 1, 11)),
        ("libge", "<s> ::= a |\n b", ("error", "stray-line", 2, 2)),
        ("libge", '<s> ::= "a', ("error", "open-quote", 1, 9)),
        ("libge", "# c\n<s> ::= a", ("warning", "comment", 1, 1)),
        ("sge", "<s> ::= a\n | b", ("error", "stray-line", 2, 2)),
    ],
)
def test_each_fault_is_found_once_at_its_place(dialect, text, expected):
    assert findings(text, dialect) == [expected]


def test_an_error_lists_every_fault_with_a_remedy():
    with pytest.raises(gk.GrammarError) as caught:
        gk.parse("<s> ::= <nmu> | <b> | <c>\n<num> ::= 1\n<b> := 2\n<c> ::= <c>!")
    assert [d.code for d in caught.value.diagnostics] == [
        "undefined",
        "mistyped-rule",
        "never-ending",
    ]
    assert "did you mean <num>?" in str(caught.value)


def test_a_mistyped_rule_hides_no_other_fault():
    assert findings("<s> = <l> | <d>\n<l> ::= [<l>]\n<d> := 0 | <x>") == [
        ("error", "mistyped-rule", 1, 5),
        ("error", "never-ending", 2, 1),
        ("error", "mistyped-rule", 3, 5),
        ("error", "undefined", 3, 12),
    ]


def test_loading_warns_where_a_quote_changes_the_meaning():
    with pytest.warns(gk.Notice, match="never closed"):
        gk.parse("<s> ::= 8'h0")


def test_sge_escapes_apply_with_blocks():
    text = r"<s> ::= a\le1\nb\g2\eb"
    assert alternatives(text, "sge", blocks=True) == ["a<=1{::}b>2|"]


def test_codon_values():
    grammar = gk.parse("<s> ::= <GECodonValue>,<GECodonValue-3+9>", dialect="libge")
    assert grammar["<s>"].productions[0].symbols[::2] == (CodonValue(), CodonValue((3, 9)))
    assert gk.decode(grammar, [200, 8]).phenotype == "200,4"


def test_a_range_stays_open_until_it_is_bound():
    grammar = gk.load("extended")
    assert grammar["<idx>"].productions[0].symbols == (OpenRange("dataset_n_vars"),)
    bound = grammar.bind({"dataset_n_vars": 3, "other": 1})
    assert list(map(str, bound["<idx>"].productions)) == ["0", "1", "2"]
    assert bound.params == {"dataset_n_vars": 3}
    assert ranges.open_parameters(bound) == ()
    assert bound.bind({"dataset_n_vars": 9}) == bound


@pytest.mark.parametrize("value", [0, -1, 2.5, "3", ranges.LARGEST_RANGE + 1])
def test_a_bad_parameter_is_refused(value):
    with pytest.raises(gk.SettingsError, match="dataset_n_vars"):
        gk.load("extended", params={"dataset_n_vars": value})


def test_limits_are_refused(tmp_path):
    with pytest.raises(gk.GrammarError, match="limit"):
        gk.parse("<s> ::= " + "a|" * (ranges.MOST_PRODUCTIONS + 1))
    with pytest.raises(gk.GrammarError, match="limit"):
        gk.parse("<s> ::= " + "GE_RANGE:n|" * 9, params={"n": ranges.LARGEST_RANGE})
    (tmp_path / "big.bnf").write_bytes(b" " * (reader.LARGEST_FILE + 1))
    with pytest.raises(gk.Error, match="limit"):
        gk.load(tmp_path / "big.bnf")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_read_alike_however_they_are_saved(tmp_path, encoding, line_end):
    text = "# café\n<s> ::= <t> |\n  naïve\n<t> ::= 1\n"
    (tmp_path / "g.bnf").write_bytes(text.replace("\n", line_end).encode(encoding))
    assert gk.load(tmp_path / "g.bnf") == gk.parse(text)


def test_blocks_default_from_the_suffix(tmp_path):
    for name, phenotype in [("g.pybnf", "if a:\n  b\n  c\nd"), ("g.bnf", "if a:{:b{::}c:}d")]:
        (tmp_path / name).write_text("<s> ::= if a:{:b{::}c:}d")
        assert gk.decode(gk.load(tmp_path / name), []).phenotype == phenotype


def test_the_start_rule_can_be_named_with_or_without_brackets():
    assert gk.load("mixed", start="op") == gk.load("mixed", start="<op>") != gk.load("mixed")
    with pytest.raises(gk.GrammarError, match="did you mean <expr>"):
        gk.load("mixed", start="exp")


def test_a_file_comes_before_a_bundled_name_but_a_folder_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mixed").write_text("<mine> ::= a")
    (tmp_path / "arity").mkdir()
    assert (gk.load("mixed").start, gk.load("arity").start) == ("<mine>", "<expr>")
    with pytest.raises(gk.Error, match="did you mean extended"):
        gk.load("extnded")


@pytest.mark.parametrize("name", reader.bundled())
def test_bundled_grammars_read_without_a_finding(name):
    assert reader.read(reader.fetch(name)).diagnostics == []


def test_a_right_hand_side_reads_alone():
    first, second = reader.parse_productions('sin(<e>) | "|"')
    assert first.symbols == (Terminal("sin("), NonTerminal("<e>"), Terminal(")"))
    assert second.symbols == (Terminal("|"),)
    with pytest.raises(gk.GrammarError, match="whole rule"):
        reader.parse_productions("a <b> ::= c")


FRAGMENTS = [
    *("<a> ::= ", "\n<a> ::= ", "\n<b> ::= ", "\n<b>::=", "<a>", "<b>", " | ", "x", "1", "  "),
    *("::=", ":=", "GE_RANGE:", "<GECodonValue>", "\\eb", "None", "\r\n", "# c\n", '"q"', "\\\n"),
    *"|<>'\"\\#\n\r\t é\0\x85",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14), st.sampled_from(list(DIALECTS)))
def test_any_text_is_refused_cleanly_or_survives_being_written(fragments, dialect):
    text = "<a> ::= " + "".join(fragments)
    with warnings.catch_warnings(action="ignore", category=gk.Notice):
        try:
            grammar = gk.parse(text, dialect=dialect)
        except gk.Error:
            return
        assert str(grammar) == text
        try:
            formatted = format_grammar(grammar)
            again = gk.parse(formatted, dialect=dialect)
        except gk.GrammarError as error:
            assert "another layout" in str(error)
            return
        assert again == grammar
        assert format_grammar(again) == formatted
        for target in filter(None, DIALECTS):
            try:
                converted = convert(grammar, target)
            except gk.GrammarError:
                continue
            assert len(gk.parse(converted, dialect=target).rules) >= len(grammar.rules)


@settings(max_examples=200)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=20), st.sampled_from(list(DIALECTS)))
def test_any_file_gets_a_report(tmp_path_factory, fragments, dialect):
    path = tmp_path_factory.getbasetemp() / "any.bnf"
    path.write_bytes("".join(fragments).encode())
    report = check(path, dialect=dialect)
    assert (report.grammar is None) == bool(report.count("error"))
    if report.grammar:
        assert list(figures_text.lines(figures(report.grammar)))
        assert "Effect on the search" in str(gk.diff(report.grammar, "mixed"))


@given(st.text() | st.binary().map(lambda b: b.decode("latin-1")), st.sampled_from(list(DIALECTS)))
def test_noise_raises_only_our_own_errors(text, dialect):
    try:
        with warnings.catch_warnings(action="ignore", category=gk.Notice):
            assert gk.parse(f"<a> ::= {text}", dialect=dialect).start == "<a>"
    except gk.Error as error:
        assert str(error)


@pytest.mark.parametrize("options", [{"start": 3}, {"params": ["n", 5]}])
def test_options_of_the_wrong_type_are_wrong_usage(options):
    with pytest.raises(gk.SettingsError):
        gk.parse("<s> ::= a", **options)
