"""The rule `mpi stencil`, and its parts. See docs/mpi.md."""
