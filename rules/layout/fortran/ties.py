"""Where two Fortran arrays meet so closely that one layout must serve both."""

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from xevolver.api import Element, Refusal, Symbol, name_of, parent_of, statement_of

from ..names import Passing
from .entities import last_part, whole_designator
from .forms import Side, has_explicit_shape, in_order
from .storage import FortranNames

_SELECTIONS = ("XevSelectType", "XevSelectRank")


class Kind(Enum):
    ARGUMENT = "is passed as"
    POINTER = "is the target of"
    ASSOCIATE = "is associated with"
    ALLOCATION = "gives its bounds to"
    LOCKSTEP = "is taken element by element with"


class Tie(NamedTuple):
    kind: Kind
    source: Element
    target: Side
    passing: Passing | None = None


def allocated_by(statement: Element) -> list[Element]:
    return list(statement[0]) if statement.tag == "SgAllocateStatement" else []


def is_allocated(designator: Element) -> bool:
    """Whether it is an object of an ALLOCATE, DEALLOCATE or NULLIFY."""
    holder = parent_of(designator).getparent() if parent_of(designator).tag == "SgExprListExp" else None
    return holder is not None and holder.tag in (
        "SgAllocateStatement",
        "SgDeallocateStatement",
        "SgNullifyStatement",
    )


def outermost_where(element: Element) -> Element | None:
    found = list(element.iterancestors("SgWhereStatement"))
    return found[-1] if found else None


def ties_of(entity: Symbol, names: FortranNames) -> Iterator[Tie]:
    """Those that it is either end of."""
    for source, passing in names.suppliers(entity):
        yield Tie(Kind.ARGUMENT, source, names.whole(entity), passing)
    if "associate" in entity.flags and entity.value is not None:
        yield Tie(Kind.ASSOCIATE, entity.value, names.whole(entity))
    for use in names.references(entity):
        whole = whole_designator(use)
        side = names.side(whole)
        if (side and side.name is use) or (is_allocated(whole) and last_part(whole) is use):
            yield from ties_at(whole, names)


def ties_at(value: Element, names: FortranNames) -> Iterator[Tie]:
    """Those that an array has where it stands."""
    outer, statement = parent_of(value), statement_of(value)
    if outer.tag == "SgPointerAssignOp":
        yield from _tied(Kind.POINTER, outer[1], outer[0], names, is_whole=True)
    elif outer.tag == "SgAssignOp" and (where := outermost_where(outer)) is not None:
        stores = [store[0] for store in where.iter("SgAssignOp")] if outer[0] is value else []
        for store in stores[1:]:
            yield from _tied(Kind.LOCKSTEP, store, stores[0], names)
    elif outer.tag == "SgAssignOp":
        left, right = names.side(outer[0]), names.side(outer[1])
        if left and right and is_reallocated(left) and right.is_whole and not outer[1].get("paren"):
            yield Tie(Kind.ALLOCATION, outer[1], left)
    elif statement.tag == "SgAllocateStatement" and statement in (outer, parent_of(outer)):
        for source in statement.iterchildren("SgActualArgumentExpression"):
            if name_of(source) in ("source", "mold") and names.rank(source[0]) != 0:
                for made in allocated_by(statement):
                    yield from _tied(Kind.ALLOCATION, source[0], made, names, is_whole=True)
    elif statement.tag == "SgAssociateStatement" and outer.tag == "SgAssignInitializer":
        yield Tie(
            Kind.ASSOCIATE, value, names.whole(names.lookup(name_of(parent_of(outer)), statement[1][0]))
        )
    elif statement.tag in _SELECTIONS and parent_of(outer) is statement:
        inside = next(statement[1].iter("SgBasicBlock"))
        name = name_of(statement) or name_of(value)
        if statement.tag == "XevSelectRank" or not len(inside):
            raise Refusal(f"the rank of {name} is chosen at run time", value)
        yield Tie(Kind.ASSOCIATE, value, names.whole(names.lookup(name, inside[0])))
    elif (call := names.call_of(value)) is not None:
        yield from _ties_in_call(call, value, names)


