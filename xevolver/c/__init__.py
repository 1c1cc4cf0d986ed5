"""C: text to tree and back, and what its names, types and loops mean."""
