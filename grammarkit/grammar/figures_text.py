"""A grammar's figures as a report to read."""

from collections import defaultdict
from collections.abc import Iterator

from grammarkit.grammar import odds
from grammarkit.grammar.figures import Figures, RuleFigures
from grammarkit.grammar.report import WIDTH, Line, clipped, counted, listing, percent, table

_MOST_RULES = 60
_LISTING_LINES = 3
_LABEL = 13


def lines(figures: Figures, *, complete: bool = False) -> Iterator[Line]:
    """Long lists are cut short unless the report is to be `complete`."""
    for label, text in _facts(figures):
        yield [(f"  {label:<{_LABEL}}", "bold"), (text, None)]
    rules = figures.rules if complete else figures.rules[:_MOST_RULES]
    header, *rows = table(
        [
            ("rule", "alternatives", "min depth", "recursive at", "children", "codon bias"),
            *map(_row, rules),
        ]
    )
    yield []
    yield [(f"  {header}", "bold")]
    for rule, row in zip(rules, rows, strict=True):
        yield [(f"  {row}", None if rule.reachable else "dim")]
    yield []
    for rule in rules:
        yield [(f"  {clipped(rule.name, WIDTH)}", "bold")]
        yield from _productions(rule, complete)
    if len(rules) < len(figures.rules):
        yield [(f"  ... and {len(figures.rules) - len(rules):,} more rules; add --all", "dim")]


def _facts(figures: Figures) -> Iterator[tuple[str, str]]:
    rules, productions = len(figures.rules), figures.production_count
    yield "size", f"{counted(rules, 'rule')}, {counted(productions, 'production')}"
    yield "start", clipped(figures.start, WIDTH)
    yield "branching", f"{figures.branching:.1f} alternatives a rule"
    depth = f"minimum {figures.minimum_depth}"
    if figures.recursive_depth:
        depth += f", recursive from {figures.recursive_depth}"
    yield "depth", depth + f", maximum {figures.maximum_depth}" * bool(figures.maximum_depth)
    yield "depth limit", _limit(figures)
    yield "language", str(figures.language)
    chance = f"{percent(figures.odds)} of random genomes map within {odds.GENOME_LENGTH} codons"
    if figures.odds.median_codons is not None:
        chance += f", using a median of {figures.odds.median_codons}"
    yield "mapping", chance
    yield "codons", f"{figures.codons}, with {figures.codon_values:,} values"
    for parameter in figures.open_parameters:
        taken = f" (the odds take it as {odds.ASSUMED_RANGE})" * (
            parameter == figures.assumed_parameter
        )
        yield "open range", f"{parameter} has no value{taken}; give one with --param"


def _limit(figures: Figures) -> str:
    limit = figures.depth_limit
    if limit < figures.minimum_depth:
        return f"no sentence fits in depth {limit}; the minimum is {figures.minimum_depth}"
    lost = sum(not p.within_limit for r in figures.rules if r.reachable for p in r.productions)
    if lost:
        return f"{counted(lost, 'production')} cannot be reached within depth {limit}"
    return f"every production in use can be reached within depth {limit}"


def _row(rule: RuleFigures) -> tuple[str, ...]:
    if rule.codon_bias is not None:
        bias = f"{rule.codon_bias:.1%}" if rule.codon_bias else "none"
    else:
        bias = "too wide" if rule.alternatives else "?"
    return (
        clipped(rule.name, 30),
        f"{rule.alternatives:,}" if rule.alternatives else "open",
        str(rule.minimum_depth),
        str(rule.recursive_depth or "-"),
        f"{rule.children:.2f}",
        bias,
    )


def _productions(rule: RuleFigures, complete: bool) -> Iterator[Line]:
    groups: dict[str, list[str]] = defaultdict(list)
    for production in rule.productions:
        weight = f" (x{production.weight})" if production.weight > 1 else ""
        groups[production.role].append(production.text + weight)
    if rule.reachable:
        groups["too deep"] = [p.text for p in rule.productions if not p.within_limit]
    for label, texts in groups.items():
        shown = listing(texts, WIDTH - _LABEL - 2, None if complete else _LISTING_LINES)
        for index, line in enumerate(shown if texts else []):
            heading = f"    {'' if index else label:<{_LABEL - 2}}"
            yield [(heading, "yellow" if label == "too deep" else "dim"), (line, None)]