def _ties_in_call(call: Element, value: Element, names: FortranNames) -> Iterator[Tie]:
    given, name = in_order(call), names.intrinsic(call)
    if name in ("move_alloc", "associated"):
        kind = Kind.ALLOCATION if name == "move_alloc" else Kind.POINTER
        for other in (other for other in given[1:2] if names.side(other)):
            yield from (
                _tied(kind, given[0], other, names)
                if name == "move_alloc"
                else _tied(kind, other, given[0], names)
            )
    elif not name and names.operands(call) is None and names.has_bodies(call, value):
        for dummy, passing in names.receivers(call, value):
            if not passing.procedure.element.get("elemental"):
                yield Tie(Kind.ARGUMENT, value, names.whole(dummy), passing)
            elif "impure" not in passing.procedure.element.get("prefix", ""):
                first, *others = sorted(
                    (g for g in given if names.rank(g) != 0), key=lambda g: not names.side(g)
                )
                for other in others or [first]:
                    yield from _tied(Kind.LOCKSTEP, other, first, names)


def _tied(
    kind: Kind, source: Element, target: Element, names: FortranNames, is_whole: bool = False
) -> Iterator[Tie]:
    """With `is_whole`, the target's brackets hold bounds."""
    name = last_part(target)
    entity = names.entity(name)
    side = entity and names.whole(entity)._replace(name=name) if is_whole else names.side(target)
    if not side or not side.kept:
        raise Refusal(f"the shape of {names.text(target)} is not known", target)
    yield Tie(kind, source, side)


def is_reallocated(side: Side) -> bool:
    """Whether an assignment to it may give it other bounds."""
    return side.is_whole and "allocatable" in side.entity.flags


def twins_of(entity: Symbol, names: FortranNames) -> list[Symbol]:
    """The other declarations of the same thing: in COMMON, in interfaces, and in overriding procedures."""
    procedure = names.position(entity)
    if procedure is None:
        return names.common_twins(entity)
    position = [name.lower() for name in procedure.parameters].index(entity.name)
    found = []
    for other in names.namesakes(procedure):
        if len(other.parameters) != len(procedure.parameters):
            raise Refusal(f"{procedure.name} is declared with other arguments here", other)
        found.append(names.parameter(other, other.parameters[position].lower()))
    return found


def require_no_escape(tie: Tie, names: FortranNames, seen: set[Symbol]) -> None:
    """For a section that is no longer contiguous, and so may be passed as a copy."""
    entity, source = tie.target.entity, names.text(tie.source)
    if entity in seen or tie.kind not in (Kind.ARGUMENT, Kind.POINTER, Kind.ASSOCIATE):
        return
    seen.add(entity)
    is_copy = has_explicit_shape(entity) or "contiguous" in entity.flags
    if is_copy and (
        entity.flags & {"target", "pointer", "asynchronous", "volatile"} or _is_shared(tie, names)
    ):
        hint = f"declare {entity.name} with (:), and without CONTIGUOUS"
        raise Refusal(
            f"{source} would be copied to {entity.name}, which must be the array itself", tie.source, hint
        )
    for use in names.references(entity):
        whole = whole_designator(use)
        call = names.call_of(whole)
        if not is_copy and names.intrinsic(call) == "is_contiguous":
            raise Refusal(f"{source} would no longer be contiguous, and this asks", [use, tie.source])
        if call is not None and not names.intrinsic(call) and not names.has_bodies(call, whole):
            if not is_copy and not names.side(whole) and names.receivers(call, whole):
                continue
            message = f"{source} would no longer be contiguous, and reaches a procedure that has no source"
            raise Refusal(message, [use, tie.source], "give that source, with -t")
        for further in ties_at(whole, names) if names.side(whole) else ():
            if further.source is whole:
                require_no_escape(further._replace(source=tie.source), names, seen)


def _is_shared(tie: Tie, names: FortranNames) -> bool:
    """Whether several threads may pass one section, each to write its own part."""
    if tie.passing is None or "in" in tie.target.entity.flags:
        return False
    side = names.side(tie.source)
    is_whole = side is not None and len(side.kept) == names.rank_of(side.entity)
    units = [tie.passing.procedure.element, *(tie.source.iterancestors() if is_whole else ())]
    lines = (
        line.text or ""
        for unit in units[: len(units) - is_whole * 2]
        for line in unit.iter("PreprocessingInfo")
    )
    return any("$omp" in line.lower() for line in lines)
