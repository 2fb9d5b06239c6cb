"""The functions that `Extend` knows by name: how to recognise them, and how to spell them."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from grammarkit.grammar import dialects
from grammarkit.grammar.ir import Grammar, Production, Terminal

_OF_2023 = ("square", "cube", "sin", "cos", "tanh", "exp", "log", "sqrt", "inv")
_OF_2021 = (
    *("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "negexp"),
    *("square", "cube", "neg", "log", "sqrt", "inv"),
)
SETS = frozendict(extended=_OF_2023, ali2023=_OF_2023, autoge=_OF_2021, ali2021=_OF_2021)

# Each pattern matches a production's text with # for operands, less brackets, blanks, modules and
# the marks of a protected function, as in `pdiv`, `protected_div` and `_div_`.
_PATTERNS = frozendict(
    {name: f"{name}#" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp")},
    abs=r"f?abs#",
    negexp=r"exp-(1\*)?#",
    log=r"(log|ln)(abs)?#",
    sqrt=r"sqrt(abs)?#",
    square=r"(pow|power)#,2|#\*\*2|square#",
    cube=r"(pow|power)#,3|#\*\*3|cube#",
    inv=r"1(\.0)?/#|div1,#|(inv|reciprocal)#",
    neg=r"-(1\*)?#|neg(ative)?#",
    add=r"#\+#|(add|plus)#,#",
    sub=r"#-#|(sub|subtract|minus)#,#",
    mul=r"#\*#|(mul|mult|multiply|times)#,#",
    div=r"#/#|div(ide|ision)?#,#|#(\||\\eb)div(\||\\eb)#",
    aq=r"aq#,#|#/sqrt1\+pow#,2",
    pow=r"(pow|power)#,#|#\*\*#",
    min=r"min(imum)?#,#",
    max=r"max(imum)?#,#",
)
FUNCTIONS = tuple(_PATTERNS)
ALIASES = frozendict(
    ln="log", plog="log", psqrt="sqrt", pdiv="div", inverse="inv", pow2="square", pow3="cube"
)
SIGNS = frozendict(add="+", sub="-", mul="*", div="/")
_KNOWN = re.compile(
    "(?:p|r|prot|protected|safe|my)?(?:{})".format(
        "|".join(f"(?P<{name}>{form})" for name, form in _PATTERNS.items())
    )
)
_MODULE = r"(?<![\w.])(?:[A-Za-z]\w*+(?:\.|::))++"
_NOISE = re.compile(rf"[\s()_]|{_MODULE}")
_MATHS = "sinh?|cosh?|tanh?|exp|log|sqrt|pow"
_QUALIFIED = re.compile(rf"({_MODULE})(?:{_MATHS}|add)\b")
_OPERATOR = r"(?P<name>[\w.]++|[-+*/]{1,2})"
_OPERANDS = r"(?P<operands>#(?: +#)*+)"
_NOTATIONS = frozendict(
    {
        "({name} {operands})": re.compile(rf"\( *{_OPERATOR} +{_OPERANDS} *\)"),
        "{name} {operands}": re.compile(rf"{_OPERATOR} +{_OPERANDS}"),
        "{operands} {name}": re.compile(rf"{_OPERANDS} +{_OPERATOR}"),
    }
)
_BINARY = (*SIGNS, "aq", "pow", "min", "max")
_OF_SGE = re.compile(r"_(div|exp|log|sqrt|inv)_|protdiv")
_OF_NUMPY = re.compile(r"\b(pdiv|plog|rlog|psqrt)\b|x\[:,")
_PLAIN = re.compile(rf"\b({_MATHS})\b")


class Style(NamedTuple):
    """How a grammar is written: for which tool, and with what habits."""

    dialect: dialects.Dialect
    module: str
    comma: str
    operand: str  # `({})` where an operand may be a bare sum, and `{}` where it cannot
    is_guess: bool  # nothing in the grammar shows which tool it is for
    notation: str | None  # prefix or postfix, as a template; None for calls and infix signs

    def spell(self, name: str) -> tuple[str, bool]:
        """A template over operands, and whether the tool has that function."""
        if self.notation:
            operands = "{0} {1}" if name in _BINARY else "{0}"
            template = self.notation.format(name=SIGNS.get(name, name), operands=operands)
            return template, name in SIGNS
        known = dict(self.dialect.functions)
        is_numpy = "np." in known["sin"]
        first, second = self.operand.format("{0}"), self.operand.format("{1}")
        is_protected = "div" in known and self.dialect.key is not None
        known.setdefault("inv", known["div"].format(1, "{0}") if is_protected else f"(1/{first})")
        known |= {
            "square": known["pow"].format("{0}", 2),
            "cube": known["pow"].format("{0}", 3),
            "neg": f"(-1*{first})",
            "negexp": known["exp"].format(f"-1*{first}"),
            "min": "np.minimum({0}, {1})" if is_numpy else "min({0}, {1})",
            "max": "np.maximum({0}, {1})" if is_numpy else "max({0}, {1})",
        }
        for operation, sign in SIGNS.items():
            if operation != "div" or not is_protected:
                known[operation] = f"({first}{sign}{second})"
        unknown = f"{name}({{0}}, {{1}})" if name == "aq" else f"{name}({{0}})"
        template = known.get(name, unknown).replace(", ", self.comma)
        if self.module and name in known:
            template = re.sub(rf"\b({_MATHS}|abs|min|max)(?=\()", self._qualified, template)
        return template, name in known

    def _qualified(self, call: re.Match[str]) -> str:
        name = call[0]
        if self.module == "math." and name in ("abs", "min", "max"):
            return name
        if self.module.endswith(("numpy.", "np.", "torch.", "tf.")) and name in ("min", "max"):
            name += "imum"
        return self.module + name


def style_of(
    grammar: Grammar, operations: Sequence[str] = (), *, needs_brackets: bool = True
) -> Style:
    """A grammar read with no dialect gives its tool away by the functions that it has.

    `operations` are the outlines of those that a new one will stand among.
    """
    text = "\n".join(outline(p) for rule in grammar.rules for p in rule.productions)
    key = grammar.dialect
    modules = Counter(_QUALIFIED.findall(text))
    module = max(modules, key=modules.__getitem__, default="")
    is_numpy = re.search(r"\bnp\.", text) or (_OF_NUMPY.search(text) and not _PLAIN.search(text))
    if key is None and _OF_SGE.search(text):
        key = "sge"
    elif key is None and is_numpy and module in ("", "np."):
        key = "ponyge2" if "x[:," in text or "aq(" in text else "grape"
    dialect = dialects.named(key)
    if "np." in dialect.functions["sin"]:
        module = ""
    comma = "," if re.search(r"#,\S", text) else ", "
    is_guess = key is None and not _PLAIN.search(text)
    operand = "({})" if needs_brackets else "{}"
    return Style(dialect, module, comma, operand, is_guess, _notation(operations))


def _notation(operations: Sequence[str]) -> str | None:
    for notation, pattern in _NOTATIONS.items():
        found = [pattern.fullmatch(text.strip()) for text in operations]
        # `(not <e>)` and `- <e>` occur among infix operators too, so it takes a binary one to tell.
        if any(each and each["operands"] != "#" for each in found):
            return notation
    return None


def outline(production: Production) -> str:
    return "".join([s.text if isinstance(s, Terminal) else "#" for s in production.symbols])


def function_in(text: str) -> str | None:
    """Which known function an outline applies, however it is spelled."""
    if other := next(filter(None, (p.fullmatch(text.strip()) for p in _NOTATIONS.values())), None):
        name, operands = other["name"], other["operands"].split()
        is_infix = len(operands) > 1 and not name[-1].isalnum()
        text = name.join(operands) if is_infix else name + ",".join(operands)
    found = _KNOWN.fullmatch(_NOISE.sub("", text).lower())
    return found and found.lastgroup
