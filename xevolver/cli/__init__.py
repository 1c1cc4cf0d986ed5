"""The commands. Heavy imports wait until a command needs them."""

YOUNG_OBJECTS = 200_000
"""Importing and parsing make many objects and little garbage, so collecting often only costs time."""
