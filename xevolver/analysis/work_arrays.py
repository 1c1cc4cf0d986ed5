"""Arrays that each iteration fills before it reads them, so that they carry nothing to the next."""

from collections.abc import Sequence

from xevolver.analysis.access import Access
from xevolver.analysis.coverage import is_covered
from xevolver.analysis.dependence import Dependences, is_satisfiable
from xevolver.analysis.polynomial import Polynomial
from xevolver.tree.expr import Expr
from xevolver.tree.linear import Linear, shape_of
from xevolver.tree.program import Program
from xevolver.tree.views import Assignment, Loop, view
from xevolver.tree.vocabulary import BLOCK, NULL, Element


class WorkArrays:
    def __init__(self, loop: Loop, dependences: Dependences, program: Program) -> None:
        """The loop's body must have no jumps."""
        self.loop = loop
        self.dependences = dependences
        self.program = program

    def is_filled_first(self, accesses: Sequence[Access]) -> bool:
        """For all the accesses to one array, in source order. Leave out stores that an #if may drop."""
        if any(access.is_hidden or len(access.parts) != 1 for access in accesses):
            return False
        stores = [access for access in accesses if access.writes and self._is_plain_store(access)]
        writes: list[Access] = []
        for access in accesses:
            if access.writes:
                writes += [access] * (access in stores)
            elif access.bounds_only or any(self._covers(write, access) for write in writes):
                continue
            elif not is_covered(access, stores, writes, self.dependences):
                return False
        return bool(writes)

    def _is_plain_store(self, write: Access) -> bool:
        statement = view(write.statement)
        return isinstance(statement, Assignment) and statement.target.element is write.reference

    def _covers(self, write: Access, read: Access) -> bool:
        if write.statement is read.statement:
            return False
        around_read = set(read.statement.iterancestors())
        between = []
        for outer in write.statement.iterancestors():
            if outer in around_read:
                break
            between += [] if outer.tag == BLOCK else [view(outer)]
        else:
            return False
        loops = [
            statement
            for statement in between
            if isinstance(statement, Loop) and statement.step.value in (1, -1)
        ]
        if outer.tag != BLOCK or len(loops) < len(between) or not all(map(self._is_fixed_range, loops)):
            return False
        stored, wanted = write.subscripts, read.subscripts
        is_whole = all(
            s.tag == "SgSubscriptExpression" and s[0].tag == s[1].tag == NULL and Expr(s[2]).value == 1
            for s in stored
        )
        if is_whole and not loops:
            return not self.program.is_c
        return len(stored) == len(wanted) and self._box_holds(stored, wanted, loops, write, read)

    def _is_fixed_range(self, loop: Loop) -> bool:
        return self.dependences.space.nest.is_counted(loop)

    def _box_holds(
        self, stored: list[Element], wanted: list[Element], loops: list[Loop], write: Access, read: Access
    ) -> bool:
        """Each loop must sweep one dimension, so that the stores fill a box."""
        key = self.program.key
        instance = self.dependences.instance(read.statement)
        unswept = {shape_of(loop.index.element, key): loop for loop in loops}
        for subscript, value in zip(stored, instance.subscripts(wanted, read.statement), strict=True):
            linear = Linear.of(Expr(subscript), key)
            loop = (
                unswept.pop(next(iter(linear.terms)), None)
                if [f for _, f in linear.terms.values()] == [1]
                else None
            )
            ends = [Expr(subscript)] * 2
            if loop:
                ends = [bound + linear.constant for bound in (loop.start, loop.stop)[:: loop.step.value]]
            low, high = (
                instance.term(end.element, loop.element if loop else write.statement) for end in ends
            )
            if (
                not isinstance(value, Polynomial)
                or not low
                or not high
                or is_satisfiable(instance.may_fall_outside(value, low, high))
            ):
                return False
        return not unswept
