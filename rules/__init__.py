"""The shipped transformations. They use only `xevolver.api`."""
