from xevolver.api import AnyLoop, Loop, Refusal, Rewrite, Site, WhileLoop, rule

from .invert import invert
from .reverse import reverse


@rule("loop inv")
def inv(loop: AnyLoop, site: Site) -> Rewrite:
    """`reverse` for a counted loop, and `invert` for a while loop.

    do k = 1, 100       ->     do k = 100, 1, -1
    """
    if isinstance(loop, Loop):
        return reverse(loop, site)
    if isinstance(loop, WhileLoop):
        return invert(loop, site)
    raise Refusal("it needs a counted loop or a while loop", loop)
