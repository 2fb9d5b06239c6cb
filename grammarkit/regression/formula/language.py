"""What the names in a formula mean: the table's columns, built-in functions and the user's own."""

import difflib
import keyword
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from grammarkit.errors import GrammarError, SettingsError
from grammarkit.regression.formula import functions, parser
from grammarkit.regression.formula.parser import OPERAND_DUE, OPERATOR_DUE, Program, Vocabulary

MAX_STEPS = 200
_DEFINITION = re.compile(r"\s*([^\W\d][\w.]*)\s*(?:\(([\w\s,]*)\))?\s*=(?!=)(.+)", re.DOTALL)
_POSITIONAL_NAME = re.compile(r"[xX]\d+")


class Node(NamedTuple):
    """One node of a postfix program; see `Program`. Its token is `text[begin:end]`, in bytes."""

    operation: int
    number: int
    value: float
    begin: int
    end: int


@dataclass(frozen=True)
class Operation:
    """A primitive, or a definition. In a `body`, column -1 - i is parameter i."""

    name: str
    arity: int
    body: tuple[Node, ...] = ()
    definition: str = ""
    steps: int = 1  # how many primitives it comes to


class FormulaError(GrammarError):
    """A text is no formula. `span` is the offending part, in bytes."""

    def __init__(self, cause: str, remedy: str, span: tuple[int, int]) -> None:
        super().__init__(f"{cause}; {remedy}")
        self.args = (cause, remedy, span)
        self.cause, self.remedy, self.span = self.args


@dataclass(frozen=True)
class Language:
    """`names` are the columns' identifiers, and `headers` what the user's table calls them."""

    names: tuple[str, ...]
    headers: tuple[str | None, ...] = ()
    definitions: tuple[str, ...] = ()

    @cached_property
    def operations(self) -> tuple[Operation, ...]:
        """Primitives, then built-in definitions, then the user's."""
        operations = _built_in()
        for definition in self.definitions:
            operations += (_define(definition, operations, self),)
        return operations

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return _vocabulary(self, self.operations)

    @cached_property
    def compiled_vocabulary(self) -> Vocabulary:
        *tables, positions, conjunction = self.vocabulary
        return Vocabulary._make([*map(np.array, tables), positions, conjunction])

    def read(self, text: str) -> tuple[Node, ...]:
        return _read(text, self.vocabulary, self, self.operations)

    def __reduce__(self) -> tuple[type[Language], tuple[object, ...]]:
        return Language, (self.names, self.headers, self.definitions)


def reserved_names(definitions: Sequence[str] = ()) -> frozenset[str]:
    """What a column's identifier must not be, lest it hide a function in the formula's text."""
    defined = (match[1] for text in definitions if (match := _DEFINITION.fullmatch(text)))
    built_in = (operation.name for operation in _built_in() if operation.arity)
    return frozenset({*built_in, *functions.ALIASES, *functions.MODULES, *defined})


@cache
def _built_in() -> tuple[Operation, ...]:
    primitives = tuple(
        Operation(name, getattr(getattr(np, name), "nin", 3)) for name in functions.PRIMITIVES
    )
    heads = [_split(definition) for definition in functions.DEFINITIONS]
    declared = primitives + tuple(Operation(name, len(names)) for name, names, _ in heads)
    words = _vocabulary(Language(()), declared, "abc")
    operations = primitives
    for (name, names, body), definition in zip(heads, functions.DEFINITIONS, strict=True):
        nodes = _read(body, words, Language(()), declared)
        operations += (Operation(name, len(names), nodes, definition, _steps(nodes, operations)),)
    return operations


def _steps(body: Sequence[Node], operations: Sequence[Operation]) -> int:
    return sum(operations[node.operation].steps for node in body if node.operation >= 0) or 1


def _split(definition: str) -> tuple[str, list[str], str]:
    match = _DEFINITION.fullmatch(definition)
    parameters = match[2].replace(",", " ").split() if match and match[2] else []
    if not match or len(set(parameters)) < len(parameters):
        raise SettingsError(
            f"cannot read the definition {definition!r}; write it as 'sig(a)=1/(1+exp(-a))'"
        )
    return match[1], parameters, match[3].strip()


def _define(definition: str, earlier: tuple[Operation, ...], language: Language) -> Operation:
    name, parameters, body = _split(definition)
    if keyword.iskeyword(name):
        raise SettingsError(f"cannot define {name!r}, which is a Python keyword; rename it")
    try:
        nodes = _read(body, _vocabulary(language, earlier, parameters), language, earlier)
    except FormulaError as error:
        raise SettingsError(f"in the definition {definition!r}: {error}") from None
    steps = _steps(nodes, earlier)
    if steps > MAX_STEPS:
        raise SettingsError(f"{name} comes to over {MAX_STEPS} operations; simplify it")
    return Operation(name, len(parameters), nodes, definition.strip(), steps)


