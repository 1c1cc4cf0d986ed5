"""Tree to Fortran text."""
