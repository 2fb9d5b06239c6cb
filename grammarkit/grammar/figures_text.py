"""A grammar's figures as a report to read."""

from collections import defaultdict
from collections.abc import Iterator

from grammarkit.grammar import odds
from grammarkit.grammar.figures import Figures, ProductionFigures, RuleFigures
from grammarkit.grammar.report import WIDTH, Line, Style, clipped, counted, listing, percent, table

_MOST_RULES = 60
_LISTING_LINES = 3
_LABEL = 13
_CLASS = 17
_COLUMNS = (
    "rule",
    "alternatives",
    "recursive",
    "min depth",
    "to recurse",
    "children",
    "codon bias",
)
_LEGEND = (
    "recursive: alternatives that can lead back to the rule; to recurse: the depth they need",
    "children: rules used per alternative; codon bias: first alternative's lead over the last",
)


def lines(figures: Figures, *, complete: bool = False) -> Iterator[Line]:
    """Long lists are cut short unless the report is to be `complete`."""
    for label, text in _facts(figures):
        yield [(f"  {label:<{_LABEL}}", "bold"), (text, None)]
    rules = figures.rules if complete else figures.rules[:_MOST_RULES]
    header, *rows = table(
        [
            _COLUMNS,
            *map(_row, rules),
        ]
    )
    yield []
    yield [(f"  {header}", "bold")]
    for rule, row in zip(rules, rows, strict=True):
        yield [(f"  {row}", None if rule.reachable else "dim")]
    yield []
    for line in _LEGEND:
        yield [(f"  {line}", "dim")]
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
    if figures.odds.chance < 0.5 and not figures.language.finite:
        yield "", "most run out of codons; more alternatives that end would raise this"
    spends = "one" if figures.codons == "eager" else "none"
    policy = f"{figures.codons} (a rule with one alternative spends {spends})"
    yield "codons", f"{figures.codon_values:,} values, {policy}"
    if figures.dialect is None:
        yield "dialect", "the default; --dialect gives your own tool's reading and codons"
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
        _share(rule, [p for p in rule.productions if p.recursive]) if rule.recursive_depth else "-",
        str(rule.minimum_depth),
        str(rule.recursive_depth or "-"),
        f"{rule.children:.2f}",
        bias,
    )


def _share(rule: RuleFigures, productions: list[ProductionFigures]) -> str:
    """The chance that the rule chooses one of these productions."""
    weight = sum(production.weight for production in productions)
    if rule.alternatives is None:
        return "100%" if len(productions) == len(rule.productions) else "?"
    if weight == rule.alternatives:
        return "100%"
    share = weight / rule.alternatives
    return "<1%" if share < 0.01 else ">99%" if share > 0.99 else f"{share:.0%}"


def _productions(rule: RuleFigures, complete: bool) -> Iterator[Line]:
    groups: dict[str, list[ProductionFigures]] = defaultdict(list)
    for production in rule.productions:
        groups[production.role].append(production)
    if rule.reachable and (too_deep := [p for p in rule.productions if not p.within_limit]):
        groups["too deep"] = too_deep
    for label, group in groups.items():
        texts = [f"{p.text} (x{p.weight})" if p.weight > 1 else p.text for p in group]
        if label == "too deep" and len(group) == len(rule.productions):
            texts = ["the whole rule"]
        style: Style = "yellow" if label == "too deep" else "dim"
        heading = f"{label:<10} {_share(rule, group):>4}"
        for line in listing(texts, WIDTH - _CLASS - 4, None if complete else _LISTING_LINES):
            yield [(f"    {heading:<{_CLASS}}", style), (line, None)]
            heading = ""
