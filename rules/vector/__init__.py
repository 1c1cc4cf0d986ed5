"""Rules for vector machines, and the hints that their compilers read."""
