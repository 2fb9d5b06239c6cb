"""How each GE tool reads and spells a grammar, as plain data."""

from dataclasses import dataclass, replace
from typing import Literal

from grammarkit.errors import SettingsError


@dataclass(frozen=True, eq=False)
class Dialect:
    """The patterns are regular expressions; `functions` are templates over their operands."""

    key: str | None
    tool: str
    name: str  # a non-terminal, with its brackets
    text: str  # an alternative, without the blanks round it
    comment: str
    blank: str
    repeated_rule: Literal["append", "ignore", "refuse"]
    # What may start the next line of a rule.
    continuation: Literal["anything", "bar", "nothing"]
    keeps_empty: bool
    has_ranges: bool
    variable: str  # a column of the data, by position
    functions: frozendict[str, str]

    @property
    def head(self) -> str:
        return _head(self.name, across_lines=self.continuation == "anything")

    @property
    def plain_bar(self) -> str:
        """A bar with nothing round it but layout that the tool accepts, and text after it."""
        before = r"[ \t]*+" if self.continuation == "nothing" else r"\s*+"
        after = r"\s*+" if self.continuation == "anything" else r"[ \t]*+"
        return rf"{before}\|{after}(?!\s|{LINE_JOIN}|{self.head})"

    @property
    def texts(self) -> str:
        """Alternatives between plain bars. As one token, a long list costs Lark nothing."""
        return rf"{self.text}(?:{self.plain_bar}{self.text})*+"


def _head(name: str, *, across_lines: bool = True) -> str:
    return name + (r"\s*+::=" if across_lines else r"[ \t]*+::=")


def _quoted(quote: str) -> str:
    # A quoted backslash that ends an alternative must not swallow the next alternative.
    backslash = rf"{quote}\\{quote}(?=[ \t]*+(?:[|\r\n]|\Z))"
    return rf"{backslash}|{quote}(?:[^{quote}\\\r\n]|\\[^\r\n])*+{quote}"


def _ponyge2_text(name: str) -> str:
    return rf"""(?:\s*+(?:[^\s'"|#<\\]++|(?!{_head(name)})<|\\[\\'"|#<]?|{QUOTED}))++"""


DOUBLE_QUOTED = r'"(?:[^"\\\r\n]|\\(?:\r\n|[\s\S]))*+"'
QUOTED = f"""{_quoted('"')}|{_quoted("'")}"""
LINE_JOIN = r"\\(?:\r\n?|\n)"
_NEVER = r"[^\s\S]"
# The bound on a name's length keeps a long run of `<` from taking quadratic time.
_PONYGE2_NAME = r"<[^>|\s]{1,200}+>"
_DEFAULT_NAME = r"<[^<>|\s]++>"
_GRAPE_NAME = r"<[\w(),.-]++>"

