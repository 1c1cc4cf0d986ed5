"""A tree to C source."""
