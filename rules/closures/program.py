"""The steps of `proc lift`, over the whole program."""

from collections.abc import Collection, Iterator

from xevolver.api import Edit, Site

from . import syntax as c
from .draft import Draft
from .flow import Flow
from .hoisting import Hoisting
from .lifting import Lifting, Spellings
from .nests import Nest
from .pairs import Pairs
from .sources import Sources


def lifted(site: Site, opaque: Collection[str]) -> Iterator[Edit]:
    sources, draft = Sources(site), Draft()
    tops = [top for file in sources.project.files for top in file.code.element]
    nests = [Nest(top, sources) for top in tops if any(map(c.has_body, top.iterdescendants(c.FUNCTION)))]
    with_frames = [use for nest in nests for use in nest.closures()]
    declared = [type for top in tops for type in top.iter(c.FUNCTION_TYPE) if type.get("closure")]
    flow = Flow(sources, with_frames + declared, opaque)
    pairs = Pairs(flow, Hoisting(sources, draft), draft, set(with_frames))
    spellings = Spellings(*map(sources.fresh, ("own_env", "outer_env", "untyped_env", "up_env")))
    liftings = [Lifting(nest, pairs, spellings) for nest in nests]
    for top in tops:
        pairs.rewrite(top)
    for lifting in liftings:
        lifting.write()
    return draft.edits()
