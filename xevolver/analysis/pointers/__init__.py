"""Where the pointers of a whole C program may point. See docs/pointers.md."""