def _tokens(
    language: Language, operations: Sequence[Operation], parameters: Sequence[str]
) -> Iterator[tuple[int, str, int, int, int]]:
    """Seed, text, kind, meaning and precedence of each token. Later ones hide earlier ones."""
    built_in = len(functions.PRIMITIVES) + len(functions.DEFINITIONS)
    number = {operation.name: index for index, operation in enumerate(operations[:built_in])}

    def named(name: str, index: int) -> tuple[int, str, int, int, int]:
        if operations[index].arity:
            return OPERAND_DUE, f"{name}(", parser.CALL, index, 0
        return OPERAND_DUE, name, parser.NAMED_VALUE, index, 0

    for name, index in (number | {a: number[n] for a, n in functions.ALIASES.items()}).items():
        for prefix in ("", *(f"{module}." for module in functions.MODULES)):
            yield named(prefix + name, index)
    for text, (name, precedence) in functions.PREFIX_OPERATORS.items():
        yield OPERAND_DUE, text, parser.PREFIX, number[name], precedence
    for text in (*functions.INFIX_OPERATORS, *functions.ESCAPED_OPERATORS):
        name, precedence = functions.INFIX_OPERATORS[functions.ESCAPED_OPERATORS.get(text, text)]
        yield OPERATOR_DUE, text, parser.INFIX, number[name], precedence
    for text, kind in (("if", parser.IF), ("else", parser.ELSE)):
        yield OPERATOR_DUE, text, kind, number["conditional"], functions.CONDITIONAL
    yield OPERAND_DUE, "c[", parser.FITTED, 0, 0
    positions = len(language.names)
    headed = any(header and _POSITIONAL_NAME.fullmatch(header) for header in language.headers)
    for letter in "xX":
        yield OPERAND_DUE, f"{letter}[", parser.BY_POSITION, 0, 0
        for column in range(0 if headed else positions):
            yield OPERAND_DUE, f"{letter}{column}", parser.NAMED_COLUMN, column, 0
        if positions == 1:
            yield OPERAND_DUE, letter, parser.NAMED_COLUMN, 0, 0
    for column, header in (*enumerate(language.headers), *enumerate(language.names)):
        if header is not None:
            yield parser.BY_NAME, header, parser.NAMED_COLUMN, column, 0
            if header.isidentifier() and not keyword.iskeyword(header):
                yield OPERAND_DUE, header, parser.NAMED_COLUMN, column, 0
    for index in range(built_in, len(operations)):
        yield named(operations[index].name, index)
    for index, name in enumerate(parameters):
        yield OPERAND_DUE, name, parser.NAMED_COLUMN, -1 - index, 0


def _vocabulary(
    language: Language, operations: Sequence[Operation], parameters: Sequence[str] = ()
) -> Vocabulary:
    tokens = list(_tokens(language, operations, parameters))
    size = 4 << len(tokens).bit_length()
    keys, kinds, meanings, precedences = ([0] * size for _ in range(4))
    longest = [0] * 256
    for seed, text, kind, meaning, precedence in tokens:
        spelling = text.encode(errors="surrogatepass")
        key = parser.token_key(seed, spelling, 0, len(spelling))
        at = parser.find(keys, key)
        keys[at], kinds[at], meanings[at], precedences[at] = key, kind, meaning, precedence
        if precedence:
            longest[spelling[0]] = max(longest[spelling[0]], len(spelling))
    return Vocabulary(
        keys,
        kinds,
        meanings,
        precedences,
        longest,
        [operation.arity for operation in operations],
        len(language.names),
        [operation.name for operation in operations].index("first_false"),
    )


def _read(
    text: str, words: Vocabulary, language: Language, operations: Sequence[Operation]
) -> tuple[Node, ...]:
    raw = text.encode(errors="surrogatepass")
    for room in (min(len(raw) + 8, parser.MAX_NODES), parser.MAX_NODES):
        program = Program.empty(room, compiled=False)
        if (count := parser.parse(words, raw, 0, len(raw), program)) != parser.TOO_LONG:
            break
    if count < 0:
        raise _explain(count, raw, program.fault, language, operations)
    columns = (program.operation, program.number, program.value, program.begin, program.end)
    return tuple(
        # The parser's arithmetic can be a last digit off, which only a search can ignore.
        node._replace(value=float(raw[node.begin : node.end]))
        if node.operation == parser.CONSTANT and node.number < 0
        else node
        for node in map(Node, *(column[:count] for column in columns), strict=True)
    )


def _explain(
    reason: int, raw: bytes, fault: list[int], language: Language, operations: Sequence[Operation]
) -> FormulaError:
    token = raw[fault[0] : fault[1]].decode(errors="replace")
    name, span = token.rstrip("([ "), (fault[0], fault[1])
    arities = {operation.name: operation.arity for operation in operations if operation.arity}
    arities |= {alias: arities[meant] for alias, meant in functions.ALIASES.items()}

    def nearest(known: Sequence[str]) -> str:
        close = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.7)
        return f"did you mean {close[0]}? Otherwise " if close else ""

    match reason:
        case parser.TOO_LONG:
            return FormulaError(f"a formula has over {parser.MAX_NODES} nodes", "shorten it", span)
        case parser.WRONG_ARITY:
            arity = arities.get(name) or arities[name.rpartition(".")[2]]
            cause = f"{name} takes {arity} argument{'s' * (arity > 1)}, and gets another number"
            return FormulaError(cause, f"give it {arity}, or redefine it with --define", span)
        case parser.UNKNOWN_FUNCTION:
            remedy = f"define it: --define '{name}(a)=...', or functions=[...] in Python"
            return FormulaError(f"unknown function {name}", nearest(list(arities)) + remedy, span)
        case parser.UNKNOWN_VARIABLE:
            count = len(language.names)
            listed = ", ".join(language.names[:8]) + ", ..." * (count > 8)
            remedy = f"the table has {count} columns, x[0] to x[{count - 1}]: {listed}"
            if name.isidentifier():
                remedy = f"{nearest(language.names)}define it: --define '{name}=x[0]'; {remedy}"
            return FormulaError(f"unknown variable {name}", remedy, span)
    shown = raw[max(0, span[0] - 40) : span[1] + 20].decode(errors="replace")
    cause = f"unexpected {token!r}" if token else "it ends too soon"
    return FormulaError(f"{shown!r} is no formula: {cause}", "write it as Python would", span)
