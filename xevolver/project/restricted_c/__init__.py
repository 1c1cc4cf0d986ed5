"""`xevolver check --restricted-c`: what in a C program defeats the pointer analysis, and what helps."""
