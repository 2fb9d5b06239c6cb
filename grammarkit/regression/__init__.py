"""Symbolic regression: formulas, the two searches and the estimator."""
