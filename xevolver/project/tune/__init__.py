"""Search the choices that rules leave open for the fastest program that verifies."""
