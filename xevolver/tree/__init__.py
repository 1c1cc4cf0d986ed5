"""The XML tree: its vocabulary, typed views, builders and diagnostics."""
