"""Rules that change how arrays are stored, in every file that uses them. See docs/layout.md."""
