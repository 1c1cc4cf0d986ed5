"""The parts of `proc lift`."""
