"""How a frame holds one captured variable: its value, or its address."""

import re
from dataclasses import dataclass, field
from itertools import takewhile

from xevolver.api import CALL, NAMES, Element, Expr, Refusal, duplicate, name_of, node, parent_of

from ..layout.c.syntax import ARRAY, MODIFIER, POINTER, UPDATES, extent
from . import syntax as c
from .nests import Nest, is_automatic, names_in
from .pairs import Pairs

_DERIVED = (ARRAY, POINTER, MODIFIER)


@dataclass
class Member:
    entity: Element
    name: str
    type: Element
    """The variable's own. A parameter's array is a pointer."""
    is_value: bool
    extents: dict[Element, tuple[str, Element]] = field(default_factory=dict)
    """For each dimension of that type that is not a constant, its member and its length."""

    @property
    def is_constant(self) -> bool:
        qualifiers = takewhile(lambda level: level.tag == MODIFIER, self.type.iter())
        return any(each.get("cv_modifier") == "2" or each.get("word") == "const" for each in qualifiers)

    def declarations(self) -> list[Element]:
        if self.extents:
            lengths = (c.declaration(name, node("SgTypeUnsignedLong")) for name, _ in self.extents.values())
            return [c.declaration(self.name, c.void_pointer()), *lengths]
        type = duplicate(self.type)
        return [c.declaration(self.name, c.unqualified(type) if self.is_value else c.pointer(type))]

    def stores(self, frame: Element) -> list[Element]:
        """The assignments that fill it in."""
        value = c.variable(name_of(self.entity))
        value = value if self.is_value else c.address(value)
        values = {self.name: c.cast(value, c.void_pointer()) if self.extents else value}
        values |= {name: duplicate(length) for name, length in self.extents.values()}
        return [c.assign(c.member(frame, name), value) for name, value in values.items()]

    def reached(self, frame: Element) -> Element:
        """The variable, given a pointer to the frame."""
        held = c.member(frame, self.name, through_pointer=True)
        if self.extents:
            type = duplicate(self.type)
            for level, twin in list(zip(self.type.iter(), type.iter(), strict=True)):
                if level in self.extents:
                    twin[1:] = [c.member(frame, self.extents[level][0], through_pointer=True)]
            held = c.cast(held, c.pointer(type))
        return held if self.is_value else node("SgPointerDerefExp", held, paren="1")


def is_written(use: Element, nest: Nest) -> bool:
    """A macro may assign to its argument."""
    is_target = str(parent_of(use).tag).endswith(UPDATES) and parent_of(use)[0] is use
    return is_target or any(nest.sources.is_macro(call[0]) for call in use.iterancestors(CALL))


def _can_be_copied(entity: Element, nest: Nest) -> bool:
    """Whether it is a scalar that has a value, and that nothing reaches but by its name."""
    sources, written = nest.sources, c.written_type(entity)
    is_scalar = re.fullmatch(
        r"SgType(?!Default|Complex)\w+|Sg(Pointer|Enum)Type", str(sources.resolved(written).tag)
    )
    flags = sources.program(entity).symbol(name_of(entity), nest.places(entity)[0]).flags
    is_fixed_by_typedef = "const" in flags and written.tag != MODIFIER
    has_value = c.is_parameter(entity) or entity[0].tag == "SgAssignInitializer"
    has_attributes = any(e.get("suffix") or e.get("specifiers") for e in (entity, parent_of(entity)))
    if entity in nest.spelt or "volatile" in flags or is_fixed_by_typedef or has_attributes:
        return False
    return (
        bool(is_scalar or _is_decayed(entity, nest))
        and has_value
        and not any(_is_exposed(u, nest) for u in nest.uses[entity])
    )


