"""Arrays that each iteration fills before it reads them, so that they carry nothing to the next."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from xevolver.analysis.access import Access
from xevolver.analysis.coverage import is_covered
from xevolver.analysis.dependence import Dependences
from xevolver.analysis.integer_sets import is_satisfiable
from xevolver.analysis.polynomial import Polynomial
from xevolver.tree.expr import Expr
from xevolver.tree.linear import Linear, shape_of
from xevolver.tree.program import Program
from xevolver.tree.views import Assignment, Loop, view
from xevolver.tree.vocabulary import BLOCK, NULL, TRIPLET, Element

if TYPE_CHECKING:
    from xevolver.analysis.facts import Facts


class WorkArrays:
    def __init__(self, loop: Loop, dependences: Dependences, program: Program, facts: "Facts") -> None:
        """The loop's body must have no jumps."""
        self.facts = facts
        self.loop = loop
        self.dependences = dependences
        self.program = program

    def is_filled_first(self, accesses: Sequence[Access]) -> bool:
        """For all the accesses to one array, in source order. Leave out stores that an #if may drop."""
        if any(access.is_hidden or len(access.parts) != 1 for access in accesses):
            return False
        if self._carries_shape(accesses):
            return False
        stores = [access for access in accesses if access.writes and self._is_plain_store(access)]
        writes: list[Access] = []
        for access in accesses:
            if access.writes:
                writes += [access] * (access in stores)
            elif access.bounds_only or any(self._covers(write, access) for write in writes):
                continue
            elif not (
                self._sets_each(writes, access) or is_covered(access, stores, writes, self.dependences)
            ):
                return False
        return bool(writes)

    def _carries_shape(self, accesses: Sequence[Access]) -> bool:
        """Assigning to a whole allocatable array may allocate it, which other code could rely on."""
        array = accesses[0].symbol
        if "allocatable" not in array.flags or all(a.subscripts for a in accesses if a.writes):
            return False
        procedure = self.facts.procedure_of(self.loop)
        uses = self.facts.uses(array, [procedure])
        is_named_outside = any(
            use.tag == "SgVarRefExp" and self.loop.element not in use.iterancestors() for use in uses
        )
        return is_named_outside or any(access.bounds_only for access in accesses)

    def _sets_each(self, writes: Sequence[Access], read: Access) -> bool:
        """Whether each element of a small array has a store of its own before the read."""
        elements = {
            tuple(self.program.constant(subscript, write.statement) for subscript in write.subscripts)
            for write in writes
            if write.subscripts and self._loops_to(write, read) == []
        }
        count = sum(None not in element for element in elements)
        return count > 0 and count == self.facts.element_count(read.symbol)

    def _is_plain_store(self, write: Access) -> bool:
        statement = view(write.statement)
        return isinstance(statement, Assignment) and statement.target.element is write.reference

    def _loops_to(self, write: Access, read: Access) -> list[Loop] | None:
        """Those around the store alone. None unless they, or the store, always run before the read."""
        if write.statement is read.statement:
            return None
        around_read = set(read.statement.iterancestors())
        between = []
        for outer in write.statement.iterancestors():
            if outer in around_read:
                break
            between += [] if outer.tag == BLOCK else [view(outer)]
        else:
            return None
        loops = [
            statement
            for statement in between
            if isinstance(statement, Loop) and statement.step.value in (1, -1)
        ]
        if outer.tag != BLOCK or len(loops) < len(between) or not all(map(self._is_fixed_range, loops)):
            return None
        return loops

    def _covers(self, write: Access, read: Access) -> bool:
        loops = self._loops_to(write, read)
        if loops is None:
            return False
        if all(map(_is_whole, write.subscripts)) and not loops:
            return not self.program.is_c
        return self._box_holds(loops, write, read)

    def _declared_ends(self, read: Access, position: int) -> list[Expr] | None:
        """Of a dimension, if it has an explicit shape whose bounds still have their values."""
        shape, at = read.symbol.shape, view(read.statement)
        if self.program.is_c or shape is None or shape.getroottree().getroot() is not self.program.root:
            return None
        dimension = shape[position]
        ends = [Expr(end) for end in dimension[:2]] if dimension.tag == TRIPLET else [Expr(dimension)]
        if not all(self.facts.integer_type(end, at) and self.facts.keeps_bound(end, at) for end in ends):
            return None
        return [Expr.of(1), *ends][-2:]

    def _is_fixed_range(self, loop: Loop) -> bool:
        return self.dependences.space.nest.is_counted(loop)

    def _box_holds(self, loops: list[Loop], write: Access, read: Access) -> bool:
        """Each loop must sweep one dimension, so that the stores fill a box."""
        key = self.program.key
        instance = self.dependences.instance(read.statement)
        unswept = {shape_of(loop.index.element, key): loop for loop in loops}
        stored, wanted = write.subscripts, read.subscripts
        if len(stored) != len(wanted) and (wanted or self.program.is_c):
            return False
        for position, subscript in enumerate(stored):
            if _is_whole(subscript):
                continue
            if wanted and not _is_whole(wanted[position]):
                values = instance.subscripts([wanted[position]], read.statement)
            else:
                declared = self._declared_ends(read, position)
                values = [instance.term(end.element, read.statement) for end in declared or ()] or [None]
            linear = Linear.of(Expr(subscript), key)
            loop = (
                unswept.pop(next(iter(linear.terms)), None)
                if [f for _, f in linear.terms.values()] == [1]
                else None
            )
            ends = [Expr(subscript)] * 2
            if subscript.tag == TRIPLET and Expr(subscript[2]).value == 1:
                ends = [Expr(end) for end in subscript[:2]]
            elif loop:
                ends = [bound + linear.constant for bound in (loop.start, loop.stop)[:: loop.step.value]]
            low, high = (
                instance.term(end.element, loop.element if loop else write.statement) for end in ends
            )
            if not low or not high:
                return False
            for value in values:
                if not isinstance(value, Polynomial) or is_satisfiable(
                    instance.may_fall_outside(value, low, high)
                ):
                    return False
        return not unswept


def _is_whole(subscript: Element) -> bool:
    return (
        subscript.tag == TRIPLET
        and subscript[0].tag == subscript[1].tag == NULL
        and Expr(subscript[2]).value == 1
    )
