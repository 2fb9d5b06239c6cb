"""The mapper as compiled code calls it. Derivations and genomes are int32, stacks are int64."""

from grammarkit.compiled import subroutine
from grammarkit.genome import mapper

derive = subroutine(mapper.derive)
render = subroutine(mapper.render)
subtree_end = subroutine(mapper.subtree_end)
pick = subroutine(mapper.pick)
grow = subroutine(mapper.grow)
write_codons = subroutine(mapper.write_codons)
