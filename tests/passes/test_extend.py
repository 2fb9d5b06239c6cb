import pytest
from hypothesis import given
from hypothesis import strategies as st

import grammarkit as gk
from grammarkit.passes import Extend, Restructure
from grammarkit.passes.catalogue import FUNCTIONS
from support.grammars import grammars
from support.languages import alternatives

pytestmark = pytest.mark.filterwarnings("error::grammarkit.errors.Notice")


def added(text, *names, dialect=None, rule=None):
    grammar = gk.parse(text, dialect=dialect)
    extended = Extend(*names, rule=rule)(grammar)
    assert Extend(*names, rule=rule)(extended) == extended
    assert gk.parse(str(extended), dialect=dialect) == extended
    return [str(choice) for choice in extended.choices() if choice not in set(grammar.choices())]


def test_the_papers_sets():
    assert Extend()(gk.load("baseline")) == gk.load("extended")
    assert Extend("autoge")(gk.load("mixed")) == gk.load("autoge")


@pytest.mark.parametrize("structure", ["arity", "balanced"])
def test_it_commutes_with_restructuring(structure):
    assert Extend("autoge")(gk.load(structure)) == Restructure(structure)(gk.load("autoge"))


@pytest.mark.parametrize(
    ("text", "dialect", "name", "expected"),
    [
        ("<e> ::= (<e>+<e>) | x", None, "log", "<e> ::= log(abs(<e>))"),
        ("<e> ::= (<e>+<e>) | x", None, "inv", "<e> ::= (1/<e>)"),
        ("<e> ::= <e>+<e> | x", None, "inv", "<e> ::= (1/(<e>))"),
        ("<e> ::= <e>+<e> | x", "ponyge2", "tanh", "<e> ::= np.tanh(<e>)"),
        ("<e> ::= <e>+<e> | x[:, 0]", None, "log", "<e> ::= plog(<e>)"),
        ("<e> ::= pdiv(<e>,<e>) | x[0]", None, "inv", "<e> ::= pdiv(1,<e>)"),
        ("<e> ::= math.sin(<e>) | x", None, "cos", "<e> ::= math.cos(<e>)"),
        ("<e> ::= <f>(<e>) | x\n<f> ::= sin | cos", "sge", "sqrt", "<f> ::= _sqrt_"),
        ("<e> ::= <f>(<e>) | x\n<f> ::= sin | cos", None, "cube", "<e> ::= pow(<e>, 3)"),
        ("<e> ::= <e><o><e> | x\n<o> ::= + | -", None, "mul", "<o> ::= *"),
        ("<e> ::= <o> | x\n<o> ::= add(<e>,<e>) | neg(<e>)", None, "sin", "<o> ::= sin(<e>)"),
        ("<b> ::= not(<b>) | <n> == 0\n<n> ::= <n>+<n> | x", None, "sin", "<n> ::= sin(<n>)"),
        ("<e> ::= <e>+<e> | x", None, "erf(<e>)", "<e> ::= erf(<e>)"),
        ("<e> ::= <e>+<e> | <v>\n<v> ::= x", None, "<v> ::= x | y", "<v> ::= y"),
    ],
)
def test_structure_and_spelling(text, dialect, name, expected):
    assert added(text, name, dialect=dialect) == [expected]


def test_what_is_there_in_another_spelling_is_not_added():
    text = "<e> ::= np.sin(<e>) | <f>(<e>) | <e>**2 | <e>*<e> | x\n<f> ::= plog | psqrt"
    assert added(text, "sin", "log", "sqrt", "square", "mul") == []


def test_names_may_be_listed_with_commas():
    assert added("<e> ::= (<e>+<e>) | x", "sin, cos") == ["<e> ::= sin(<e>)", "<e> ::= cos(<e>)"]


def test_rule_names_the_place():
    text = "<s> ::= <f>(<v>)\n<f> ::= np.sin\n<v> ::= x"
    assert added(text, "y", "2.5", rule="v") == ["<v> ::= y", "<v> ::= 2.5"]
    assert added(text, "tanh", rule="<f>") == ["<f> ::= np.tanh"]


def test_an_arity_with_no_rule_yet_gets_one():
    grammar = Restructure("arity")(gk.parse("<e> ::= <e>+<e> | x"))
    extended = Extend("sin")(grammar)
    assert alternatives(extended, "<e>") == ["<e1>", "<e2>", "x"]
    assert alternatives(extended, "<e1>") == ["sin(<e>)"]


