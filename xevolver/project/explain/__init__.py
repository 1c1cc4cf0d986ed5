"""`xevolver explain`: what the analysis says of a file's loops and tasks."""
