"""Rules that rewrite procedures and their calls, across the whole program."""
