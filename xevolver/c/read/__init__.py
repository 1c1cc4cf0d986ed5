"""C source to its tree. Macros stay unexpanded."""
