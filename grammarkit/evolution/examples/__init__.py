"""Fitness functions for the bundled grammars of the same names. None of them uses `eval`."""
