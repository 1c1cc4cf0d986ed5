"""Fortran arrays with unused elements at the upper end of some dimensions.

Wherever the code means the whole array, or all of a dimension, it gets the section that it had.
"""

from collections.abc import Callable, Iterator

from xevolver.api import (
    NULL,
    TRIPLET,
    Edit,
    Element,
    Expr,
    Refusal,
    Site,
    Statement,
    Symbol,
    name_of,
    node,
    parent_of,
    replace,
    statement_of,
)

from ..change import Change
from .entities import last_part, own_designator, subscripts_of, whole_designator, with_subscripts
from .family import Family
from .forms import TYPE_INQUIRIES, Side, colon, has_explicit_shape, in_order
from .ties import Kind, Tie, is_allocated, is_reallocated, outermost_where, ties_at

_REALLOCATION = """\
if (allocated({whole})) then
  if (any(shape({section}) /= shape({like}))) deallocate ({whole})
end if
if (.not. allocated({whole})) allocate ({sized})
{assignment}"""


class Padded(Family):
    def _binds_whole(self, tie: Tie) -> bool:
        """Whether a section could not stand for the source."""
        source, target = self.source_of(tie), tie.target.entity
        if source is None or not source.is_whole or tie.kind == Kind.LOCKSTEP:
            return False
        flags = (target.flags & {"allocatable", "pointer"}) | (
            (target.flags | source.entity.flags) & {"optional"}
        )
        return (
            tie.kind != Kind.ARGUMENT or has_explicit_shape(target) or bool(flags) or target in self.changes
        )

    def follower(self, tie: Tie) -> tuple[Side, Change] | None:
        source = self.source_of(tie)
        for leader, side in ((source, tie.target), (tie.target, source)) if self._binds_whole(tie) else ():
            if leader and side and leader.entity in self.changes and side.entity not in self.changes:
                return side, self.changes[leader.entity]
        return None

    def keep(self, tie: Tie) -> Iterator[Edit]:
        change, source = self.changes.get(tie.target.entity), self.source_of(tie)
        self.require_unmapped(tie)
        if self._binds_whole(tie):
            # Padding after a shorter last dimension would lie on the caller's elements.
            shape = tie.target.entity.shape
            is_open = shape is not None and self.names.bounds(shape[-1])[1].tag == "SgAsteriskShapeExp"
            is_free = is_open or not (change and change.pads[-1])
            self.require_conforming(tie, range(len(tie.target.kept) - is_free))
        elif change and tie.kind != Kind.LOCKSTEP and self.names.intrinsic(tie.source) != "null":
            raise self.mismatch(tie)
        elif source:
            self.require_no_escape(tie)
        yield from ()

    def shape(self, dimensions: list[Element], change: Change, entity: Symbol) -> list[Element]:
        new = []
        for dimension, pad in zip(dimensions, change.pads, strict=True):
            upper = self.names.bounds(dimension)[1]
            if pad and upper.tag not in (NULL, "SgAsteriskShapeExp"):
                dimension = (
                    Expr(dimension).with_part(upper, self.names.site.sealed(Expr(upper)) + pad).element
                )
            new.append(dimension)
        return new

    def use(self, name: Element, entity: Symbol) -> Iterator[Edit]:
        names, change, subscripts = self.names, self.changes[entity], subscripts_of(name)
        own, whole = own_designator(name), whole_designator(name)
        outer, side, call = parent_of(whole), names.side(whole), names.call_of(whole)
        is_last, intrinsic = own is whole, names.intrinsic(call)
        if is_allocated(whole) and is_last and subscripts is not None:
            yield replace(
                Expr(subscripts),
                lambda old: Expr(node("SgExprListExp", *self.shape(list(old.element), change, entity))),
            )
        if (
            side is None
            or side.name is not name
            or is_allocated(whole)
            or intrinsic in TYPE_INQUIRIES - {"associated"}
        ):
            return
        if is_last and outer.tag == "SgPointerAssignOp" and outer[0] is whole:
            return
        self.require_passable(whole)
        is_bare = side.is_whole and not whole.get("paren")
        listed = parent_of(outer) if outer.tag == "SgActualArgumentExpression" else outer
        if is_bare and names.constructed(parent_of(listed)) is listed:
            hint = "give it a section, or assign the component"
            raise Refusal(f"a constructor may take the bounds of {names.text(whole)}", whole, hint)
        if is_bare and (
            any(map(self._binds_whole, self._own_ties(whole, side))) or self._stays_whole(whole, intrinsic)
        ):
            return
        if names.calls_procedures(
            with_subscripts(Expr(own), None).element if own.tag != "SgDotExp" else own[0]
        ):
            raise Refusal(
                f"the bounds of {names.text(own)} cannot be asked without calling a function again", name
            )
        site = names.site.at(Expr(name))
        site.intrinsic("ubound")
        if is_bare and call is not None and intrinsic in ("lbound", "ubound", "size"):
            yield from self._bound(call, side, site)
            return
        is_assigned = outer.tag == "SgAssignOp" and outer[0] is whole and outermost_where(outer) is None
        if is_bare and is_assigned and is_reallocated(side):
            yield from self._reallocating(outer, side, site)
        if subscripts is None or any(p and _is_open(s) for p, s in zip(change.pads, subscripts, strict=True)):
            yield replace(Expr(own), self._section(side, site))

    def _own_ties(self, whole: Element, side: Side) -> Iterator[Tie]:
        return (
            tie for tie in ties_at(whole, self.names) if tie.source is whole or tie.target.name is side.name
        )

    def _stays_whole(self, whole: Element, intrinsic: str) -> bool:
        """Filling or copying the padding too does no harm."""
        names, outer = self.names, parent_of(whole)
        if outer.tag != "SgAssignOp" or outermost_where(outer) is not None:
            return intrinsic == "associated"
        left, right = names.side(outer[0]), names.side(outer[1])
        if names.program(outer).is_overloaded(outer, outer):
            return False
        if left is None or right is None:
            return outer[0] is whole and names.rank(outer[1]) == 0
        program, is_whole = names.site.program, left.is_whole and right.is_whole and not outer[1].get("paren")
        types = [program.scalar_type(side.entity) for side in (left, right)]
        spellings = {None if t is None else tuple((e.tag, *e.values()) for e in t.iter()) for t in types}
        return (
            is_whole
            and len(spellings) == 1
            and self.changes.get(left.entity) == self.changes.get(right.entity)
        )

    def _declared_bound(self, side: Side, dimension: int) -> Expr | None:
        """The upper one, if it is a constant that the use can name, and the dimension is not empty."""
        names, shape, at = self.names, side.entity.shape, side.name
        if (
            shape is None
            or at is None
            or not has_explicit_shape(side.entity)
            or len(names.shapes(side.entity)) != 1
        ):
            return None
        lower, upper = names.bounds(shape[dimension])
        first, last = (names.program(shape).constant(bound, shape) for bound in (lower.element, upper))
        used = [name_of(name) for name in upper.iter("SgVarRefExp")]
        is_visible = all(names.lookup(name, at) is names.lookup(name, shape) for name in used)
        return (
            Expr(Expr(upper).copy())
            if is_visible and first is not None and last is not None and first <= last
            else None
        )

    def _section(self, side: Side, site: Site) -> Callable[[Expr], Expr]:
        pads = self.changes[side.entity].pads
        known = [self._declared_bound(side, dimension) for dimension in range(len(pads))]

        def section(old: Expr) -> Expr:
            given = subscripts_of(last_part(old.element))
            subscripts = [colon() for _ in pads] if given is None else [Expr(each).copy() for each in given]
            for dimension, subscript in enumerate(subscripts):
                if pads[dimension] and _is_open(subscript):
                    asked = (
                        site.intrinsic("ubound", with_subscripts(old, None), dimension + 1) - pads[dimension]
                    )
                    subscript[1] = (known[dimension] or asked).copy()
            return with_subscripts(old, subscripts)

        return section

    def _bound(self, call: Element, side: Side, site: Site) -> Iterator[Edit]:
        """A dimension with no elements has the bounds 1 and 0."""
        names, pads = self.names, self.changes[side.entity].pads
        name, given = names.intrinsic(call), names.dimension(call)
        asked = None if given is None else names.program(call).constant(given, call)
        if asked is not None and 0 < asked <= len(pads) and not pads[asked - 1]:
            return
        if name == "size":
            yield replace(Expr(in_order(call)[0]), self._section(side, site))
            return
        if len(call[1]) > 1 + (given is not None) or (
            given is not None and not 0 < (asked or 0) <= len(pads)
        ):
            raise Refusal(
                f"it is not known which dimension {name} asks for", call, "give a constant, and no kind"
            )
        for needed in ("merge", "size"):
            site.intrinsic(needed)

        def bound(array: Expr, dimension: int) -> Expr:
            pad, new = pads[dimension], site.intrinsic(name, array, dimension + 1)
            old = new - pad * (name == "ubound")
            if not pad or self._declared_bound(side, dimension):
                return old
            has_any = site.intrinsic("size", array, dimension + 1).compared(">", pad)
            return site.intrinsic("merge", old, int(name == "lbound"), has_any)

        array = Expr(in_order(call)[0])
        bounds = [bound(array, dimension).element for dimension in range(len(pads))]
        yield replace(
            Expr(call),
            Expr(
                bounds[asked - 1] if asked else node("SgAggregateInitializer", node("SgExprListExp", *bounds))
            ),
        )

    def _reallocating(self, assignment: Element, side: Side, site: Site) -> Iterator[Edit]:
        """An assignment to a section allocates nothing, so code before it does."""
        names, statement = self.names, statement_of(assignment)
        arrays = [leaf for leaf in names.leaves(assignment[1]) if names.rank(leaf) != 0]
        target = names.text(assignment[0]).lower()
        if any(names.text(leaf).lower().strip("()") == target for leaf in arrays):
            return
        is_own = any(names.entity(name) is side.entity for name in assignment[1].iter("SgVarRefExp"))
        if is_own or not names.rank(arrays[0]) or names.calls_procedures(arrays[0]):
            hint = f"assign to {target}({','.join(':' * len(side.kept))}) if it keeps its shape"
            raise Refusal(f"this assignment may give {target} another shape", assignment, hint)
        for needed in ("allocated", "any", "shape", "size"):
            site.intrinsic(needed)
        path = [
            parent_of(e).index(e)
            for e in (arrays[0], *arrays[0].iterancestors())
            if assignment in e.iterancestors()
        ]

        def guarded(old: Statement) -> list[Statement]:
            section, like = Expr(old.element[0][0]), old.element[0]
            for position in reversed(path):
                like = like[position]
            pads = enumerate(self.changes[side.entity].pads, 1)
            sized = with_subscripts(
                section, [(site.intrinsic("size", Expr(like), d) + pad).element for d, pad in pads]
            )
            whole = with_subscripts(section, None)
            holes = {"whole": whole, "section": section, "like": Expr(like), "sized": sized}
            return site.statements(_REALLOCATION, assignment=old, **holes)

        yield replace(Statement(statement), guarded)


def _is_open(subscript: Element) -> bool:
    return subscript.tag == TRIPLET and subscript[1].tag == NULL
