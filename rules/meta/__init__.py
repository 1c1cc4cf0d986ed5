"""Rules that compute with code: index notation, unification and the lambda calculus."""
