"""What a change of layout means for C."""
