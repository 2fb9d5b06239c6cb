"""The functions that `Extend` knows by name: how to recognise them, and how to spell them."""

import re
from typing import NamedTuple

from grammarkit.grammar import dialects
from grammarkit.grammar.ir import Grammar, Production, Terminal

_OF_2023 = ("square", "cube", "sin", "cos", "tanh", "exp", "log", "sqrt", "inv")
_OF_2021 = (
    *("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "negexp"),
    *("square", "cube", "neg", "log", "sqrt", "inv"),
)
SETS = frozendict(extended=_OF_2023, ali2023=_OF_2023, autoge=_OF_2021, ali2021=_OF_2021)

# Each pattern matches a production's text with # for operands, less brackets, blanks and modules.
_PATTERNS = frozendict(
    {name: rf"_?{name}_?#" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "abs")},
    negexp=r"_?exp_?-(1\*)?#",
    log=r"[pr_]?(log|ln)_?(abs)?#",
    sqrt=r"[p_]?sqrt_?(abs)?#",
    square=r"(pow|power)#,2|#\*\*2|square#",
    cube=r"(pow|power)#,3|#\*\*3|cube#",
    inv=r"1(\.0)?/#|(pdiv|protdiv)1,#|_?inv_?#",
    neg=r"-(1\*)?#|neg#",
    add=r"#\+#|add#,#",
    sub=r"#-#|sub#,#",
    mul=r"#\*#|mul#,#",
    div=r"#/#|(p|prot)?div#,#|#\|_div_\|#",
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
_KNOWN = re.compile("|".join(f"(?P<{name}>{form})" for name, form in _PATTERNS.items()))
_NOISE = re.compile(r"[\s()]|\b(np|numpy|math)\.")
_OF_SGE = re.compile(r"_(div|exp|log|sqrt|inv)_|protdiv")
_OF_NUMPY = re.compile(r"\b(pdiv|plog|rlog|psqrt)\b|x\[:,")
_PLAIN = re.compile(r"\b(sin|cos|tanh?|exp|log|sqrt|pow)\b")


class Style(NamedTuple):
    """How a grammar is written: for which tool, and with what habits."""

    dialect: dialects.Dialect
    module: str
    comma: str
    operand: str  # `({})` where an operand may be a bare sum, and `{}` where it cannot
    is_guess: bool  # nothing in the grammar shows which tool it is for

    def spell(self, name: str) -> tuple[str, bool]:
        """A template over operands, and whether the tool has that function."""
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
            template = re.sub(
                r"\b(?=(sinh?|cosh?|tanh?|exp|log|sqrt|pow)\()", self.module, template
            )
        return template, name in known


def style_of(grammar: Grammar, *, needs_brackets: bool) -> Style:
    """A grammar read with no dialect gives its tool away by the functions that it has."""
    text = "\n".join(outline(p) for rule in grammar.rules for p in rule.productions)
    key = grammar.dialect
    if key is None and _OF_SGE.search(text):
        key = "sge"
    elif key is None and ("np." in text or (_OF_NUMPY.search(text) and not _PLAIN.search(text))):
        key = "ponyge2" if "x[:," in text or "aq(" in text else "grape"
    dialect = dialects.named(key)
    module = "math." if "math." in text and "np." not in dialect.functions["sin"] else ""
    comma = "," if re.search(r"#,\S", text) else ", "
    is_guess = key is None and not _PLAIN.search(text)
    return Style(dialect, module, comma, "({})" if needs_brackets else "{}", is_guess)


def outline(production: Production) -> str:
    return "".join([s.text if isinstance(s, Terminal) else "#" for s in production.symbols])


def function_in(text: str) -> str | None:
    """Which known function an outline applies, however it is spelled."""
    found = _KNOWN.fullmatch(_NOISE.sub("", text).lower())
    return found and found.lastgroup
