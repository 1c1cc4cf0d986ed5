"""Fortran text to tree."""
