"""Repeated runs, their statistics and reports."""
