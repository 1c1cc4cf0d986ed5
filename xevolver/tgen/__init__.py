"""Rules by example: a transformation written as two pieces of Fortran or C."""