_NUMPY = frozendict(
    {name: f"np.{name}({{0}})" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp")},
    abs="np.abs({0})",
    pow="np.power({0}, {1})",
    log="plog({0})",
    sqrt="psqrt({0})",
    div="pdiv({0}, {1})",
)
_PLAIN = frozendict(
    {name: f"{name}({{0}})" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp")},
    abs="abs({0})",
    pow="pow({0}, {1})",
    log="log(abs({0}))",
    sqrt="sqrt(abs({0}))",
)

PONYGE2 = Dialect(
    key="ponyge2",
    tool="PonyGE2",
    name=_PONYGE2_NAME,
    text=_ponyge2_text(_PONYGE2_NAME),
    comment=r"#[^\r\n]*+",
    blank=r"\s++",
    repeated_rule="refuse",
    continuation="anything",
    keeps_empty=False,
    has_ranges=True,
    variable="x[:, {0}]",
    functions=_NUMPY | {"aq": "aq({0}, {1})"},
)
DEFAULT = replace(
    PONYGE2,
    key=None,
    tool="grammarkit",
    name=_DEFAULT_NAME,
    text=_ponyge2_text(_DEFAULT_NAME),
    repeated_rule="append",
    variable="x[{0}]",
    functions=_PLAIN | {"div": "pdiv({0}, {1})", "aq": "aq({0}, {1})"},
)
GRAPE = Dialect(
    key="grape",
    tool="GRAPE",
    name=_GRAPE_NAME,
    text=rf"(?:\s*+(?:[^\s|<]++|(?!{_head(_GRAPE_NAME)})<))++",
    comment=_NEVER,
    blank=r"\s++",
    repeated_rule="ignore",
    continuation="anything",
    keeps_empty=True,
    has_ranges=False,
    variable="x[{0}]",
    functions=_NUMPY,
)
LIBGE = Dialect(
    key="libge",
    tool="libGE",
    name=r'<[^<>|"\r\n]++>',
    text=rf'(?:(?:[^\S\r\n]|{LINE_JOIN})*+(?:[^\s"|\\]++|\\[^\r\n]|{DOUBLE_QUOTED}))++',
    # libGE 0.26 refuses comment lines, but variants of it are in use that skip them.
    comment=r"(?<![^\r\n])[^\S\r\n]*+#[^\r\n]*+",
    blank=rf"(?:[^\S\r\n]|{LINE_JOIN})++|[\r\n]++",
    repeated_rule="append",
    continuation="bar",
    keeps_empty=True,
    has_ranges=False,
    variable="x[{0}]",
    functions=_PLAIN,
)
SGE = Dialect(
    key="sge",
    tool="SGE",
    name=r"<[^>|\r\n]{1,200}+>",
    text=r"(?:[^\S\r\n]*+[^\s|]++)++",
    comment=r"(?<![^\r\n])#[^\r\n]*+",
    blank=r"\s++",
    repeated_rule="ignore",
    continuation="nothing",
    keeps_empty=True,
    has_ranges=False,
    variable="x[{0}]",
    functions=frozendict(
        sin="sin({0})",
        cos="cos({0})",
        exp="_exp_({0})",
        abs="abs({0})",
        pow="pow({0}, {1})",
        log="_log_({0})",
        sqrt="_sqrt_({0})",
        div="protdiv({0}, {1})",
        inv="_inv_({0})",
    ),
)

DIALECTS = frozendict({dialect.key: dialect for dialect in (DEFAULT, PONYGE2, GRAPE, LIBGE, SGE)})
# What SGE writes for characters that its reader cannot take. Longer ones come first.
SGE_ESCAPES = frozendict({r"\le": "<=", r"\ge": ">=", r"\l": "<", r"\g": ">", r"\eb": "|"})

_MATHS = ("tan", "sinh", "cosh", "tanh", "arcsin", "arccos", "arctan", "log10")
# Each row names one function in PonyGE2, GRAPE, libGE and SGE, with None where a tool lacks it.
# libGE has no functions of its own, so it gets the names of C's maths library.
SYNONYM_COLUMNS = ("ponyge2", "grape", "libge", "sge")
SYNONYMS: tuple[tuple[str | None, ...], ...] = (
    *((f"np.{name}", f"np.{name}", name, name) for name in ("sin", "cos")),
    *((f"np.{name}", f"np.{name}", name.replace("arc", "a"), None) for name in _MATHS),
    # SGE has only protected forms, which agree with these wherever these are defined.
    *((f"np.{name}", f"np.{name}", name, f"_{name}_") for name in ("exp", "log", "sqrt")),
    ("np.abs", "np.abs", "abs", "abs"),
    ("np.power", "np.power", "pow", "pow"),
    ("pdiv", "pdiv", None, "protdiv"),
    ("psqrt", "psqrt", None, "_sqrt_"),
    ("plog", "plog", None, None),
    ("np.add", "add", None, None),
    ("np.subtract", "sub", None, None),
    ("np.multiply", "mul", None, None),
    ("np.logical_and", "and_", None, None),
    ("np.logical_or", "or_", None, None),
    ("np.logical_not", "not_", None, None),
    ("np.greater_equal", "greater_than_or_equal", None, None),
    ("np.less_equal", "less_than_or_equal", None, None),
    ("np.where", "if_", None, None),
    *((name, None, None, None) for name in ("aq", "rlog", "psqrt2", "ppow", "ppow2")),
    *((None, name, None, None) for name in ("nand_", "nor_")),
    *((None, None, None, name) for name in ("_log_", "_inv_", "_div_")),
)
# What PonyGE2 can bind by itself in `GE_RANGE`.
DATASET_PARAMETERS = ("dataset_n_vars", "dataset_n_is", "dataset_n_os")


def named(key: str | None) -> Dialect:
    if key not in DIALECTS:
        known = ", ".join(filter(None, DIALECTS))
        raise SettingsError(f"dialect must be None or one of {known}, got {key!r}")
    return DIALECTS[key]
