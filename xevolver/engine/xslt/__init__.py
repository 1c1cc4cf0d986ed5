"""Stylesheets: running them, and then the rules that their modes ask for."""
