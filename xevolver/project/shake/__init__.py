"""Timing over a population of code layouts, so that no instruction address decides a comparison."""
