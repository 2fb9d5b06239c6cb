"""Transformations of a grammar. Each is `Grammar -> Grammar`, and `|` chains them."""

lazy from grammarkit.passes.base import Pass
lazy from grammarkit.passes.extend import Extend
lazy from grammarkit.passes.inline import Inline
lazy from grammarkit.passes.prune import Prune, candidates
lazy from grammarkit.passes.remove import DropUnreachable, Remove
lazy from grammarkit.passes.restructure import Restructure

__all__ = [
    "DropUnreachable",
    "Extend",
    "Inline",
    "Pass",
    "Prune",
    "Remove",
    "Restructure",
    "candidates",
]
