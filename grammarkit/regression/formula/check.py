"""Before a run starts: does a grammar derive formulas, in functions and columns that exist?"""

import random
from collections.abc import Callable, Iterator
from functools import lru_cache

from grammarkit.errors import Diagnostic, GrammarError
from grammarkit.genome.tables import FlatGrammar, Tables, flatten
from grammarkit.grammar.ir import Grammar
from grammarkit.regression.formula.formula import truth_of_nodes
from grammarkit.regression.formula.language import FormulaError, Language
from grammarkit.regression.formula.parser import MAX_NODES

_RANDOM_SENTENCES, _RANDOM_LEVELS, _MOST_FAULTS = 40, 5, 12

# Pieces of text, each with the production that wrote it.
type _Sentence = list[tuple[bytes, int]]


def require_formulas(grammar: Grammar, language: Language, truth_columns: frozenset[int]) -> None:
    """Tries each production in a small sentence, and then random sentences for combinations."""
    flat, faults = _faults(grammar, language, truth_columns)
    findings = []
    for (cause, remedy), choice in faults.items():
        # The cache may hold an equal grammar from another file, so look the place up in this one.
        rule, production = flat.choices[choice]
        written = grammar[rule].productions if rule in grammar else ()
        span = next((each.span for each in written if each == production), None)
        findings.append(Diagnostic(cause, remedy, grammar.locate(span), code="formula"))
    if findings:
        raise GrammarError(*findings)


@lru_cache(maxsize=16)
def _faults(
    grammar: Grammar, language: Language, truth_columns: frozenset[int]
) -> tuple[FlatGrammar, dict[tuple[str, str], int]]:
    flat = flatten(grammar)
    faults: dict[tuple[str, str], int] = {}
    malformed: set[int] = set()
    for sentence in _sentences(flat.tables):
        try:
            _try(b"".join(piece for piece, _ in sentence), language, truth_columns)
        except FormulaError as error:
            choice = flat.tables.production_choice[_writer(sentence, error.span)]
            # Every sentence that a malformed production is in has a message of its own.
            if error.cause.startswith("unknown") or choice not in malformed:
                faults.setdefault((error.cause, error.remedy), choice)
            malformed.add(choice)
            if len(faults) == _MOST_FAULTS:
                break
    return flat, faults


def _try(raw: bytes, language: Language, truth_columns: frozenset[int]) -> None:
    nodes = language.read(raw.decode(errors="surrogatepass"))
    if b"^" in raw:
        operands_hold_truth = truth_of_nodes(nodes, language, truth_columns)
        for node, (_, of_truths) in zip(nodes, operands_hold_truth, strict=True):
            if raw[node.begin : node.end] == b"^" and not of_truths:
                cause = "^ is exclusive or, and here its operands are real numbers"
                raise FormulaError(cause, "write ** for a power", (node.begin, node.end))


def _writer(sentence: _Sentence, span: tuple[int, int]) -> int:
    """The production that wrote the start of a span."""
    end = 0
    for piece, production in sentence:
        end += len(piece)
        if end > span[0]:
            return production
    return sentence[-1][1]


def _sentences(tables: Tables) -> Iterator[_Sentence]:
    def shallowest(rule: int, _: int) -> int:
        return int(tables.by_depth[tables.rule_first[rule]])

    # For each rule, a shortest way from the start: a production and a place in it, at each step.
    ways: dict[int, tuple[tuple[int, int], ...]] = {tables.start: ()}
    for rule in (queue := [tables.start]):
        for production in range(tables.rule_first[rule], tables.rule_first[rule + 1]):
            yield from _expand(tables, (*ways[rule], (production, -1)), shallowest)
            for place, child in enumerate(_children(tables, production)):
                if child not in ways and len(ways[rule]) < 100:
                    ways[child] = (*ways[rule], (production, place))
                    queue.append(child)
    chance = random.Random(0)

    def any_near_the_root(rule: int, level: int) -> int:
        if level >= _RANDOM_LEVELS:
            return shallowest(rule, level)
        return chance.randrange(tables.rule_first[rule], tables.rule_first[rule + 1])

    for _ in range(_RANDOM_SENTENCES):
        yield from _expand(tables, (), any_near_the_root)


def _children(tables: Tables, production: int) -> list[int]:
    return list(
        tables.children[tables.child_first[production] : tables.child_first[production + 1]]
    )


def _expand(
    tables: Tables, way: tuple[tuple[int, int], ...], choose: Callable[[int, int], int]
) -> Iterator[_Sentence]:
    """The sentence that follows `way` and else what `choose` says, unless it is too long to try."""
    sentence: _Sentence = []
    # Text that is due, or a rule with its level and whether it is on the way.
    pending: list[tuple[bytes, int] | tuple[int, int, bool]] = [(tables.start, 0, bool(way))]
    while pending:
        due = pending.pop()
        if len(due) == 2:
            sentence.append(due)
            continue
        if len(sentence) + len(pending) > MAX_NODES // 10:
            return
        rule, level, on_the_way = due
        production, onward = way[level] if on_the_way else (choose(rule, level), -1)
        children, piece = _children(tables, production), tables.child_first[production] + production
        for place in range(len(children), -1, -1):
            begin, end = tables.piece_first[piece + place : piece + place + 2]
            pending.append((bytes(tables.text[begin:end]), production))
            if place:
                pending.append((children[place - 1], level + 1, place - 1 == onward))
    yield sentence
