"""Fortran text to tree and back, and Fortran's names, types and loop semantics."""
