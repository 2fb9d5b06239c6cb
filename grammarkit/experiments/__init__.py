"""Repeated runs, their statistics, and the one report writer."""

lazy from grammarkit.experiments.statistics import summarise

__all__ = ["summarise"]
