"""Writing a grammar as BNF that reads back equal."""

from grammarkit.grammar.ir import Grammar, Production
from grammarkit.grammar.spelling import spell


def production_text(production: Production) -> str:
    """The plain text of a production in the default dialect, quoted only where it must be."""
    return spell(production)


def write(grammar: Grammar) -> str:
    rules = sorted(grammar.rules, key=lambda rule: rule.name != grammar.start)
    return "".join(
        f"{rule.name} ::= "
        + " | ".join(spell(p, grammar.dialect, blocks=grammar.blocks) for p in rule.productions)
        + "\n"
        for rule in rules
    )
