"""Rules for the loop of an interpreter."""
