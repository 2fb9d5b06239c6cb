"""The figures that a grammar's designer needs."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

from grammarkit.grammar import analysis, odds, ranges, sentences
from grammarkit.grammar.depths import Depths
from grammarkit.grammar.ir import Choice, Grammar, Rule
from grammarkit.grammar.roles import Role, roles

DEPTH_LIMIT = 10
_PONYGE2_CODON_VALUES = 100_000


class ProductionFigures(NamedTuple):
    text: str
    role: Role
    weight: int
    recursive: bool
    minimum_depth: int
    within_limit: bool


_PRODUCTION_KEYS = ["class" if key == "role" else key for key in ProductionFigures._fields]


class RuleFigures(NamedTuple):
    """`alternatives` is None for an open range, and `codon_bias` also where codons are too few."""

    name: str
    alternatives: int | None
    reachable: bool
    minimum_depth: int
    recursive_depth: int | None
    children: float
    codon_bias: float | None
    productions: list[ProductionFigures]


@dataclass(frozen=True)
class Figures:
    start: str
    dialect: str | None
    rules: list[RuleFigures]
    open_parameters: tuple[str, ...]
    assumed_parameter: str | None
    minimum_depth: int
    recursive_depth: int | None
    maximum_depth: int | None
    depth_limit: int
    codons: odds.CodonPolicy
    codon_values: int
    odds: odds.Odds
    language: sentences.Language

    @property
    def production_count(self) -> int:
        return sum(p.weight for rule in self.rules for p in rule.productions)

    @property
    def branching(self) -> float:
        """The mean number of alternatives of a rule. An open range counts as one."""
        return self.production_count / len(self.rules)

    def as_json(self) -> dict[str, Any]:
        return {
            "start": self.start,
            "dialect": self.dialect,
            "rule_count": len(self.rules),
            "production_count": self.production_count,
            "open_parameters": self.open_parameters,
            "minimum_depth": self.minimum_depth,
            "recursive_depth": self.recursive_depth,
            "maximum_depth": self.maximum_depth,
            "depth_limit": self.depth_limit,
            "branching": self.branching,
            "codons": self.codons,
            "codon_values": self.codon_values,
            **odds_as_json(self.odds),
            "language": self.language._asdict(),
            "rules": [
                rule._asdict() | {"productions": [_production_json(p) for p in rule.productions]}
                for rule in self.rules
            ],
        }


def _production_json(production: ProductionFigures) -> dict[str, Any]:
    return dict(zip(_PRODUCTION_KEYS, production, strict=True))


def odds_as_json(found: odds.Odds) -> dict[str, Any]:
    return {
        "genome_length": odds.GENOME_LENGTH,
        "chance_to_map": found.chance,
        "median_codons": found.median_codons,
        "odds_are_exact": found.exact,
    }


def usual_codon_values(grammar: Grammar) -> int:
    return _PONYGE2_CODON_VALUES if grammar.dialect == "ponyge2" else odds.BYTE_VALUES


def codon_bias(alternatives: int, codon_values: int) -> float | None:
    """How much likelier modulo makes a rule's first alternative than its last: 0.04 is 4%."""
    least, extra = divmod(codon_values, alternatives)
    return bool(extra) / least if least else None


def figures(
    grammar: Grammar,
    *,
    depth_limit: int = DEPTH_LIMIT,
    codons: odds.CodonPolicy | None = None,
    codon_values: int | None = None,
) -> Figures:
    """The figures of a well-formed grammar."""
    codons = odds.codon_policy(grammar, codons)
    values = codon_values or usual_codon_values(grammar)
    depths, classes, live = Depths(grammar), roles(grammar), analysis.reachable(grammar)
    too_deep = set(depths.beyond(depth_limit))

    def of_rule(rule: Rule) -> RuleFigures:
        productions = []
        for production, weight in Counter(rule.productions).items():
            choice = Choice(rule.name, production)
            fits = rule.name in live and not (too_deep and choice in too_deep)
            depth = depths.of_production(production)
            text, recursive = str(production), depths.recurses(choice)
            productions.append(
                ProductionFigures(text, classes[choice], weight, recursive, depth, fits)
            )
        count = None if any(map(ranges.parameter_of, rule.productions)) else len(rule.productions)
        return RuleFigures(
            rule.name,
            count,
            rule.name in live,
            depths.of_rule[rule.name],
            depths.to_recurse.get(rule.name),
            sum(len(p.uses) for p in rule.productions) / len(rule.productions),
            codon_bias(count, values) if count else None,
            productions,
        )

    return Figures(
        grammar.start,
        grammar.dialect,
        [of_rule(rule) for rule in grammar.rules],
        ranges.open_parameters(grammar),
        ranges.weighing_parameter(grammar),
        depths.minimum,
        depths.recursive(),
        depths.maximum(),
        depth_limit,
        codons,
        values,
        odds.mapping_odds(grammar, codons),
        sentences.language(grammar),
    )
