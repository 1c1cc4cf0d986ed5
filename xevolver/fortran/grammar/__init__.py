"""One Fortran statement to XML text, through fparser."""
