"""Taking part in the user's own build: compilers' commands, the wrappers and depfiles."""
