"""Configuration, systems and the driver over many files."""
