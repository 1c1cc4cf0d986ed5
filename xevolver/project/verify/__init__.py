"""Build and run a program before and after its transformation, and compare what it gives."""
