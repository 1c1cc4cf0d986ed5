"""Declared names. Each has its whole type in the tree; a pattern's variable stands for only its own part."""

from xevolver.fortran.declared import unwrap_type
from xevolver.tree.expr import duplicate, node
from xevolver.tree.legacy import is_type
from xevolver.tree.vocabulary import ENTITY, NULL, Element


def _base_type(entity: Element) -> Element | None:
    """The type under its dimensions and pointers."""
    found = next(filter(is_type, entity), None)
    while found is not None and found.tag in ("SgArrayType", "SgPointerType") and len(found):
        found = found[0]
    return found


def _is_shared(shape: Element | None) -> bool:
    return shape is not None and bool(next(shape.iterancestors()).get("shared"))


def full_type(base: Element, shape: Element | None, is_pointer: bool, is_shared: bool) -> Element:
    """`is_shared` says that the shape is that of a DIMENSION attribute."""
    type = duplicate(base)
    if shape is not None:
        type = node("SgArrayType", type, duplicate(shape), node(NULL), rank=str(len(shape)))
        type.attrib.update({"shared": "1"} if is_shared else {})
    return node("SgPointerType", type) if is_pointer else type


def common_type(entities: list[Element], is_c: bool) -> Element | None:
    """What their declaration says of them all. In Fortran that includes POINTER and DIMENSION."""
    bases = [base for base in map(_base_type, entities) if base is not None]
    if is_c or not bases:
        return next(iter(bases), None)
    base = next((base for base in bases if not base.get("sized")), node(str(bases[0].tag)))
    shape = next((shape for _, shape, _ in map(unwrap_type, entities) if _is_shared(shape)), None)
    return full_type(base, shape, unwrap_type(entities[0])[2], True)


def is_bare(entity: Element, is_c: bool) -> bool:
    """Whether it is written as only a name."""
    base = _base_type(entity)
    if len(entity) != 1 or base is None or is_c:
        return len(entity) == 1 and base is entity[0]
    shape = unwrap_type(entity)[1]
    return not base.get("sized") and (shape is None or _is_shared(shape))


def set_common_type(entity: Element, common: Element, is_c: bool) -> None:
    """It keeps its own dimensions, length and initial value."""
    own = _base_type(entity)
    if own is None:
        return
    if is_c:
        next(own.iterancestors()).replace(own, common)
        return
    base, shape, is_pointer = unwrap_type(node(ENTITY, common))
    own_shape = unwrap_type(entity)[1]
    has_own_shape = own_shape is not None and not _is_shared(own_shape)
    if base is None or own.get("sized"):
        # Beside another type, `b*8` needs a declaration of its own.
        if base is not None and base.tag != own.tag:
            del own.attrib["sized"]
        base = own
    type = full_type(base, own_shape if has_own_shape else shape, is_pointer, not has_own_shape)
    entity.replace(next(filter(is_type, entity)), type)
