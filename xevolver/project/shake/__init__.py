"""Timing over a population of code layouts, so that no instruction address decides a comparison."""

LAYOUTS, RUNS = 15, 3
"""By default: of each candidate, and of each layout."""
