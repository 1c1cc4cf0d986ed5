"""The ranks of Fortran expressions, and which array gives a designator its dimensions."""

from typing import NamedTuple

from xevolver.api import (
    NULL,
    SUBSCRIPTED,
    TRIPLET,
    Element,
    Expr,
    Procedure,
    Symbol,
    name_of,
    node,
    parent_of,
)

from ..names import value_of
from .entities import Entities, last_part, subscripts_of

REDUCTIONS = frozenset("all any count iall iany iparity maxval minval norm2 parity product sum".split())
LOCATIONS = frozenset({"maxloc", "minloc", "findloc"})
BOUNDS = frozenset({"size", "shape", "lbound", "ubound"})
TYPE_INQUIRIES = frozenset(
    """allocated associated bit_size digits epsilon extends_type_of huge kind len maxexponent minexponent
    new_line null precision present radix range rank same_type_as storage_size tiny""".split()
)
_RESULT_RANKS = {
    **dict.fromkeys((*TYPE_INQUIRIES, "dot_product", "is_contiguous", "repeat", "size", "trim"), 0),
    **dict.fromkeys(("selected_char_kind", "selected_int_kind", "selected_real_kind"), 0),
    **{"pack": 1, "shape": 1, "transpose": 2},
}
_SHAPING = frozenset("cshift eoshift matmul reshape spread transfer unpack".split())
_TRANSFORMATIONAL = REDUCTIONS | LOCATIONS | BOUNDS | _SHAPING | _RESULT_RANKS.keys()
_KEYWORD_PLACES = {
    **dict.fromkeys(("array", "from", "matrix", "matrix_a", "pointer", "source", "vector", "x"), 0),
    **dict.fromkeys(("mask", "matrix_b", "mold", "shape", "target", "to"), 1),
}


class Side(NamedTuple):
    """An array, or a section of one."""

    entity: Symbol
    kept: tuple[int, ...]
    """The array's dimensions that it has."""
    name: Element | None = None
    """Where the code names the array."""
    is_whole: bool = True


def is_assumed_rank(entity: Symbol) -> bool:
    return entity.shape is not None and entity.shape.find("XevAssumedRank") is not None


def has_explicit_shape(entity: Symbol) -> bool:
    """Or an assumed size: it takes its elements in storage order."""
    return entity.shape is not None and (entity.shape[0].tag != TRIPLET or entity.shape[0][1].tag != NULL)


def argument(call: Element, position: int, keyword: str) -> Element | None:
    for place, given in enumerate(call[1]):
        if name_of(given).lower() == keyword if value_of(given) is not given else place == position:
            return value_of(given)
    return None


def in_order(call: Element) -> list[Element]:
    """An intrinsic's arguments, of which the first two are in their places even if they have keywords."""

    def place(given: Element) -> int:
        return 0 if value_of(given) is given else _KEYWORD_PLACES.get(name_of(given).lower(), 2)

    return [value_of(given) for given in sorted(call[1], key=place)]


def colon() -> Element:
    return node(TRIPLET, node(NULL), node(NULL), Expr.of(1).element)


def _is_pure(header: Element) -> bool:
    return bool(header.get("pure") or header.get("elemental")) and "impure" not in header.get("prefix", "")


