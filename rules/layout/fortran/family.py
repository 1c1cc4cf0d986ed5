"""The Fortran arrays that change together, and what permuting and padding them have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from xevolver.api import SUBSCRIPTED, Edit, Element, Expr, Refusal, Symbol, node, parent_of, replace

from ..change import Change
from .entities import own_designator, subscripts_of, whole_designator
from .extents import require_same_shape
from .forms import Side, has_explicit_shape
from .storage import FortranNames, is_declaring
from .ties import Kind, Tie, is_allocated, require_no_escape, ties_of, twins_of


class Family(ABC):
    def __init__(self, names: FortranNames, is_vouched: bool) -> None:
        self.names = names
        self.is_vouched = is_vouched
        self.changes: dict[Symbol, Change] = {}
        self.ties: dict[Tie, None] = {}

    @abstractmethod
    def follower(self, tie: Tie) -> tuple[Side, Change] | None:
        """The end that has to change because the other does."""

    @abstractmethod
    def keep(self, tie: Tie) -> Iterator[Edit]:
        """See that both ends still agree."""

    @abstractmethod
    def shape(self, dimensions: list[Element], change: Change, entity: Symbol) -> list[Element]: ...

    @abstractmethod
    def use(self, name: Element, entity: Symbol) -> Iterator[Edit]: ...

    def edits(self, arrays: list[Symbol], change: Change, at: Element) -> Iterator[Edit]:
        names = self.names
        for array in arrays:
            if names.rank_of(array) != change.rank or array.shape is None:
                raise Refusal(f"{array.name} is not declared as an array of {change.rank} dimensions", at)
            if not change.is_made(array.shape, array.name):
                self._add(array, change, at)
        while waiting := [(found, tie) for tie in self.ties if (found := self.follower(tie))]:
            (side, needed), tie = max(waiting, key=lambda pair: pair[0][0].is_whole)
            try:
                self._add(side.entity, needed, tie.source)
            except Refusal as refusal:
                refusal.message += (
                    f"; it must change, as {names.text(tie.source)} {tie.kind.value} {tie.target.entity.name}"
                )
                refusal.places.append(tie.source)
                raise
        for tie in list(self.ties):
            yield from self.keep(tie)
        for entity in self.changes:
            yield from (self._declared(shape, entity, entity not in arrays) for shape in names.shapes(entity))
            for name in (name for name in names.references(entity) if not is_declaring(name)):
                self._require_plain(name, entity)
                yield from self.use(name, entity)

    def _add(self, entity: Symbol, change: Change, at: Element) -> None:
        names = self.names
        if entity in self.changes:
            return
        if names.rank_of(entity) != change.rank:
            raise Refusal(f"{entity.name} has another rank, and takes its elements in storage order", at)
        self.changes[entity] = change
        names.require_hidden_storage(entity, at)
        for shape in names.shapes(entity):
            self.shape(list(shape), change, entity)  # It may refuse.
        names.require_no_sections_in_directives(entity)
        self.ties.update(dict.fromkeys(ties_of(entity, names)))
        for twin in twins_of(entity, names):
            self._add(twin, change, at)

    def _declared(self, shape: Element, entity: Symbol, has_followed: bool) -> Edit:
        change = self.changes[entity]

        def new(old: Expr) -> Expr:
            listed = node(
                "SgExprListExp", *self.shape(list(old.element), change, entity), **old.element.attrib
            )
            return Expr(change.noted(listed) if has_followed else listed)

        return replace(Expr(shape), new)

    def _require_plain(self, name: Element, entity: Symbol) -> None:
        names, whole, subscripts = self.names, whole_designator(name), subscripts_of(name)
        if subscripts is not None and len(subscripts) != self.changes[entity].rank:
            raise Refusal(f"{entity.name} has the wrong number of subscripts here", name)
        rank = names.rank(own_designator(name))
        if rank is None and names.side(whole) is None and not is_allocated(whole):
            message = f"it is not known whether {names.text(whole)} is one element or many"
            raise Refusal(message, name, "give the source that declares its subscripts, with -I")
        names.require_no_macro(whole, is_value=rank == 0)
        call = names.call_of(whole)
        if rank == 0 and whole is own_designator(name) and call is not None and not whole.get("paren"):
            names.require_scalar_dummy(call, whole)

    def require_conforming(self, tie: Tie, dimensions: range) -> None:
        """For an array that is passed as it is stored."""
        entity = tie.target.entity
        if tie.kind == Kind.ARGUMENT and has_explicit_shape(entity) and not self.is_vouched:
            require_same_shape(tie, dimensions, self.names)

    def require_passable(self, value: Element) -> None:
        """For a section that need no longer be contiguous."""
        names, call = self.names, self.names.call_of(value)
        if call is None or value.get("paren") or names.operands(call) is not None:
            return
        name = names.intrinsic(call) or ("constructor" if names.constructed(call) is not None else "")
        if name == "is_contiguous" or not (name or names.has_bodies(call, value)):
            hint = f"give its source, or pass ({names.text(value)}) if it only reads that"
            what = name or f"{names.text(call[0])}, which has no source,"
            raise Refusal(f"{what} may see how {names.text(value)} is stored", value, hint)

    def require_no_escape(self, tie: Tie) -> None:
        if not tie.source.get("paren"):
            require_no_escape(tie, self.names, set())

    def source_of(self, tie: Tie) -> Side | None:
        """None if it is a value, and no variable."""
        return None if tie.source.get("paren") else self.names.side(tie.source)

    def mismatch(self, tie: Tie) -> Refusal:
        source, target = self.names.text(tie.source), tie.target.entity
        places = [tie.source, *([] if target.shape is None else [target.shape])]
        return Refusal(f"{source} {tie.kind.value} {target.name}, and the two cannot have one layout", places)

    def require_unmapped(self, tie: Tie) -> None:
        """`p(1:n) => a` takes the elements in storage order."""
        bounds = (
            None if tie.kind != Kind.POINTER or tie.target.name is None else subscripts_of(tie.target.name)
        )
        is_assignment = parent_of(tie.source).tag not in SUBSCRIPTED
        if is_assignment and bounds is not None and bounds[0][1].tag != "SgNullExpression":
            raise Refusal(
                f"{tie.target.entity.name} takes the elements of its target in storage order", tie.source
            )
