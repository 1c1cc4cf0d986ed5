"""From a plan to isl's syntax tree, and from that tree's expressions to ours."""

from collections.abc import Callable
from functools import reduce
from operator import and_, or_

import islpy as isl

from xevolver.api import Expr, Linear, Site

from .nest import Nest, listed
from .plan import Run, Step, Sweep, runs_of

_RELATIONS = {"eq": "==", "le": "<=", "lt": "<", "ge": ">=", "gt": ">"}


class Syntax:
    """Each loop of the tree is under a mark that names its sweep, and each call names a run."""

    def __init__(self, steps: Step, nest: Nest) -> None:
        self._context = context = nest.context
        self.runs: dict[str, Run] = {f"R{n}": run for n, run in enumerate(runs_of(steps))}
        self.sweeps: dict[str, Sweep] = {}
        self._names = {id(run): name for name, run in self.runs.items()}
        context.set_ast_build_scale_strides(0)
        context.set_ast_build_detect_min_max(1)
        self.build = isl.AstBuild.from_context(nest.points(()).params())
        self.tree = self.build.node_from_schedule(self._schedule(steps))

    def _schedule(self, step: Step) -> isl.Schedule:
        if isinstance(step, Run):
            points = step.piece.points.set_tuple_name(self._names[id(step)])
            return isl.Schedule.from_domain(isl.UnionSet.from_set(points))
        if isinstance(step, list):
            members = (self._schedule(member) for member in step if any(runs_of(member)))
            return reduce(isl.Schedule.sequence, members)
        values = "; ".join(
            f"{self._names[id(run)]}[{listed('x', run.piece.unit.depth)}, {listed('c', run.piece.counters)}]"
            f" -> [({step.size}c{step.counter} - {step.offset})]"
            for run in runs_of(step)
        )
        row = isl.MultiUnionPwAff(f"[{{ {values} }}]", self._context)
        band = self._schedule(step.body).insert_partial_schedule(row).get_root().child(0)
        if step.size > 1:  # One loop for all tiles keeps the code short.
            band = band.band_member_set_ast_loop_type(0, isl.ast_loop_type.atomic)
        name = f"S{len(self.sweeps)}"
        self.sweeps[name] = step
        return band.insert_mark(isl.Id(name, context=self._context)).get_schedule()


def operator_of(expression: isl.AstExpr) -> str:
    return isl.ast_expr_op_type(expression.get_op_type()).name.rstrip("_")


def kind_of(node: isl.AstNode) -> str:
    return isl.ast_node_type(node.get_type()).name.rstrip("_")


def operands(expression: isl.AstExpr) -> list[isl.AstExpr]:
    return [expression.get_op_arg(n) for n in range(expression.get_op_n_arg())]


class Expressions:
    def __init__(self, site: Site, variable: Callable[[str], Expr], like: Expr) -> None:
        """`like` has the type of all the variables."""
        self.site, self.ranges, self.variable, self.like = site, site.ranges, variable, like

    def of(self, expression: isl.AstExpr, sign: int = 1) -> Expr:
        return self.linear(expression, sign).expression()

    def linear(self, expression: isl.AstExpr, sign: int = 1) -> Linear:
        kind = isl.ast_expr_type(expression.get_type())
        if kind == isl.ast_expr_type.int:
            return Linear({}, sign * expression.get_val().to_python())
        if kind == isl.ast_expr_type.id:
            return self.ranges.linear(self.variable(expression.get_id().get_name())) * sign
        operator, parts = operator_of(expression), operands(expression)
        if operator in ("min", "max"):
            name = "min" if (operator == "min") == (sign > 0) else "max"
            return self.ranges.linear(
                self.ranges.extreme(name, [self.of(part, sign) for part in parts], self.like)
            )
        if operator in ("cond", "select"):
            test, one, other = self.test(parts[0]), self.of(parts[1], sign), self.of(parts[2], sign)
            if self.site.is_c:
                return self.ranges.linear(Expr.operation("SgConditionalExp", test, one, other))
            both = (self.site.in_kind(value, self.like) for value in (one, other))
            return self.ranges.linear(self.site.intrinsic("merge", *both, test))
        return self._arithmetic(operator, [self.linear(part) for part in parts]) * sign

    def _arithmetic(self, operator: str, parts: list[Linear]) -> Linear:
        left, right = parts[0], parts[-1]
        if operator in ("add", "sub", "minus"):
            return left * -1 if operator == "minus" else left + right * (1 if operator == "add" else -1)
        if operator == "mul":
            return right * left.constant if left.value is not None else left * right.constant
        if operator == "fdiv_q":
            return self.ranges.linear(self.ranges.floor(left, right.constant, self.like))
        if operator in ("pdiv_r", "zdiv_r"):
            return self.ranges.linear(self.ranges.remainder(left.expression(), right.expression(), self.like))
        assert operator in ("div", "pdiv_q")
        return self.ranges.linear(left.expression() / right.constant)

    def test(self, expression: isl.AstExpr) -> Expr:
        if isl.ast_expr_type(expression.get_type()) == isl.ast_expr_type.int:
            return Expr.of(expression.get_val().to_python()).compared(">", 0)
        operator, parts = operator_of(expression), operands(expression)
        if operator in _RELATIONS:
            return self.of(parts[0]).compared(_RELATIONS[operator], self.of(parts[1]))
        tests = [self.test(part) for part in parts]
        for test in tests if operator in ("or", "or_else") else ():
            test.element.attrib.update({"paren": "1"} if test.element.tag == "SgAndOp" else {})
        return reduce(and_ if operator in ("and", "and_then") else or_, tests)
