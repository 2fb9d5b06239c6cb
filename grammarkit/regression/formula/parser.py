"""The one parser of formulas: bytes to postfix, with no recursion. It runs as it is or compiled."""

# Compiled, `a == x or a == y` is quicker to build than `a in (x, y)`.
# ruff: noqa: SIM109

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from grammarkit.compiled import inlined, subroutine
from grammarkit.regression.formula.functions import CHAIN, COMPARISON, CONDITIONAL, POWER

# Lists or bytes where the parser runs as Python, and NumPy arrays where it runs compiled.
type Cells = Any

MAX_NODES = 10_000
# What `Program.operation` holds for a leaf.
COLUMN, CONSTANT = -1, -2
# What a token is.
INFIX, PREFIX, CALL, NAMED_VALUE, NAMED_COLUMN, BY_POSITION, BY_NAME, FITTED, IF, ELSE = range(10)
# The same text is another token where an operand is due than where an operator is.
OPERAND_DUE, OPERATOR_DUE = 1, 2
# Why a text is no formula.
TOO_LONG, SYNTAX, UNKNOWN_FUNCTION, UNKNOWN_VARIABLE, WRONG_ARITY = range(-5, 0)

_GROUP, _CONDITION = -1, -2
_OPEN, _CLOSE, _COMMA, _DOT, _PLUS, _MINUS, _ZERO, _COLON = b"(),.+-0:"
_OPEN_SQUARE, _CLOSE_SQUARE, _QUOTE, _DOUBLE_QUOTE, _LOWER_E, _UPPER_E, _SPACE = b"[]'\"eE "


class Vocabulary(NamedTuple):
    """A hash table of tokens, open-addressed; a key of 0 marks a free entry."""

    key: Cells
    kind: Cells
    meaning: Cells  # an operation or a column
    precedence: Cells
    longest_symbol: Cells  # first byte -> length of the longest operator that starts with it
    arity: Cells  # operation -> its number of operands
    positions: int  # how many columns `x[i]` can reach
    conjunction: int  # the operation that joins a chain of comparisons


class Program(NamedTuple):
    """A formula's nodes in postfix order, with room for the parser and the evaluator to work."""

    operation: Cells
    number: Cells  # a leaf's column; for a constant the i of `c[i]`, or -1
    value: Cells  # a constant's value; `c[i]` starts at 1
    size: Cells  # of the subtree that ends here
    begin: Cells  # of the node's token in the text
    end: Cells
    waiting: Cells  # the parser's stack, five cells an entry
    fault: Cells  # begin and end of the text that made parsing fail

    @classmethod
    def empty(cls, nodes: int = MAX_NODES, *, compiled: bool = True) -> Program:
        zeros: Callable[[int, type], Cells] = np.zeros if compiled else lambda n, of: [of()] * n
        lengths = dict.fromkeys(cls._fields, nodes) | {"waiting": 5 * nodes, "fault": 2}
        return cls(*(zeros(n, float if name == "value" else int) for name, n in lengths.items()))


@inlined
def token_key(seed: int, text: Cells, begin: int, end: int) -> int:
    key = seed
    for at in range(begin, end):
        key = _extend(key, text[at])
    return key


@subroutine
def _extend(key: int, byte: int) -> int:
    return (key * 1099511628211 + byte) & 0x3FFFFFFFFFFFFFFF


@inlined
def find(keys: Cells, key: int) -> int:
    """The entry that holds a key, or else the free one where it belongs."""
    entry = (key ^ (key >> 23)) & (len(keys) - 1)
    while keys[entry] != key and keys[entry] != 0:
        entry = (entry + 1) & (len(keys) - 1)
    return entry


@subroutine
def _is_digit(byte: int) -> bool:
    return _ZERO <= byte <= _ZERO + 9


@subroutine
def _is_letter(byte: int) -> bool:
    return 97 <= (byte | 32) <= 122 or byte == 95 or byte >= 128


@subroutine
def _peek(text: Cells, at: int, end: int) -> int:
    return text[at] + 0 if at < end else 0


@inlined
def _skip_blanks(text: Cells, at: int, end: int) -> int:
    while at < end and text[at] <= _SPACE:
        at += 1
    return at


@inlined
def _digits(text: Cells, at: int, end: int, value: float) -> tuple[int, float]:
    while at < end and _is_digit(text[at]):
        value = 10.0 * value + (text[at] - _ZERO)
        at += 1
    return at, value


