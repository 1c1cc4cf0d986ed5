from xevolver.api import Region, Rewrite, rule


@rule("skip")
def skip(region: Region) -> Rewrite:
    """Keep --auto off a nest, a block or a procedure.

    Before a statement that holds no loop, it covers the procedure that it stands in.
    """
    return None
