"""Hypothesis strategies for well-formed grammars."""

from hypothesis import strategies as st

from grammarkit.grammar.ir import Grammar, NonTerminal, Production, Rule, Terminal

PLAIN_TEXT = st.sampled_from(["a", "b", "x", "1", "+", "*", "(", ")", "sin(", ", ", " - "])
# All that a writer must quote or escape.
AWKWARD_TEXT = st.lists(
    st.sampled_from([*"ab \t\n'\"|#<>\\:=é{}", "<r0>", "::=", "GE_RANGE:3", "None", "\\n"]),
    min_size=1,
    max_size=4,
).map("".join)


@st.composite
def grammars(draw, text=PLAIN_TEXT | AWKWARD_TEXT, max_rules=5, finite=False):
    """Grammars with recursion, repeats, empty productions and unreachable rules."""
    names = [f"<r{index}>" for index in range(draw(st.integers(1, max_rules)))]

    def productions(usable):
        symbols = text.map(Terminal)
        if usable:
            symbols |= st.sampled_from(usable).map(NonTerminal)
        return st.lists(symbols, max_size=4).map(Production.of)

    rules = []
    for index, name in enumerate(names):
        later = names[index + 1 :]
        alternatives = draw(st.lists(productions(later if finite else names), max_size=4))
        # One alternative uses only later rules, so that every rule can finish.
        alternatives.insert(draw(st.integers(0, len(alternatives))), draw(productions(later)))
        alternatives += draw(st.lists(st.sampled_from(alternatives), max_size=1))
        rules.append(Rule(name, tuple(alternatives)))
    return Grammar(tuple(rules), names[0])
