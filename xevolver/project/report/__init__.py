"""The page that `xevolver tune --report` writes."""
