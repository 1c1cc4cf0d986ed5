"""The statements of a run: copies of its units, with values for the indices and cells for temporaries."""

from collections.abc import Callable, Sequence
from itertools import takewhile
from math import prod

from xevolver.api import Element, Expr, Linear, Statement, Symbol, assignment, is_subscript

from .nest import Nest
from .plan import Axis, Copy, Plan, Run, in_storage_order
from .scalars import Temporary
from .units import Reference, Unit
from .work_arrays import WorkArrays

_SUMS = ("SgAddOp", "SgSubtractOp", "SgMultiplyOp")
Fresh = Callable[[str, Expr | str, int], Expr]


class Held:
    """The elements that one loop keeps in scalars."""

    def __init__(self) -> None:
        self.scalars: dict[object, Expr] = {}
        self.loads: list[Statement] = []
        self.stores: dict[object, Statement] = {}


class Bodies:
    def __init__(self, plan: Plan, nest: Nest, fresh: Fresh) -> None:
        self.plan, self.nest, self.site, self.facts, self.fresh = plan, nest, nest.site, nest.facts, fresh
        self._variables: dict[object, Expr] = {}
        self._copied: set[int] = set()
        self.work_arrays = WorkArrays(nest.site, fresh)

    def _variable(self, key: object, stem: str, type: Expr, length: int = 0) -> Expr:
        if key not in self._variables:
            self._variables[key] = self.fresh(stem, type, length)
        return self._variables[key]

    def of(self, run: Run, values: Sequence[Linear], held: Held | None) -> list[Statement]:
        """`values` are the coordinates of the run's point, and then where each of its tiles starts."""
        depth = run.piece.unit.depth
        point, origins = values[:depth], values[depth:]
        indices = {
            level.index: (x * level.sign).expression()
            for level, x in zip(run.piece.unit.levels, point, strict=True)
        }
        elements = (
            (one, self.site.substituted(Expr(one.accesses[0].element), indices, {})) for one in run.fills
        )
        return [
            *(
                assignment(self._packed(reference, point, origins), element)
                for reference, element in elements
            ),
            *(statement for copy in run.copies for statement in self._copy(run, copy, point, origins, held)),
        ]

    def _copy(
        self, run: Run, copy: Copy, point: Sequence[Linear], origins: Sequence[Linear], held: Held | None
    ) -> list[Statement]:
        unit, site = copy.unit, self.site
        point = [value + shift for value, shift in zip(point, copy.shift, strict=True)]
        indices = [value * level.sign for value, level in zip(point, unit.levels, strict=True)]
        before, values, replacing = self._indices(unit, indices)
        for temporary in (temporary for temporary in unit.temporaries if not temporary.elements):
            cell = self._cell(temporary, point, origins)
            if held and temporary in run.held and not cell.name:
                writes = any(
                    a.writes and a.symbol is temporary.symbol for a in self.facts.accesses(unit.statements)
                )
                cell = self._hold(
                    site.text(cell), cell, temporary.variable, temporary.symbol.name, writes, held
                )
            own = [leaf.statement for leaf in temporary.leaves if leaf.statement in unit.statements]
            replacing |= {u: cell for u in self.facts.uses(temporary.symbol, own) if u.tag == "SgVarRefExp"}
        for array in (temporary for temporary in unit.temporaries if temporary.elements):
            count, place = _place(in_storage_order(self.plan.cells.get(array, ())), point, origins)
            for access in (access for access in array.elements if count and access in unit.accesses):
                subscript = site.substituted(Expr(access.subscripts[0]), values, replacing)
                replacing[access.element] = self.work_arrays.element(array, count, place, subscript)
        for reference in (reference for reference in unit.references if reference in self.plan.packs):
            replacing |= dict.fromkeys(
                (a.element for a in reference.accesses), self._packed(reference, point, origins)
            )
        kept = (one for one in unit.references if held and one in run.held and one not in self.plan.packs)
        for reference in kept:
            assert held
            first = reference.accesses[0]
            # It is loaded before the copy has set its holders.
            plain = {
                level.index: value.expression() for level, value in zip(unit.levels, indices, strict=True)
            }
            element = site.substituted(Expr(first.element), plain, replacing)
            scalar = self._hold(
                site.text(element), element, Expr(first.element), first.variable.name, reference.writes, held
            )
            replacing |= dict.fromkeys((access.element for access in reference.accesses), scalar)
        copies = site.copy(unit.statements, values, replacing, remarks=unit.position not in self._copied)
        self._copied.add(unit.position)
        statements = []
        for old, new in zip(unit.statements, copies, strict=True):
            statements += self._without_declaration(old, new, unit, point, origins)
        return [*before, *site.scoped(statements)]

    def _indices(
        self, unit: Unit, indices: Sequence[Linear]
    ) -> tuple[list[Statement], dict[Symbol, Expr], dict[Element, Expr]]:
        """What must go before the copy, each index's value, and the uses that need it in the index's type."""
        before: list[Statement] = []
        values: dict[Symbol, Expr] = {}
        converted: dict[Element, Expr] = {}
        plain = {statement.element for statement in unit.statements if not statement.blocks}
        for level, linear in zip(unit.levels, indices, strict=True):
            value, uses = linear.expression(), list(self.facts.uses(level.index, unit.statements))
            # A compiler works out constants even where they never run, and rejects `1/0` and `a(0)`.
            is_harmless = all(is_subscript(use) and not plain.isdisjoint(use.iterancestors()) for use in uses)
            if linear.value is not None and not is_harmless:
                holder = self._variable(level, f"{level.loop.index.name}_now", Expr(uses[0]))
                before.append(assignment(holder, value))
                value = holder
            elif value.name:
                converted |= {
                    use: self.site.in_kind(value, Expr(use)) for use in uses if not is_subscript(use)
                }
            wrapping = (use for use in uses if self.site.is_c and is_subscript(use) and self._may_wrap(use))
            converted |= {use: self.site.in_kind(value, Expr(use)) for use in wrapping}
            values[level.index] = value
        return before, values, converted

    def _may_wrap(self, use: Element) -> bool:
        """Whether its subscript has a narrow unsigned term, which may stand for a negative one."""
        *_, subscript = use, *takewhile(lambda outer: outer.tag != "SgPntrArrRefExp", use.iterancestors())
        counts = {level.loop.index.name for level in self.nest.levels}
        counts |= {parameter.value.name for parameter in self.nest.parameters.values()} - {""}
        for term in map(Expr, subscript.iter()):
            if is_subscript(term.element) and term.name not in counts and term.element.tag not in _SUMS:
                type = self.facts.integer_type(term, Statement(use))
                if type and not type.is_signed and (type.bytes or 4) < 8:
                    return True
        return False

    def _cell(self, temporary: Temporary, point: Sequence[Linear], origins: Sequence[Linear]) -> Expr:
        count, place = _place(in_storage_order(self.plan.cells.get(temporary, ())), point, origins)
        stem = f"{temporary.symbol.name}_{'each' if count else 'now'}"
        cells = self._variable(temporary, stem, temporary.variable, count)
        return self._element(cells, place) if count else cells

    def _packed(self, reference: Reference, point: Sequence[Linear], origins: Sequence[Linear]) -> Expr:
        count, place = _place(self.plan.packs[reference], point, origins)
        first = reference.accesses[0]
        return self._element(
            self._variable(reference, f"{first.variable.name}_packed", Expr(first.element), count), place
        )

    def _element(self, array: Expr, place: Expr) -> Expr:
        source = "{array}[{place}]" if self.site.is_c else "{array}({place})"
        return self.site.expression(source, array=array.name, place=place)

    def _hold(self, key: str, element: Expr, type: Expr, stem: str, writes: bool, held: Held) -> Expr:
        if key not in held.scalars:
            spelling = self.site.type_of(type)
            held.scalars[key] = self._variable((stem, spelling, len(held.scalars)), f"{stem}_kept", type)
            held.loads.append(assignment(held.scalars[key], element))
        if writes:
            held.stores[key] = assignment(element, held.scalars[key])
        return held.scalars[key]

    def _without_declaration(
        self, old: Statement, new: Statement, unit: Unit, point: Sequence[Linear], origins: Sequence[Linear]
    ) -> list[Statement]:
        """A declaration of temporaries becomes assignments to their cells."""
        declared = self.facts.declared_by(old)
        own = {t.symbol: t for t in unit.temporaries if any(leaf.statement == old for leaf in t.leaves)}
        if not any(symbol in own for symbol in declared):
            return [new]
        entities = zip(declared, new.element.iterchildren("SgInitializedName"), strict=True)
        values = ((symbol, entity.find("SgAssignInitializer/*")) for symbol, entity in entities)
        stores: list[Statement] = [
            assignment(self._cell(own[s], point, origins), Expr(v)) for s, v in values if v is not None
        ]
        for store in stores[:1]:
            store.element.extend(new.comments)
        return stores


def _place(axes: Sequence[Axis], point: Sequence[Linear], origins: Sequence[Linear]) -> tuple[int, Expr]:
    """How many cells the axes span, or 0 if there are none, and which is this point's."""
    place = Linear({})
    for axis in axes:
        place = place * axis.size + point[axis.level] + axis.constant - origins[axis.counter]
    return prod(axis.size for axis in axes) if axes else 0, place.expression()
