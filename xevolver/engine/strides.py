"""How each array reference moves from one iteration of a loop to the next."""

from dataclasses import dataclass

from xevolver.analysis.access import Access
from xevolver.engine.site import Site
from xevolver.tree.expr import Expr
from xevolver.tree.views import Loop, Statement


@dataclass(frozen=True)
class Stride:
    reference: str
    kind: str
    """`invariant`, `contiguous`, `strided` or `irregular`."""
    steps: list[str | None]
    """What one iteration adds to each subscript. None where that varies, or is not known."""


class Strides:
    """The indices of the loops inside are held still."""

    def __init__(self, loop: Loop, site: Site) -> None:
        self.loop, self.site, self.facts = loop, site, site.facts
        self.index, self.step = self.facts.symbol(loop.index), loop.step
        self._name = site.key(loop.index.name)
        self.held = {self.facts.symbol(inner.index) for inner in loop.loops()} - {self.index}

    def all(self) -> list[Stride]:
        found: dict[str, Stride] = {}
        for access in self.facts.accesses(self.loop):
            if access.reference is not None and access.subscripts and not access.bounds_only:
                stride = self.of(access)
                # One spelling may move differently in two statements.
                found.setdefault(f"{self.site.key(stride.reference).replace(' ', '')}{stride.steps}", stride)
        return list(found.values())

    def of(self, access: Access) -> Stride:
        question = Stride, self.facts, self.loop.element, access
        return self.site.program.memory.answer(question, self.loop.element, lambda: self._find(access))

    def _find(self, access: Access) -> Stride:
        text = self.site.text(Expr(access.element if access.reference is None else access.reference))
        rates = [self._rate(Expr(subscript), access) for subscript in access.subscripts]
        steps = [self.site.ranges.simplified(r * self.step) if r and r.value != 0 else r for r in rates]
        moving = {position: step for position, step in enumerate(steps) if not step or step.value != 0}
        # Fortran stores the first subscript's elements side by side, and C the last one's.
        own = len(access.parts[-1].subscripts or ())
        fastest = len(steps) - (1 if self.site.is_c else own) if own else None
        if not all(moving.values()):
            kind = "irregular"
        elif not moving:
            kind = "invariant"
        else:
            is_unit = all(p == fastest and step and step.value in (1, -1) for p, step in moving.items())
            kind = "contiguous" if is_unit else "strided"
        return Stride(text, kind, [self.site.text(step) if step else None for step in steps])

    def _moves(self, expression: Expr, access: Access) -> bool:
        return any(
            read.symbol is self.index
            or (read.symbol not in self.held and self.facts.changes(self.loop, read))
            for read in self.facts.reads(expression, Statement(access.statement))
        )

    def _rate(self, expression: Expr, access: Access) -> Expr | None:
        """How much it grows when the index grows by one."""
        total = Expr.of(0)
        for atom, factor in self.site.ranges.linear(expression).terms.values():
            if not self._moves(atom, access):
                continue
            rate: Expr | None = None
            if atom.name and self.site.key(atom.name) == self._name:
                rate = Expr.of(1)
            elif atom.element.tag == "SgMultiplyOp":
                fixed, moving = sorted(map(Expr, atom.element), key=lambda side: self._moves(side, access))
                inner = None if self._moves(fixed, access) else self._rate(moving, access)
                rate = inner and inner * fixed
            if rate is None:
                return None
            total += factor * rate
        return total
