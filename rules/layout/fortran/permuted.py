"""Fortran arrays with their dimensions in another order.

An array's value then has its dimensions in that order too. Where it meets a value in another order, or
code that counts on the old one, TRANSPOSE or RESHAPE turns it.
"""

from collections.abc import Iterator

from xevolver.api import SUBSCRIPTED, Edit, Element, Expr, Refusal, Symbol, node, parent_of, replace

from ..change import Change, Order
from ..names import value_of
from .entities import subscripts_of, whole_designator
from .family import Family
from .forms import BOUNDS, TYPE_INQUIRIES, Side, in_order
from .storage import FortranNames, transfer_of
from .ties import Kind, Tie, is_allocated, outermost_where, ties_at

_ANY_ORDER = frozenset("all any count iall iany iparity maxval minval parity".split())
_STORAGE_ORDER = ("reshape", "transfer", "is_contiguous", "random_number")


def _is_plain(order: Order) -> bool:
    return list(order) == sorted(order)


class Permuted(Family):
    def __init__(self, names: FortranNames, is_vouched: bool) -> None:
        super().__init__(names, is_vouched)
        self._done: set[Element] = set()

    def order(self, side: Side) -> Order:
        change = self.changes.get(side.entity)
        return tuple(
            side.kept.index(old) for old in (change.order if change else side.kept) if old in side.kept
        )

    def follower(self, tie: Tie) -> tuple[Side, Change] | None:
        source = self.source_of(tie)
        for leader, side in ((source, tie.target), (tie.target, source)):
            if (
                leader
                and side
                and side.entity not in self.changes
                and not _is_plain(order := self.order(leader))
            ):
                if len(order) != len(side.kept):
                    return None
                whole = list(range(self.names.rank_of(side.entity) or 0))
                for place, old in zip(side.kept, order, strict=True):
                    whole[place] = side.kept[old]
                return side, Change(tuple(whole), (0,) * len(whole))
        return None

    def keep(self, tie: Tie) -> Iterator[Edit]:
        names, source, wanted = self.names, self.source_of(tie), self.order(tie.target)
        self.require_unmapped(tie)
        if source and _is_plain(wanted) and _is_plain(self.order(source)):
            if source.entity in self.changes:
                self.require_no_escape(tie)
            return
        if names.intrinsic(tie.source) == "null":
            return
        rank = names.rank(tie.source)
        if (rank not in (None, len(wanted)) and not _is_plain(wanted)) or (
            source and len(source.kept) != len(wanted)
        ):
            what = f"{names.text(tie.source)} {tie.kind.value} {tie.target.entity.name}"
            raise Refusal(
                f"{what}, which has another rank and takes its elements in storage order", tie.source
            )
        if (source and self.order(source) != wanted) or (not source and tie.kind == Kind.POINTER):
            raise self.mismatch(tie)
        if not _is_plain(wanted):
            self.require_conforming(tie, range(len(wanted) - (wanted[-1] == len(wanted) - 1)))
        if source and not source.is_whole:
            self.require_no_escape(tie)
        elif not source:
            yield from self._conformed(tie.source, wanted)

    def shape(self, dimensions: list[Element], change: Change, entity: Symbol) -> list[Element]:
        if (
            self.names.bounds(dimensions[-1])[1].tag == "SgAsteriskShapeExp"
            and change.order[-1] != change.rank - 1
        ):
            hint = "declare its extent"
            raise Refusal(
                f"the last dimension of {entity.name} is `*`, and so cannot move", dimensions[-1], hint
            )
        return change.permuted(dimensions)

    def use(self, name: Element, entity: Symbol) -> Iterator[Edit]:
        change, subscripts, whole = self.changes[entity], subscripts_of(name), whole_designator(name)
        if subscripts is not None:
            if sum(map(self.names.has_effects, subscripts)) > 1:
                raise Refusal("the functions in these subscripts might be called in another order", name)
            yield replace(
                Expr(subscripts), lambda old: Expr(node("SgExprListExp", *change.permuted(list(old.element))))
            )
        side = self.names.side(whole)
        if side is None or side.name is not name or is_allocated(whole):
            return
        self.require_passable(whole)
        if not _is_plain(self.order(side)):
            yield from self._in_context(whole, self.order(side))

    def _turn(self, expression: Element) -> Order | None:
        """For TRANSPOSE, and for the RESHAPE that this rule writes: the order that it gives its argument."""
        if expression.tag not in SUBSCRIPTED:
            return None
        noted = tuple(map(int, expression.get("turn", "").split()))
        return noted or ((1, 0) if self.names.intrinsic(expression) == "transpose" else None)

    def _root(self, value: Element) -> Element:
        """The largest expression that takes it element by element."""
        while True:
            call = self.names.call_of(value)
            outer = parent_of(value) if call is None else call
            is_turned = call is not None and self._turn(call) is not None and value_of(call[1][0]) is value
            if not is_turned and value not in (self.names.operands(outer) or ()):
                return value
            value = outer

    def _in_context(self, value: Element, order: Order) -> Iterator[Edit]:
        names, root = self.names, self._root(value)
        outer, call, plain = parent_of(root), names.call_of(root), tuple(sorted(order))
        name, is_bare = names.intrinsic(call), root is value and not value.get("paren")
        where = outermost_where(root)
        if (
            str(outer.tag).endswith("Op")
            and outer.tag != "SgPointerAssignOp"
            and names.program(root).is_overloaded(outer, outer)
        ):
            raise Refusal(f"a procedure may stand behind this operation on {names.text(value)}", value)
        if where is not None and outer.tag in ("SgAssignOp", "SgWhereStatement", "SgElseWhereStatement"):
            yield from self._in_where(where)
        elif outer.tag == "SgAssignOp":
            yield from self._assigned(outer)
        elif ties := list(ties_at(root, names)):
            for tie in (tie for tie in ties if tie not in self.ties):
                self.ties[tie] = None
                yield from self.keep(tie)
        elif call is not None and name in BOUNDS:
            yield from self._bounds(call, root, order)
        elif call is not None and (name in TYPE_INQUIRIES or self._takes_any_order(call, name)):
            yield from self._conformed(root, order)
        elif (
            not is_bare
            or (outer.tag == "SgExprListExp" and parent_of(outer).tag == "SgAggregateInitializer")
            or (name and name not in _STORAGE_ORDER)
        ):
            yield from self._conformed(root, plain)
        else:
            who = "input and output take" if transfer_of(value) is not None else f"{name or 'this'} takes"
            hint = (
                f"name the elements in loops, or write ({names.text(value)}) to read a copy in the old order"
            )
            raise Refusal(f"{who} {names.text(value)} in storage order", value, hint)

    def _takes_any_order(self, call: Element, name: str) -> bool:
        sides = map(self.names.side, self.names.leaves(value_of(call[1][0]))) if name == "sum" else ()
        is_exact = name == "sum" and all(
            s and self.names.site.program.type_class(s.entity) == "integer" for s in sides
        )
        return len(call[1]) == 1 and (name in _ANY_ORDER or is_exact)

    def _assigned(self, assignment: Element) -> Iterator[Edit]:
        side = self.names.side(assignment[0])
        if side is None:
            raise Refusal(f"the shape of {self.names.text(assignment[0])} is not known", assignment)
        yield from self._conformed(assignment[1], self.order(side))

    def _in_where(self, where: Element) -> Iterator[Edit]:
        stores = list(where.iter("SgAssignOp"))
        side = self.names.side(stores[0][0]) if stores else None
        for store in stores:
            yield from self._assigned(store)
        for masked in where.iter("SgWhereStatement", "SgElseWhereStatement") if side else ():
            assert side
            yield from self._conformed(masked[0], self.order(side))

    def _bounds(self, call: Element, array: Element, order: Order) -> Iterator[Edit]:
        names, name = self.names, self.names.intrinsic(call)
        yield from self._conformed(array, order)
        if call in self._done:
            return
        self._done.add(call)
        site, given = names.site.at(Expr(call)), names.dimension(call)
        if given is not None:
            old = names.program(call).constant(given, call)
            if (old is None and len(order) > 2) or (old is not None and not 0 < old <= len(order)):
                raise Refusal(f"it is not known which dimension {name} asks for", call, "give a constant")
            yield replace(
                Expr(given), lambda given: 3 - given if old is None else Expr.of(order.index(old - 1) + 1)
            )
        elif name != "size":
            if names.calls_procedures(call) or len(call[1]) > 1:
                raise Refusal(
                    f"{name} gives the bounds of {names.text(array)} in their order", call, "ask for each"
                )
            each = "size" if name == "shape" else name
            site.intrinsic(each)
            places = [order.index(old) + 1 for old in sorted(order)]
            yield replace(
                Expr(call), lambda call: _listed([site.intrinsic(each, _first(call), p) for p in places])
            )

    def _conformed(self, expression: Element, wanted: Order) -> Iterator[Edit]:
        """Have its value come in this order."""
        names = self.names
        for leaf in names.leaves(expression):
            if leaf in self._done:
                continue
            side, turn = names.side(leaf), self._turn(leaf)
            if turn and len(turn) == len(wanted) and (not _is_plain(wanted) or self._has_changed(leaf)):
                self._done.add(leaf)
                yield from self._conformed(value_of(leaf[1][0]), tuple(turn[old] for old in wanted))
                yield replace(Expr(leaf), _unturned)
                continue
            own = self.order(side) if side else tuple(sorted(wanted))
            if own == wanted or (_is_plain(own) and _is_plain(wanted)) or (rank := names.rank(leaf)) == 0:
                continue
            if rank is None or (len(own) > 2 and names.calls_procedures(leaf)):
                hint = "assign it to an array of its own first"
                raise Refusal(
                    f"{names.text(leaf)} cannot be put in the order of the array beside it", leaf, hint
                )
            self._done.add(leaf)
            wanted = wanted if len(wanted) == len(own) else tuple(sorted(own))
            yield self._turned(leaf, tuple(own.index(old) for old in wanted))

    def _has_changed(self, turned: Element) -> bool:
        return any(self.names.entity(name) in self.changes for name in turned.iter("SgVarRefExp"))

    def _turned(self, leaf: Element, turn: Order) -> Edit:
        site = self.names.site.at(Expr(leaf))
        for needed in ("transpose",) if len(turn) == 2 else ("reshape", "size"):
            site.intrinsic(needed)

        def new(old: Expr) -> Expr:
            old = Expr(old.copy())
            old.element.attrib.pop("paren", None)
            extents = _listed(
                [site.intrinsic("size", old, place + 1) for place in turn] if len(turn) > 2 else []
            )
            places = _listed([Expr.of(turn.index(place) + 1) for place in sorted(turn)])
            order = Expr(node("SgActualArgumentExpression", places.element, name="order"))
            call = (
                site.intrinsic("transpose", old)
                if len(turn) == 2
                else site.intrinsic("reshape", old, extents, order)
            )
            call.element.set("turn", " ".join(map(str, turn)))
            return call

        return replace(Expr(leaf), new)


def _first(call: Expr) -> Expr:
    return Expr(in_order(call.element)[0])


def _unturned(call: Expr) -> Expr:
    """The user's own TRANSPOSE gave a value, with lower bounds of 1."""
    inner = _first(call).copy()
    is_alone = (
        not str(parent_of(call.element).tag).endswith("Op") or parent_of(call.element).tag == "SgAssignOp"
    )
    if is_alone and not call.element.get("turn"):
        inner.set("paren", "1")
    return Expr(inner)


def _listed(items: list[Expr]) -> Expr:
    return Expr(node("SgAggregateInitializer", node("SgExprListExp", *(item.copy() for item in items))))
