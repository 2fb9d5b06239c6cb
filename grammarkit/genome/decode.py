"""From a genome to its phenotype, on the mapper as plain Python."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from grammarkit.errors import GrammarError, SettingsError
from grammarkit.genome import mapper
from grammarkit.genome.tables import BYTE_VALUES, CodonPolicy, FlatGrammar, Tables, flatten
from grammarkit.grammar import analysis
from grammarkit.grammar.blocks import finish_phenotype
from grammarkit.grammar.ir import Grammar
from grammarkit.grammar.memo import per_grammar

MAX_STEPS = 2**21
MAX_PHENOTYPE_BYTES = 2**24
_flatten = per_grammar(flatten)


@dataclass(frozen=True, slots=True)
class Decoded:
    """What a genome maps to. With wrapping, `used_codons` can exceed the genome's length."""

    phenotype: str
    used_codons: int


def decode(
    grammar: Grammar, genome: Iterable[int], *, codons: CodonPolicy | None = None, wraps: int = 0
) -> Decoded | None:
    """Map a genome, leftmost first. None if it runs out of codons after `wraps` more passes."""
    flat, values = flat_grammar(grammar, codons), checked_genome(genome)
    require_count("wraps", wraps)
    derivation, used = derivation_of(flat, values, wraps)
    if derivation is None:
        return None
    return Decoded(phenotype_of(flat, derivation, values), used)


def decode_foreign(
    grammar: Grammar, genome: Sequence[int], *, codons: CodonPolicy | None = None, wraps: int = 0
) -> Decoded | None:
    """`decode`, but refusing to guess the codon policy where that would change the phenotype."""
    if codons is None and grammar.dialect is None:
        lazy, eager = (decode(grammar, genome, codons=p, wraps=wraps) for p in ("lazy", "eager"))
        if (lazy and lazy.phenotype) == (eager and eager.phenotype):
            return lazy
    return decode(grammar, genome, codons=known_policy(grammar, codons), wraps=wraps)


def flat_grammar(grammar: Grammar, codons: CodonPolicy | None = None) -> FlatGrammar:
    """`flatten`, remembered for the last few grammars, since people map genomes in loops."""
    if not isinstance(grammar, Grammar):
        raise SettingsError(f"grammar must be a Grammar, from gk.load or gk.parse, got {grammar!r}")
    return _flatten(grammar, codons)


def known_policy(grammar: Grammar, codons: CodonPolicy | None) -> CodonPolicy:
    """The policy for genomes that come from elsewhere, where a wrong guess would go unnoticed."""
    if codons is None and grammar.dialect == "sge":
        raise SettingsError("SGE's genomes are not lists of codons; use its phenotypes instead")
    if codons is None and grammar.dialect is None and policies_differ(grammar):
        raise SettingsError(
            "this grammar has a rule with one alternative, so the phenotype depends on the tool "
            "that made the genome; add --codons lazy (GRAPE, libGE, grammarkit), --codons eager "
            "(PonyGE2), or its --dialect"
        )
    return flat_grammar(grammar, codons).codons


def policies_differ(grammar: Grammar) -> bool:
    """Whether a genome can give one phenotype with lazy codons, and another with eager ones."""
    return any(len(grammar[name].productions) == 1 for name in analysis.reachable(grammar))


def derivation_of(
    flat: FlatGrammar, genome: Sequence[int], wraps: int = 0
) -> tuple[list[int] | None, int]:
    """The productions that a genome applies (None if it runs out), and the codons it used."""
    for room in buffer_sizes(2 * len(genome), MAX_STEPS):
        derivation = [0] * room
        length, used = mapper.derive(flat.tables, genome, wraps, derivation, [0] * room)
        if length != mapper.OUT_OF_ROOM:
            return (None if length == mapper.OUT_OF_CODONS else derivation[:length]), used
    raise GrammarError(f"the derivation is over the limit of {MAX_STEPS:,} productions")


def phenotype_of(flat: FlatGrammar, derivation: Sequence[int], genome: Sequence[int] = ()) -> str:
    """A derivation's sentence, after the block filter."""
    tables = flat.tables
    if len(tables.rule_width) > len(flat.grammar.rules) and max(genome, default=0) >= BYTE_VALUES:
        tables, derivation = _with_wide_codon_values(flat, derivation, genome)
    stack = [0] * (len(derivation) + 1)
    for room in buffer_sizes(16 * len(derivation), MAX_PHENOTYPE_BYTES):
        text = bytearray(room)
        end = mapper.render(tables, derivation, text, 0, stack)
        if end != mapper.OUT_OF_ROOM:
            return finish_phenotype(flat.grammar, text[:end].decode(errors="surrogatepass"))
    raise GrammarError(f"the phenotype is over the limit of {MAX_PHENOTYPE_BYTES // 2**20} MiB")


def buffer_sizes(guess: int, limit: int) -> Iterator[int]:
    """Sizes to try, from about `guess` up to `limit`."""
    size = guess + 256
    while size < limit:
        yield size
        size *= 8
    yield limit


def _with_wide_codon_values(
    flat: FlatGrammar, derivation: Sequence[int], genome: Sequence[int]
) -> tuple[Tables, list[int]]:
    """A bare `<GECodonValue>` outputs any codon, but has productions only for a byte's values."""
    old = flat.tables
    new = old._replace(
        child_first=[*old.child_first], piece_first=[*old.piece_first], text=[*old.text]
    )
    steps, used = [], 0
    for production in derivation:
        steps.append(production)
        if flat.choices[old.production_choice[production]].rule == "GECodonValue":
            steps[-1] = len(new.child_first) - 1
            new.child_first.append(old.child_first[-1])
            new.text.extend(b"%d" % genome[used % len(genome)])
            new.piece_first.append(len(new.text))
        used += old.takes_codon[old.production_rule[production]]
    return new, steps


def require_count(name: str, value: int) -> None:
    if not hasattr(value, "__index__") or value < 0:
        raise SettingsError(f"{name} must be a whole number from 0 up, got {value!r}")


def checked_genome(genome: Iterable[int]) -> list[int]:
    try:
        values = list(map(operator.index, genome))
    except TypeError as error:
        raise SettingsError(f"a genome is a list of whole numbers: {error}") from None
    if min(values, default=0) < 0:
        raise SettingsError(f"codons must be 0 or more, got {min(values)}")
    return values
