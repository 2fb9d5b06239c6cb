import pytest

import grammarkit as gk
from grammarkit.grammar.conversion import convert

pytestmark = pytest.mark.filterwarnings("ignore::grammarkit.Notice")


@pytest.mark.parametrize(
    ("source", "text", "target", "expected"),
    [
        (
            None,
            "<a-b> ::= 'f('<a_b>')'\n<a_b> ::= 1",
            "grape",
            "<a_b_2> ::= f(<a_b>)\n\n<a_b> ::= 1",
        ),
        (None, "<e> ::= GE_RANGE:3 # three", "ponyge2", "<e> ::= GE_RANGE:3  # three"),
        (None, "<e> ::= GE_RANGE:3 # three", "sge", "# three\n<e> ::= 0 | 1 | 2"),
        (None, "<e> ::= a\n<e> ::= é", "ponyge2", r'<e> ::= a | "\xe9"'),
        (None, "<e> ::= a<b | ''", "libge", '<e> ::= "a<b" | ""'),
        (None, "<e> ::= 1 < <e> | ''", "sge", r"<e> ::= 1 \l <e> | None"),
        (None, "<e> ::= pdiv(np.exp(x[:, 1]),2)", "sge", "<e> ::= protdiv(_exp_(x[1]),2)"),
        (None, "<e> ::= sqrt(np.log(x[1]))", "sge", "<e> ::= _sqrt_(_log_(x[1]))"),
        ("sge", "<e> ::= _sqrt_(_log_(1))", "grape", "<e> ::= psqrt(_log_(1))"),
        (None, "<e> ::= if a:{:sin(x[0]):}", "ponyge2", "<e> ::= if a:{:sin(x[0]):}"),
        (
            "grape",
            "<e> ::= and_(x[0],'a') |",
            "ponyge2",
            '''<e> ::= "np.logical_and(x[:, 0],'a')" | ""''',
        ),
        (
            "sge",
            "<e> ::= <f>(<e>)|1\n<f> ::= sin|_sqrt_",
            "grape",
            "<e> ::= <f>(<e>) | 1\n\n<f> ::= np.sin | psqrt",
        ),
        (
            "libge",
            "<a b> ::= <GECodonValue-3+5>",
            "grape",
            "<a_b> ::= <codon_3_5>\n\n<codon_3_5> ::= 3 | 4 | 5",
        ),
    ],
)
def test_a_grammar_is_respelled_for_its_new_tool(source, text, target, expected):
    assert convert(gk.parse(text, dialect=source), target) == expected + "\n"


def test_a_function_that_the_tool_lacks_draws_a_warning():
    with pytest.warns(gk.Notice, match="GRAPE has no aq"):
        convert(gk.parse("<e> ::= aq(<e>, 1) | 2"), "grape")


def test_all_that_cannot_be_written_is_refused_with_its_place():
    with pytest.raises(gk.GrammarError) as caught:
        convert(gk.parse("<e> ::= '|'\n | ' a'\n | GE_RANGE:n"), "grape")
    found = [(d.code, d.location.line) for d in caught.value.diagnostics]
    assert found == [("unwritable", 1), ("unwritable", 2), ("unbound-range", 3)]