@inlined
def _number(text: Cells, at: int, end: int) -> tuple[int, float]:
    at, value = _digits(text, at, end, 0.0)
    exponent = 0.0
    if _peek(text, at, end) == _DOT:
        stop, value = _digits(text, at + 1, end, value)
        exponent, at = at + 1.0 - stop, stop
    if _peek(text, at, end) == _LOWER_E or _peek(text, at, end) == _UPPER_E:
        sign = _peek(text, at + 1, end)
        first = at + 1 + (sign == _PLUS or sign == _MINUS)
        stop, written = _digits(text, first, end, 0.0)
        if stop > first:
            exponent, at = exponent + (-written if sign == _MINUS else written), stop
    if exponent == 0:
        return at, value
    scale = 10.0 ** min(abs(exponent), 308.0)
    return at, value * scale if exponent > 0 else value / scale


@inlined
def _subscript(words: Vocabulary, text: Cells, at: int, end: int, limit: int) -> tuple[int, int]:
    """Read `3]`, `:, 3]` or `'name']`. Gives the end, and a number below `limit` or else -1."""
    at = _skip_blanks(text, at, end)
    if _peek(text, at, end) == _COLON:
        at = _skip_blanks(text, at + 1, end)
        at = _skip_blanks(text, at + (_peek(text, at, end) == _COMMA), end)
    quote, number = _peek(text, at, end), -1
    stop, value = _digits(text, at, end, 0.0)
    if stop > at and _peek(text, _skip_blanks(text, stop, end), end) == _CLOSE_SQUARE:
        number = int(value) if value < limit else -1
    else:
        # BNF takes the quotes off `x['name']`, so a name may come without them.
        quoted = quote == _QUOTE or quote == _DOUBLE_QUOTE
        stop = at + quoted
        while stop < end and text[stop] != (quote if quoted else _CLOSE_SQUARE):
            stop += 1
        entry = find(words.key, token_key(BY_NAME, text, at + quoted, stop))
        if words.key[entry]:
            number = words.meaning[entry]
        stop += quoted
    stop = _skip_blanks(text, stop, end)
    while stop < end and text[stop] != _CLOSE_SQUARE:
        stop, number = stop + 1, -1
    return min(stop + 1, end), number if stop < end else -1


@inlined
def _token(words: Vocabulary, text: Cells, at: int, end: int, due: int) -> tuple[int, int]:
    """The end of the name or symbol at `at`, and its entry. An operand's takes in `(` or `[`."""
    stop = at + 1
    if not _is_letter(text[at]):
        for stop in range(min(at + words.longest_symbol[text[at]], end), at, -1):
            entry = find(words.key, token_key(due, text, at, stop))
            if words.key[entry]:
                return stop, entry
        return at + 1, -1
    while stop < end and (_is_letter(text[stop]) or _is_digit(text[stop]) or text[stop] == _DOT):
        stop += 1
    key = token_key(due, text, at, stop)
    after = _skip_blanks(text, stop, end)
    bracket = _peek(text, after, end)
    if due == OPERAND_DUE and (bracket == _OPEN or bracket == _OPEN_SQUARE):
        entry = find(words.key, _extend(key, bracket))
        if words.key[entry]:
            return after + 1, entry
        entry = find(words.key, key)
        known = words.key[entry] and words.kind[entry] == PREFIX
        return (stop, entry) if known else (after + 1, -1)
    entry = find(words.key, key)
    return stop, entry if words.key[entry] else -1


@inlined
def _emit(program: Program, count: int, operation: int, arity: int, begin: int, end: int) -> int:
    size = 1
    for _ in range(arity):
        size += program.size[count - size]
    program.operation[count], program.size[count] = operation, size
    program.begin[count], program.end[count] = begin, end
    return count + 1


@inlined
def _wait(program: Program, top: int, operation: int, precedence: int, begin: int, end: int) -> int:
    """Push an operator or, with precedence 0, a bracket. The last cell counts arguments."""
    waiting = program.waiting
    waiting[top], waiting[top + 1], waiting[top + 4] = operation, precedence, 1
    waiting[top + 2], waiting[top + 3] = begin, end
    return top + 5


@inlined
def _reduce(words: Vocabulary, program: Program, count: int, top: int, tighter_than: int) -> Cells:
    waiting = program.waiting
    while top and waiting[top - 4] > tighter_than:
        top -= 5
        arity = words.arity[waiting[top]]
        count = _emit(program, count, waiting[top], arity, waiting[top + 2], waiting[top + 3])
    return count, top


@inlined
def _fail(program: Program, why: int, begin: int, end: int) -> int:
    program.fault[0], program.fault[1] = begin, end
    return why