@pytest.mark.parametrize(
    ("dialect", "name", "words"),
    [("sge", "tanh", "SGE has no function tanh"), (None, "sqr", "--define.*did you mean sqrt")],
)
def test_a_function_that_the_tool_lacks(dialect, name, words):
    with pytest.warns(gk.Notice, match=words):
        assert added("<e> ::= <e>+<e> | x", name, dialect=dialect) == [f"<e> ::= {name}(<e>)"]


def test_maths_in_a_rule_that_has_none_draws_a_warning():
    with pytest.warns(gk.Notice, match="<line> has no arithmetic"):
        added("<line> ::= repeat(<line>) | move()", "tanh")


def test_new_rules_must_be_used_and_used_rules_defined():
    assert len(added("<e> ::= <e>+<e> | x", "<e> ::= <c>", "<c> ::= 1 | 2")) == 3
    with pytest.raises(gk.GrammarError, match="nearest is <expr>"):
        Extend("<exp> ::= 1")(gk.load("mixed"))
    with pytest.raises(gk.GrammarError, match="<c>"):
        Extend("<expr> ::= <c>")(gk.load("mixed"))


@given(grammars(), st.lists(st.sampled_from(FUNCTIONS), max_size=3))
def test_twice_is_once_and_nothing_is_lost(grammar, names):
    grammar = Extend("<r0> ::= x | (<r0>+<r0>)")(grammar)
    extend = Extend(*names, rule="<r0>")
    extended = extend(grammar)
    assert extend(extended) == extended == gk.parse(str(extended))
    assert set(grammar.choices()) <= set(extended.choices())


PRECEDENCE = "<e> ::= <e>+<t> | <t>\n<t> ::= <t>*<f> | <f>\n<f> ::= (<e>) | sin(<e>) | x"


@pytest.mark.parametrize(
    ("text", "names", "expected"),
    [
        ("<e> ::= Math.sin(<e>) | x", "sin log", ["<e> ::= Math.log(Math.abs(<e>))"]),
        ("<e> ::= std::sin(<e>) | x", "cos", ["<e> ::= std::cos(<e>)"]),
        ("<e> ::= math.sin(<e>) | x", "log", ["<e> ::= math.log(abs(<e>))"]),
        ("<e> ::= torch.add(<e>,<e>) | x[:,0]", "add min", ["<e> ::= torch.minimum(<e>,<e>)"]),
        ("<e> ::= jnp.exp(<e>) | x", "tanh", ["<e> ::= jnp.tanh(<e>)"]),
        ("<e> ::= np.multiply(<e>,<e>) | psin(<e>) | safe_div(<e>,<e>) | x", "mul sin div", []),
        ("<e> ::= <e><o><e> | x\n<o> ::= + | \\eb_div_\\eb", "div", []),
        (PRECEDENCE, "tanh mul add", ["<f> ::= tanh(<e>)"]),
        (PRECEDENCE, "inv", ["<f> ::= (1/(<e>))"]),
        ("<e> ::= (<e>+<e>) | (- <e>) | x", "neg sin", ["<e> ::= sin(<e>)"]),
    ],
)
def test_it_follows_the_grammars_own_modules_and_operands(text, names, expected):
    assert added(text, *names.split()) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<e> ::= (+ <e> <e>) | (sin <e>) | x", ["<e> ::= (* <e> <e>)", "<e> ::= (log <e>)"]),
        ("<e> ::= <e> <e> + | <e> sin | x", ["<e> ::= <e> <e> *", "<e> ::= <e> log"]),
        ("<e> ::= + <e> <e> | sin <e> | x", ["<e> ::= * <e> <e>", "<e> ::= log <e>"]),
        (
            "<e> ::= (<b> <e> <e>) | (<u> <e>) | x\n<b> ::= + | -\n<u> ::= sin | cos",
            ["<b> ::= *", "<u> ::= log"],
        ),
        ("<e> ::= <e> <e> <b> | <e> sin | x\n<b> ::= + | -", ["<e> ::= <e> log", "<b> ::= *"]),
    ],
)
def test_prefix_and_postfix_grammars_keep_their_notation(text, expected):
    with pytest.warns(gk.Notice, match="your interpreter must have a function log"):
        assert added(text, "add", "sin", "mul", "log") == expected


def test_a_new_ending_keeps_the_balance():
    extend = Extend("1.5", "2.5")
    extended = extend(gk.load("balanced"))
    assert extended == extend(extended)
    assert not gk.diff(extended, Restructure("balanced")(extend(gk.load("mixed"))))


def test_two_endings_are_no_sign_of_balance():
    extended = Extend("sin")(gk.parse("<e> ::= <e2> | x | y\n<e2> ::= <e>+<e>"))
    assert alternatives(extended, "<e>") == ["<e1>", "<e2>", "<e0>"]
