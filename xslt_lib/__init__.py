"""Stylesheets that users' stylesheets import by name."""