@subroutine
def parse(words: Vocabulary, text: Cells, begin: int, end: int, program: Program) -> int:
    """Parse `text[begin:end]`. Returns the number of nodes, or a negative reason."""
    waiting, room = program.waiting, len(program.operation) - 3
    count, top, due = 0, 0, OPERAND_DUE
    at = _skip_blanks(text, begin, end)
    while at < end:
        if count + top // 5 >= room:
            return _fail(program, TOO_LONG, at, end)
        byte, stop = text[at], at + 1
        if due == OPERAND_DUE and byte == _OPEN:
            top = _wait(program, top, _GROUP, 0, at, stop)
        elif due == OPERATOR_DUE and (byte == _CLOSE or byte == _COMMA):
            count, top = _reduce(words, program, count, top, 0)
            call = waiting[top - 5] if top else _CONDITION
            if call == _CONDITION or (call == _GROUP and byte == _COMMA):
                return _fail(program, SYNTAX, at, stop)
            if byte == _COMMA:
                waiting[top - 1] += 1
                due = OPERAND_DUE
            else:
                top -= 5
                if call != _GROUP:
                    if waiting[top + 4] != words.arity[call]:
                        return _fail(program, WRONG_ARITY, waiting[top + 2], waiting[top + 3])
                    arity = words.arity[call]
                    count = _emit(program, count, call, arity, waiting[top + 2], waiting[top + 3])
        elif due == OPERAND_DUE and _is_digit(_peek(text, at + (byte == _DOT), end)):
            stop, program.value[count] = _number(text, at, end)
            program.number[count] = -1
            count, due = _emit(program, count, CONSTANT, 0, at, stop), OPERATOR_DUE
        else:
            stop, entry = _token(words, text, at, end, due)
            if entry < 0:
                unknown = UNKNOWN_FUNCTION if text[stop - 1] == _OPEN else UNKNOWN_VARIABLE
                named = due == OPERAND_DUE and _is_letter(byte)
                return _fail(program, unknown if named else SYNTAX, at, stop)
            kind, meaning = words.kind[entry], words.meaning[entry]
            precedence = words.precedence[entry]
            if kind == PREFIX or kind == CALL:
                top = _wait(program, top, meaning, precedence, at, stop)
            elif due == OPERAND_DUE:
                operation = meaning if kind == NAMED_VALUE else COLUMN
                if kind == BY_POSITION or kind == FITTED:
                    limit = MAX_NODES if kind == FITTED else words.positions
                    stop, meaning = _subscript(words, text, stop, end, limit)
                    if kind == FITTED:
                        operation, program.value[count] = CONSTANT, 1.0
                    if meaning < 0:
                        return _fail(program, UNKNOWN_VARIABLE, at, stop)
                program.number[count] = meaning
                count, due = _emit(program, count, operation, 0, at, stop), OPERATOR_DUE
            else:
                # These wait for what follows: powers, conditionals and chains group from the right.
                waits = precedence == POWER or precedence == COMPARISON or kind == IF
                count, top = _reduce(words, program, count, top, precedence - 1 + waits)
                if kind == ELSE:
                    if not top or waiting[top - 5] != _CONDITION:
                        return _fail(program, SYNTAX, at, stop)
                    top -= 5
                elif kind == IF:
                    meaning, precedence = _CONDITION, precedence - CONDITIONAL
                elif precedence == COMPARISON and top and waiting[top - 4] == COMPARISON:
                    if count + program.size[count - 1] + top // 5 >= room:
                        return _fail(program, TOO_LONG, at, end)
                    count, top = _continue_chain(words, program, count, top)
                top, due = _wait(program, top, meaning, precedence, at, stop), OPERAND_DUE
        at = _skip_blanks(text, stop, end)
    if due == OPERAND_DUE:
        return _fail(program, SYNTAX, end, end)
    count, top = _reduce(words, program, count, top, 0)
    return _fail(program, SYNTAX, waiting[top - 3], waiting[top - 2]) if top else count


@inlined
def _continue_chain(words: Vocabulary, program: Program, count: int, top: int) -> tuple[int, int]:
    """`a < b < c` means `a < b and b < c`: close the first comparison, and repeat `b`."""
    first, last = count - program.size[count - 1], count
    count, top = _reduce(words, program, count, top, CHAIN)
    for node in range(first, last):
        program.operation[count], program.size[count] = program.operation[node], program.size[node]
        program.number[count], program.value[count] = program.number[node], program.value[node]
        program.begin[count], program.end[count] = program.begin[node], program.end[node]
        count += 1
    nowhere = program.end[last]
    return count, _wait(program, top, words.conjunction, CHAIN, nowhere, nowhere)