def _is_exposed(use: Element, nest: Nest) -> bool:
    if parent_of(use).tag in ("SgAddressOfOp", "XevGenericAssociation", "XevExtensionOp", "SgTypeOfType"):
        return True
    heads = (call[0] for call in use.iterancestors(CALL) if nest.sources.is_macro(call[0]))
    return any(re.search(r"(?<!&)&(?!&)|va_start", text) for h in heads for _, text in nest.sources.hidden(h))


def member_for(entity: Element, name: str, may_copy: bool, nest: Nest, pairs: Pairs) -> Member:
    sources, written = nest.sources, c.written_type(entity)
    nest.require_unconditional(entity)
    _require_spellable(entity)
    is_decayed = _is_decayed(entity, nest)
    start = sources.resolved(written) if is_decayed else written
    start = start[0] if is_decayed and start.tag == ARRAY else start
    levels = [start]
    while levels[-1].tag in _DERIVED:
        levels.append(levels[-1][0])
    arrays = [level for level in levels if level.tag == ARRAY]
    varying = [level for level in arrays if _varies(level, written, nest)]
    sizes = (level[1] for level in arrays if level not in varying and len(level) > 1)
    for part in (levels[-1], *sizes):
        pairs.hoisting.hoist_names_in(part, nest)
        if sources.file(part):
            nest.require_macros_kept(part, is_moved_up=True)

    twin = pairs.retyped(start)
    type = _decayed(twin, start, written, pairs) if is_decayed else twin
    member = Member(entity, name, type, is_value=may_copy and not varying and _can_be_copied(entity, nest))
    row = c.variable(name_of(entity))
    row = _first_of(row) if is_decayed else row
    for level in levels[:-1] if varying else ():
        if level in varying:
            length = node("SgDivideOp", *(node("SgSizeOfOp", duplicate(e)) for e in (row, _first_of(row))))
            member.extents[twin] = sources.fresh(f"{name}_length"), length
        row, twin = row if level.tag == MODIFIER else _first_of(row), twin[0]
    return member


def _require_spellable(entity: Element) -> None:
    """As a parameter, a `va_list` may be a pointer to a type that has no name."""
    written = c.written_type(entity)
    name = name_of(c.unqualified(written))
    is_macro = next(written.iter("XevMacroType"), None) is not None
    if is_macro or name == "__auto_type" or (c.is_parameter(entity) and "va_list" in name):
        message = f"the type of {name_of(entity)} cannot be written in a structure"
        raise Refusal(message, entity, "copy it to a local variable of a plain type")


def _is_decayed(entity: Element, nest: Nest) -> bool:
    type = nest.sources.resolved(c.written_type(entity))
    return c.is_parameter(entity) and type.tag in (ARRAY, c.FUNCTION_TYPE)


def _decayed(type: Element, start: Element, written: Element, pairs: Pairs) -> Element:
    """The pointer that a parameter is, given what it points to."""
    if start is written and type.tag == POINTER:  # A closure.
        return type
    if written.tag == MODIFIER:  # As in `const vector v`, where it belongs to the elements.
        type = node(MODIFIER, type, **dict(written.items()))
    words = pairs.sources.resolved(written).get("qualifiers", "").split()
    type = c.pointer(type)
    for word in (word for word in words if word != "static"):
        type = node(MODIFIER, type, modifier="2", word=word)
    return type


def _first_of(row: Element) -> Element:
    return node("SgPntrArrRefExp", duplicate(row), Expr.of(0).element)


def _varies(level: Element, written: Element, nest: Nest) -> bool:
    """Or is known only from an initializer."""
    size, sources = extent(level), nest.sources
    if size is None:
        return level is c.unqualified(written)
    names = [(name_of(name), name) for name in names_in(size) if name.tag in NAMES]
    names += ((word, at) for at, text in sources.hidden(size) for word in re.findall(r"\w+", text))
    found = (entity for name, at in names for entity in sources.lookup(name, at))
    return any(e.tag == c.FUNCTION or is_automatic(e) or parent_of(e).tag == c.VARIABLES for e in found)
