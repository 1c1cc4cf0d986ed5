"""The code for a plan. Its loops count in 64 bits, so that no tile or skewed bound overflows."""

from collections.abc import Sequence
from functools import reduce
from operator import and_

import islpy as isl

from xevolver.api import Expr, Linear, Range, Refusal, Statement, assignment, branch

from ..loop.guards import guard
from ..vector.evidence import local_arrays
from ..vector.spelling import Compiler, Hint, Kind
from .bodies import Bodies, Held
from .nest import Level, Nest, Parameter
from .plan import Plan, Run, Sweep
from .syntax import Expressions, Syntax, kind_of, operands, operator_of

_MOST_NODES = 1500
_MOST_START = (1 << 31) - 1


class Generator:
    def __init__(self, plan: Plan, nest: Nest) -> None:
        self.nest, self.site = nest, nest.site
        self.syntax = Syntax(plan.steps, nest)
        if self.syntax.tree.to_C_str().count("\n") > _MOST_NODES:
            raise Refusal("the new code would be too long", nest.root)
        self.variables: list[Expr] = []
        """All that it has declared."""
        self._bodies = Bodies(plan, nest, self._fresh)
        self._wide: dict[tuple[str, int], Expr] = {}
        self._values: dict[str, Expr] = {}
        """For isl's names of the parameters, and of the counters of the loops that are open."""
        self._sweeps: dict[str, Sweep] = {}
        source = "for (i = 0; i < n; i++) {}" if self.site.is_c else "do i = 1, n\nend do"
        [self._model] = self.site.statements(source)[0].loops()

    def _fresh(self, stem: str, type: Expr | str, length: int = 0) -> Expr:
        self.variables.append(self.site.fresh(stem, type, length))
        return self.variables[-1]

    def _counter(self, stem: str) -> Expr:
        """Loops side by side share their variables."""
        busy = {name.get("name") for value in self._values.values() for name in value.element.iter()}
        for number in range(len(busy) + 1):
            if (stem, number) not in self._wide:
                self._wide[stem, number] = self._fresh(stem, self.site.wide_integer)
            if self._wide[stem, number].name not in busy:
                break
        return self._wide[stem, number]

    def statements(self) -> list[Statement]:
        for parameter in self.nest.parameters.values():
            self._values[parameter.name] = self._counter(f"{parameter.value.name or 'bound'}_wide")
        like = next(iter(self._values.values()), None) or self._counter(f"{self.nest.root.index.name}_at")
        self._expressions = Expressions(self.site, self._values.__getitem__, like)
        known = [s for parameter in self.nest.parameters.values() for s in self._evaluation(parameter)]
        new = self._bodies.work_arrays.around([*self._node(self.syntax.tree), *self._indices()], self._old)
        if tests := [test for parameter in self.nest.parameters.values() for test in self._room(parameter)]:
            new = [branch(reduce(and_, tests), new, self._old())]
        return [*known, *new]

    def _old(self) -> list[Statement]:
        return [statement.as_leftover() for statement in self.site.copy([self.nest.root])]

    def _room(self, parameter: Parameter) -> list[Expr]:
        if not parameter.is_unbounded:
            return []
        type, value = (
            self.site.facts.integer_type(parameter.value, self.nest.root),
            self._values[parameter.name],
        )
        least = -_MOST_START if type and type.is_signed else 0
        return [value.compared(">=", least), value.compared("<=", _MOST_START)]

    def _evaluation(self, parameter: Parameter) -> list[Statement]:
        """One that may fail is evaluated only if the source would have reached it."""
        variable = self._values[parameter.name]
        setting = assignment(variable, parameter.value)
        if not all(parameter.places) or not self.site.facts.may_fail(parameter.value, self.nest.root):
            return [setting]
        reached = isl.Set.empty(self.nest.points(()).params().get_space())
        for place in parameter.places:
            reached = reached.union(self.nest.points(place).params()).coalesce()
        position = int(parameter.name[1:])
        if reached.involves_dims(isl.dim_type.param, position, len(self.nest.parameters) - position):
            raise Refusal(
                f"{self.site.text(parameter.value)} may not be defined before the nest", self.nest.root
            )
        test = self._expressions.test(self.syntax.build.expr_from_set(reached))
        return [assignment(variable, 0), branch(test, [setting])]

    def _indices(self) -> list[Statement]:
        """Empty loops leave the indices as the source did. If nothing reads them, they are only named."""
        site, root = self.site, self.nest.root
        levels = {
            level.index: level for level in self.nest.levels if not site.facts.is_local_to(level.index, root)
        }
        # In Fortran, being a DO loop's index is what makes them private to a thread.
        is_threaded = not site.is_c and site.facts.threading_around(root)
        if is_threaded or any(site.facts.is_read_after(index, root) for index in levels):
            return [self._emptied(self.nest.levels[0])]
        naming = "(void){index};" if site.is_c else "{index} = 0"
        unused = (level.loop for level in levels.values() if not level.loop.declares_index)
        return [statement for loop in unused for statement in site.statements(naming, index=loop.index)]

    def _emptied(self, level: Level) -> Statement:
        inside = [self._emptied(inner) for inner in self.nest.levels if inner.loop in level.loop.body]
        return self.site.loop_like(level.loop, None, inside)

    def _node(self, node: isl.AstNode, held: Held | None = None) -> list[Statement]:
        kind = kind_of(node)
        if kind == "block":
            children = node.block_get_children()
            return [statement for n in range(len(children)) for statement in self._node(children.get_at(n))]
        if kind == "mark":
            sweep = self.syntax.sweeps[node.mark_get_id().get_name()]
            self._sweeps[f"c{sweep.counter}"] = sweep
            statements = self._node(node.mark_get_node())
            del self._sweeps[f"c{sweep.counter}"]
            return statements
        if kind == "if":
            then = self._node(node.if_get_then_node())
            otherwise = self._node(node.if_get_else_node()) if node.if_has_else_node() else []
            return [branch(self._expressions.test(node.if_get_cond()), then, otherwise)]
        if kind == "for":
            return self._loop(node)
        values = [self._expressions.linear(value) for value in operands(node.user_get_expr())[1:]]
        run = self._run(node)
        depth = run.piece.unit.depth
        origins = [self._origin(f"c{n}", counter) for n, counter in enumerate(values[depth:])]
        return self._bodies.of(run, [*values[:depth], *origins], held)

    def _origin(self, name: str, counter: Linear) -> Linear:
        """isl leaves out a loop that has one trip."""
        sweep = self._sweeps[name]
        if name not in self._values:
            return counter * sweep.size
        return self.site.ranges.linear(self._values[name]) + sweep.offset

    def _run(self, call: isl.AstNode) -> Run:
        return self.syntax.runs[operands(call.user_get_expr())[0].get_id().get_name()]

    def _loop(self, node: isl.AstNode) -> list[Statement]:
        name = node.for_get_iterator().get_id().get_name()
        # Where it cannot solve for a strided coordinate, isl finds it by a loop of its own.
        sweep = self._sweeps.get(name) or Sweep("point", len(self._sweeps), 1, 0, 1, [])
        test = node.for_get_cond()
        sign, variable = sweep.sign, self._counter(sweep.name)
        start = self._expressions.of(node.for_get_init(), sign)
        beyond = sign * (operator_of(test) == "lt")
        stop = (self._expressions.linear(operands(test)[1], sign) - beyond).expression()
        range = Range.of(variable, start, stop, sign * node.for_get_inc().get_val().to_python())
        self._values[name] = variable * sign
        body = node.for_get_body()
        is_kernel = isinstance(sweep.body, Run) and kind_of(body) == "user"
        loop = self._kernel(range, body, sweep) if is_kernel else [self._over(range, self._node(body))]
        del self._values[name]
        return loop

    def _over(self, range: Range, body: Sequence[Statement]) -> Statement:
        return self._model.replaced(range, body)

    def _kernel(self, range: Range, call: isl.AstNode, sweep: Sweep) -> list[Statement]:
        site, held, before = self.site, Held(), []
        body = self._node(call, held)
        if len(range.stop.element) and (
            site.is_c or held.loads
        ):  # GCC drops a hint if the test has a branch.
            last = self._counter(f"{sweep.name.removesuffix('_at')}_last")
            before.append(assignment(last, range.stop))
            range = Range(range.index, range.start, last, range.step)
        loop = self._over(range, body)
        hint = Compiler.named("gcc").spell(Hint(Kind.NO_DEPENDENCE), site.is_c)
        run = self._run(call)
        bodies = {copy.unit.levels[-1].loop for copy in run.copies}
        if hint and run.is_independent and not any(any(local_arrays(body, site)) for body in bodies):
            loop = site.directed(loop, hint)
        if not held.loads:
            return [*before, loop]
        return [*before, *guard(site.ranges.is_entered(range), [*held.loads, loop, *held.stores.values()])]
