"""Transformations of a grammar. Each is `Grammar -> Grammar`, and `|` chains them."""

lazy from grammarkit.passes.base import Pass
lazy from grammarkit.passes.prune import Prune, candidates
lazy from grammarkit.passes.remove import DropUnreachable, Remove

__all__ = ["DropUnreachable", "Pass", "Prune", "Remove", "candidates"]
