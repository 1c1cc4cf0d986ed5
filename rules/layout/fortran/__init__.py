"""What a change of layout means for Fortran."""
