"""Look-ahead reverse mapping (LARM): the same phenotype under a smaller grammar."""

from collections import defaultdict
from collections.abc import Iterable

from grammarkit.genome.decode import checked_genome, derivation_of, flat_grammar
from grammarkit.genome.tables import CodonPolicy, FlatGrammar, Ints, Tables
from grammarkit.grammar.ir import Grammar

PRUNED = -1


def larm(
    genome: Iterable[int],
    grammar: Grammar,
    smaller: Grammar,
    *,
    codons: CodonPolicy | None = None,
    wraps: int = 0,
) -> list[int] | None:
    """A genome with the same phenotype under `smaller`, and the same unused tail.

    None if `genome` has no phenotype, or uses a production that `smaller` lacks.
    """
    old, values = flat_grammar(grammar, codons), checked_genome(genome)
    new = flat_grammar(smaller, old.codons)
    derivation, _ = derivation_of(old, values, wraps)
    if derivation is None or grammar.start != smaller.start:
        return None
    written = [0] * (len(derivation) + len(values))
    end = reencode(old.tables, new.tables, translation(old, new), derivation, values, written, 0)
    return None if end == PRUNED else written[:end]


def translation(old: FlatGrammar, new: FlatGrammar) -> list[int]:
    """For each production of `old`, the same one in `new`, or PRUNED. Repeats keep their order."""
    places = defaultdict(list)
    for production in reversed(range(len(new.tables.production_choice))):
        places[new.tables.production_choice[production]].append(production)
    number = {choice: index for index, choice in enumerate(new.choices)}
    waiting = [places.get(number.get(choice), [PRUNED]) for choice in old.choices]
    return [
        waiting[choice].pop() if len(waiting[choice]) > 1 else waiting[choice][0]
        for choice in old.tables.production_choice
    ]


def reencode(
    old: Tables, new: Tables, translated: Ints, derivation: Ints, genome: Ints, out: Ints, end: int
) -> int:
    """Write the new genome into `out` from `end` on. Returns the new end, or PRUNED.

    It works from the list of productions, since a rule that is down to one may take no codon.
    Each codon keeps its quotient, so the codons of untouched rules stay as they are.
    """
    used = 0
    for production in derivation:
        successor = translated[production]
        if successor == PRUNED:
            return PRUNED
        rule, quotient = old.production_rule[production], 0
        if old.takes_codon[rule]:
            quotient = genome[used % len(genome)] // old.rule_width[rule]
            used += 1
        rule = new.production_rule[successor]
        if new.takes_codon[rule]:
            out[end] = quotient * new.rule_width[rule] + successor - new.rule_first[rule]
            end += 1
    for codon in genome[used:]:
        out[end] = codon
        end += 1
    return end
