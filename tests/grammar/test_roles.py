import pytest

import grammarkit as gk
from grammarkit.grammar.roles import roles

CASES = {
    "arithmetic": [
        *("<e>+<e>", "(<e> / <e>)", "pdiv(<e>,<e>)", "add(<e>, <e>)", "np.multiply(<e>,<e>)"),
        *("aq(<e>,<e>)", "(<e> / sqrt(1 + pow(<e>, 2)))", "<d>*<e>", "x*<e>", "(+ <e> <e>)"),
    ],
    "function": [
        *("sin(<e>)", "(1/<e>)", "<e> and <e>", "(-1*(<e>))", "-<e>", "pow(<e>, 2)", "<e>**<d>"),
        *("sin(<v>)", "np.where(<e> > 0, <e>, <e>)", "exp(<e>+<e>)", "not <e>", "(max <e> <e>)"),
    ],
    "leaf": ["x[0]", "1.5", "x[<d>]", "x[:, <d>]", "<d><d>.<d>", "-<d>.<d>", "X<d>", "left()"],
    "structure": ["<v>", "(<e>)", "<e><e>", "<e>; <e>", "y = <e>", "<e>{::}<e>"],
}


@pytest.mark.parametrize(("role", "text"), [(r, t) for r, texts in CASES.items() for t in texts])
def test_a_production_in_an_expression_rule(role, text):
    grammar = gk.parse(f"<e> ::= {text} | <e>-<v> | <d>\n<v> ::= a | b\n<d> ::= 0 | 1")
    assert next(iter(roles(grammar).values())) == role


def test_bare_names_take_their_class_from_their_use():
    grammar = gk.parse(
        "<e> ::= <e><o><e> | <f>(<e>) | <v>\n<o> ::= + | **\n<f> ::= sin | <g>\n<g> ::= add | exp\n"
        "<v> ::= cos | x"
    )
    found = {str(choice.production): role for choice, role in roles(grammar).items()}
    assert [found[text] for text in ("+", "add")] == ["arithmetic"] * 2
    assert [found[text] for text in ("**", "sin", "exp")] == ["function"] * 3
    assert [found[text] for text in ("cos", "x")] == ["leaf"] * 2
    assert [found[text] for text in ("<e><o><e>", "<f>(<e>)", "<g>")] == ["structure"] * 3


@pytest.mark.parametrize(("name", "count"), [("extended", 9), ("autoge", 14), ("baseline-aq", 4)])
def test_the_papers_counts_of_prunable_productions(name, count):
    assert list(roles(gk.load(name)).values()).count("function") == count
