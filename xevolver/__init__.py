"""Source-to-source transformation of HPC codes. Rules import `xevolver.api`."""

__version__ = "0.3.0"
