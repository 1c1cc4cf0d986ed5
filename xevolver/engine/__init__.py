"""Directives, rule lookup, and the runners of Python and XSLT rules."""
