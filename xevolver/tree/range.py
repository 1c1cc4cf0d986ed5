"""The values that a loop's index takes."""

from dataclasses import dataclass

from xevolver.tree.expr import Expr, Operand


@dataclass(frozen=True)
class Range:
    index: Expr
    start: Expr
    stop: Expr
    """Inclusive."""
    step: Expr
    rises: bool | None = None
    """The step's sign, where the header tells it although the step is not a literal."""

    @staticmethod
    def of(index: Expr, start: Operand, stop: Operand, step: Operand = 1) -> "Range":
        return Range(index, Expr.of(start), Expr.of(stop), Expr.of(step))

    @property
    def sign(self) -> int:
        """1 or -1, or 0 if it is known only at run time."""
        step = self.step.value
        return (step > 0) - (step < 0) if step else {True: 1, False: -1, None: 0}[self.rises]

    def admits(self, value: Expr, strict: bool = False) -> Expr:
        """The test that a value has not passed the stop.

        `i < n` is preferred to `i <= n - 1`, which is also wrong for an unsigned zero.
        """
        sign = self.sign
        if strict or self.stop.offset()[1] * sign < 0:
            return value.compared("<" if sign > 0 else ">", self.stop + sign)
        return value.compared("<=" if sign > 0 else ">=", self.stop)