class Forms(Entities):
    def rank_of(self, entity: Symbol) -> int | None:
        if "associate" in entity.flags and entity.value is not None:
            return self.rank(entity.value)
        if is_assumed_rank(entity) or (entity.shape is None and "unknown" in entity.flags):
            return None
        return 0 if entity.shape is None else len(entity.shape)

    def whole(self, entity: Symbol) -> Side:
        return Side(entity, tuple(range(self.rank_of(entity) or 0)))

    def is_designator(self, expression: Element) -> bool:
        part = expression[1] if expression.tag == "SgDotExp" else expression
        return part.tag == "SgVarRefExp" or (part.tag in SUBSCRIPTED and not self.is_call(part))

    def parts(self, designator: Element) -> list[Element]:
        """Its names, last first."""
        found = [last_part(designator)]
        while designator.tag in ("SgDotExp", *SUBSCRIPTED):
            found += [last_part(designator[0])] * (designator.tag == "SgDotExp")
            designator = designator[0]
        return found

    def _kept(self, name: Element) -> tuple[int, ...] | None:
        entity, subscripts = self.entity(name), subscripts_of(name)
        rank = self.rank_of(entity) if entity else None
        if subscripts is None or rank == 0:
            return None if rank is None else tuple(range(rank))
        ranks = [1 if subscript.tag == TRIPLET else self.rank(subscript) for subscript in subscripts]
        return None if None in ranks else tuple(dimension for dimension, own in enumerate(ranks) if own)

    def side(self, expression: Element) -> Side | None:
        """None unless it is a designator that is known to be an array."""
        for position, name in enumerate(self.parts(expression) if self.is_designator(expression) else ()):
            if (kept := self._kept(name)) and (entity := self.entity(name)):
                is_last = position == 0 and (expression.tag not in SUBSCRIPTED)
                return Side(entity, kept, name, is_last and subscripts_of(name) is None)
        return None

    def operands(self, expression: Element) -> list[Element] | None:
        """None unless it works on each element alone."""
        tag = str(expression.tag)
        if tag.endswith("Op") and "Assign" not in tag:
            is_own = self.program(expression).is_overloaded(expression, expression)
            return None if is_own else list(expression)
        if tag not in SUBSCRIPTED or not self.is_call(expression):
            return None
        name = self.intrinsic(expression)
        headers = [passing.procedure.element for passing in ([] if name else self.passings(expression))]
        is_pure = all(h.get("elemental") and h.get("kind") == "1" and _is_pure(h) for h in headers)
        is_elemental = name not in _TRANSFORMATIONAL if name else bool(headers) and is_pure
        is_statement = parent_of(expression).tag == "SgExprStatement" and expression[0].get("kind") == "2"
        return [value_of(given) for given in expression[1]] if is_elemental and not is_statement else None

    def leaves(self, expression: Element) -> list[Element]:
        """The operands of its elemental operations, from the left."""
        found, pending = [], [expression]
        while pending:
            operands = self.operands(pending[-1])
            found += [pending.pop()][: operands is None]
            pending += reversed(operands or [])
        return found

    def rank(self, expression: Element) -> int | None:
        ranks = [self._rank_of_leaf(leaf) for leaf in self.leaves(expression)]
        return next(filter(None, ranks), None if None in ranks else 0)

    def _rank_of_leaf(self, leaf: Element) -> int | None:
        if (expansions := self.program(leaf).expander.of_expression(leaf)) != [
            leaf
        ] and leaf.tag == "SgVarRefExp":
            names = [name for found in expansions or [leaf] for name in found.iter("SgVarRefExp")]
            return (
                0
                if expansions and all(self.rank_of(self.lookup(name_of(n), leaf)) == 0 for n in names)
                else None
            )
        if self.is_designator(leaf):
            kept = [self._kept(name) for name in self.parts(leaf)]
            return next(
                (len(own) for own in kept if own), None if None in kept and not self._is_index(leaf) else 0
            )
        call = leaf[1] if leaf.tag == "SgDotExp" else leaf
        if call.tag not in SUBSCRIPTED:
            return 1 if leaf.tag == "SgAggregateInitializer" else None if str(leaf.tag).endswith("Op") else 0
        if name := self.intrinsic(call):
            return self._rank_of_intrinsic(name, call)
        ranks = {self._rank_of_result(passing.procedure) for passing in self.passings(call)}
        symbol = self.entity(last_part(call[0]))
        if not ranks:  # Without an interface, a function is scalar.
            return None if symbol is None or symbol.flags & {"unknown", "generic", "procedure"} else 0
        return ranks.pop() if len(ranks) == 1 else None

    def _is_index(self, name: Element) -> bool:
        """A missing included file may declare any name, but not make a loop's index an array."""
        loops = name.iterancestors("SgFortranDo")
        return any(len(loop[0]) and name_of(loop[0][0]).lower() == name_of(name).lower() for loop in loops)

    def result_of(self, function: Procedure) -> Symbol:
        return self.parameter(function, (function.element.get("result") or function.name).lower())

    def _rank_of_result(self, function: Procedure) -> int | None:
        return None if function.element.get("elemental") else self.rank_of(self.result_of(function))

    def _rank_of_intrinsic(self, name: str, call: Element) -> int | None:
        if name in _RESULT_RANKS:
            return _RESULT_RANKS[name]
        given = in_order(call)
        first = self.rank(given[0]) if given else None
        if name in REDUCTIONS | LOCATIONS | BOUNDS:
            if self.dimension(call) is None:
                return int(name not in REDUCTIONS)
            return 0 if name in BOUNDS else first and first - 1
        second = self.rank(given[1]) if len(given) > 1 else None
        if name == "reshape":
            items = list(given[1][0]) if given[1].tag == "SgAggregateInitializer" else []
            return (
                len(items)
                if items and all(self.rank(item) == 0 for item in items)
                else self._shape_rank(given[1])
            )
        if name == "transfer":
            return second and 1 if len(given) == 2 else 1
        if first is None or (second is None and name in ("matmul", "unpack")):
            return None
        return {"spread": first + 1, "matmul": first + (second or 0) - 2, "unpack": second}.get(name, first)

    def _shape_rank(self, shape: Element) -> int | None:
        return self.rank(in_order(shape)[0]) if self.intrinsic(shape) == "shape" else None

    def dimension(self, call: Element) -> Element | None:
        """An intrinsic's DIM argument."""
        name = self.intrinsic(call)
        given = None if name == "shape" else argument(call, 1 + (name == "findloc"), "dim")
        is_dim = given is not None and (name in BOUNDS or self.program(call).integer_type(given, call))
        return given if is_dim else None

    def calls_procedures(self, expression: Element) -> bool:
        """Whether it may have an effect, and so cannot be repeated."""
        return any(map(self._is_users_call, expression.iter(*SUBSCRIPTED)))

    def has_effects(self, expression: Element) -> bool:
        """Whether it calls a function that may not be pure."""
        calls = (call for call in expression.iter(*SUBSCRIPTED) if self._is_users_call(call))
        return not all(
            (found := self.passings(call)) and all(_is_pure(each.procedure.element) for each in found)
            for call in calls
        )

    def _is_users_call(self, call: Element) -> bool:
        return self.is_call(call) and not self.intrinsic(call) and self.constructed(call) is None

    def bounds(self, dimension: Element) -> tuple[Expr, Element]:
        """Of a declared or allocated dimension. The upper one may be empty, or `*`."""
        if dimension.tag != TRIPLET:
            return Expr.of(1), dimension
        return Expr.of(1) if dimension[0].tag == NULL else Expr(dimension[0]), dimension[1]
