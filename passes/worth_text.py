"""Ranks and prunings as tables with bars. The command line adds the colour."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from grammarkit.grammar.ir import Choice, Grammar
from grammarkit.grammar.report import Line, Style, clipped, counted
from grammarkit.grammar.roles import Role, roles
from grammarkit.passes.naming import variable_names
from grammarkit.passes.prune import Plan
from grammarkit.ranking import evidence
from grammarkit.ranking.ranks import Ranks

type Remarks = Mapping[Choice, tuple[str, Style]]

_HEADINGS: frozendict[Role, str] = frozendict(
    {
        "function": "Functions",
        "arithmetic": "Arithmetic",
        "leaf": "Leaves",
        "structure": "Structure",
    }
)
_SCHEMES = frozendict(
    evidence="how much worse the best models get without it (0.01 is 1%)",
    fpr="use by the fitter individuals (fpr)",
    nfr="frequency of use (nfr)",
)
_EIGHTHS = " ▏▎▍▌▋▊▉"
_BAR, _LABEL, _MOST_ROWS, _ROWS_ALIKE = 20, 36, 24, 8
_CLEAR_WORTH = 0.1


def ranks_lines(grammar: Grammar, ranks: Ranks) -> Iterator[Line]:
    """Each class on a scale of its own. A rule's only production is no choice, and is left out."""
    worth, classes = ranks.match(grammar), roles(grammar)
    yield from _title(ranks)
    for role, heading in _HEADINGS.items():
        rows = {
            choice: worth[choice]
            for choice, its_role in classes.items()
            if its_role == role and choice in worth and len(grammar[choice.rule].productions) > 1
        }
        if rows:
            yield []
            yield [(heading, "bold")]
            yield from _table(grammar, ranks, sorted(rows, key=lambda c: -rows[c]), worth, {})


def plan_lines(grammar: Grammar, ranks: Ranks, plan: Plan) -> Iterator[Line]:
    """The candidates, best first, with what became of the worst."""
    remarks: dict[Choice, tuple[str, Style]] = {
        **{choice: (f"stays: {reason}", None) for choice, reason in plan.doubts.items()},
        **{d.choice: (f"pruned: {d.reason}", "red") for d in plan.removed},
        **{d.choice: (f"stays: {d.reason}", "yellow") for d in plan.skipped},
    }
    yield from _title(ranks)
    yield from _table(grammar, ranks, list(reversed(plan.worth)), plan.worth, remarks)
    summary = f"Pruned {len(plan.removed):,} of {counted(len(plan.worth), 'candidate')}"
    yield []
    yield [(summary, "bold"), (f" ({plan.policy}).", None)]
    if plan.orphans:
        yield [(f"Rules left unused went too: {clipped(', '.join(plan.orphans), 200)}", None)]


def _title(ranks: Ranks) -> Iterator[Line]:
    runs = max((len(values) for rule in ranks.runs.values() for values in rule.values()), default=0)
    scheme = _SCHEMES.get(ranks.scheme or "", ranks.scheme)
    yield [("Worth", "bold"), (f": {clipped(scheme, 60)}" if scheme else "", None)]
    if runs > 1:
        yield [(f"Mean ± standard error of {runs:,} runs", "dim")]


def _table(
    grammar: Grammar,
    ranks: Ranks,
    order: Sequence[Choice],
    worth: Mapping[Choice, float],
    remarks: Remarks,
) -> Iterator[Line]:
    shown, gaps = _abridged(order, remarks)
    labels = _labels(grammar, ranks, shown)
    largest = max(abs(worth[choice]) for choice in order)
    decimals = min(max(2 - math.floor(math.log10(largest or 1)), 0), 8)
    if ranks.scheme == evidence.SCHEME:
        # These worths have a scale, on which the best of a useless lot earns no long bar.
        largest, decimals = max(largest, _CLEAR_WORTH), 3
    numbers = [f"{worth[c]:,.{decimals}f}" if largest < 1e9 else f"{worth[c]:.3g}" for c in shown]
    errors = [_standard_error(ranks, choice, decimals) for choice in shown]
    bars = {choice: _bar(worth[choice] / largest if largest else 0) for choice in shown}
    room = max((len(bars[choice]) for choice in shown if choice in remarks), default=0)
    widths = [max(map(len, column)) for column in (labels, numbers, errors)]
    for choice, label, number, error in zip(shown, labels, numbers, errors, strict=True):
        remark, style = remarks.get(choice, ("", None))
        yield [
            (f"  {label:<{widths[0]}}  {number:>{widths[1]}}", style),
            (f"{error:<{widths[2]}}  ", "dim"),
            (f"{bars[choice]:<{room}}  {remark}".rstrip(), style or "cyan"),
        ]
        if choice in gaps:
            yield [(f"  ... {gaps[choice]}", "dim")]


def _abridged(order: Sequence[Choice], remarks: Remarks) -> tuple[list[Choice], dict[Choice, str]]:
    """The rows to show, and what stands for those left out after some of them."""
    if len(order) <= _MOST_ROWS + 1:
        return list(order), {}
    shown, gaps, half = [], {}, _MOST_ROWS // 2
    for remark, rows in groupby(order, lambda choice: remarks.get(choice, ("",))[0]):
        alike, room = list(rows), _ROWS_ALIKE if remark else _MOST_ROWS
        is_long = len(alike) > room + 1
        shown += alike[:room] if is_long else alike
        if is_long:
            gaps[shown[-1]] = f"{len(alike) - room:,} more" + f", each {remark}" * bool(remark)
    if remarks and len(shown) <= 3 * _MOST_ROWS:
        return shown, gaps
    return [*order[:half], *order[-half:]], {order[half - 1]: f"{len(order) - 2 * half:,} more"}


def _labels(grammar: Grammar, ranks: Ranks, choices: Sequence[Choice]) -> list[str]:
    """A variable appears as it does in a formula, beside its column's name."""
    variables = variable_names(grammar)
    names = ranks.method.get("columns")
    columns = dict(enumerate(names)) if isinstance(names, list | tuple) else {}
    several = len({choice.rule for choice in choices}) > 1
    rules = [clipped(choice.rule, _LABEL // 2) + "  " if several else "" for choice in choices]
    width, labels = max(map(len, rules)), []
    for rule, choice in zip(rules, choices, strict=True):
        text = variables.get(choice) or str(choice.production)
        index = text.removeprefix("x[").removeprefix(":,").removesuffix("]").strip()
        if text.startswith("x[") and index.isdecimal() and int(index) in columns:
            text += f" {columns[int(index)]}"
        labels.append(rule.ljust(width) + clipped(text, _LABEL))
    return labels


def _standard_error(ranks: Ranks, choice: Choice, decimals: int) -> str:
    values = ranks.runs.get(choice.rule, {}).get(str(choice.production), ())
    if (count := len(values)) < 2:
        return ""
    spread = math.dist(values, [sum(values) / count] * count)
    return f" ± {spread / math.sqrt(count * (count - 1)):,.{decimals}f}"


def _bar(share: float) -> str:
    whole, eighths = divmod(round(max(share, 0) * _BAR * 8), 8)
    return ("█" * whole + _EIGHTHS[eighths]).rstrip()
