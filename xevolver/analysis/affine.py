"""Integer expressions, loop ranges and conditions as isl constraints. What is not affine is left free."""

from collections.abc import Callable, Sequence

from xevolver.tree.program import Program, Purity
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import Loop
from xevolver.tree.vocabulary import BLOCK, NULL, Element

_COMPARISONS = {
    "SgEqualityOp": "=",
    "SgNotEqualOp": "!=",
    "SgLessThanOp": "<",
    "SgLessOrEqualOp": "<=",
    "SgGreaterThanOp": ">",
    "SgGreaterOrEqualOp": ">=",
}
_NEGATED = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_MOST_NODES = 200
_MOST_GUARDS = 6


class Instance:
    """One execution of a statement: a variable for each loop around it, and the constraints on them."""

    def __init__(self, space: "Space", prefix: str, statement: Element, loops: Sequence[Loop]) -> None:
        self.space = space
        self.program = space.program
        self.prefix = prefix
        self.statement = statement
        self.indices: dict[Symbol, str] = {}
        self.variables: list[str] = []
        self.constraints: list[str] = []
        self.orders: list[tuple[str, int]] = []
        """For each loop, a term that grows from each iteration to the next, and by how much."""
        for loop in loops:
            self._enter(loop)
        if loops and space.has_plain_flow:
            self._guards(loops[0].element)

    def free(self) -> str:
        self.variables.append(f"{self.prefix}{len(self.variables)}")
        return self.variables[-1]

    def _enter(self, loop: Loop) -> None:
        at = loop.element
        is_plain = (
            self.program.expansions(at) is None
            and self.program.is_integer(loop.index.element, at) is not False
        )
        start, stop = (
            self._bound(bound.element, at) if is_plain else None for bound in (loop.start, loop.stop)
        )
        step = self.program.constant(loop.step.element, at) if is_plain else None
        index = self.free()
        if step:
            self.orders.append((index if step > 0 else f"-{index}", abs(step)))
            if start:
                self.constraints.append(f"{index} {'>=' if step > 0 else '<='} {start}")
                self.constraints += [f"({index} - {start}) mod {abs(step)} = 0"] * (abs(step) > 1)
            if stop:
                self.constraints.append(f"{index} {'<=' if step > 0 else '>='} {stop}")
        else:
            self.orders.append((self.free(), 1))
        if is_plain:
            self.indices[self.program.symbol(loop.index.name, at)] = index

    def _bound(self, bound: Element, at: Element) -> str | None:
        """A bound is a scalar whatever its type, so an unchanging one is at least a parameter."""
        return self.term(bound, at) or (
            self.space.parameter(bound, at) if self.space.is_invariant(bound, at) else None
        )

    def _guards(self, outermost: Element) -> None:
        inner = self.statement
        guards = []
        for outer in self.statement.iterancestors():
            if outer is outermost:
                break
            if outer.tag == "SgIfStmt" and inner.tag == BLOCK and self.program.expansions(outer) is None:
                guards += self._condition(outer[0][0], outer, holds=inner is outer[1])
            inner = outer
        self.constraints += guards[:_MOST_GUARDS]

    def _condition(self, test: Element, at: Element, holds: bool) -> list[str]:
        """Constraints that follow from the test having this outcome."""
        if sum(1 for _ in test.iter()) > _MOST_NODES:
            return []
        if test.tag == "SgNotOp":
            return self._condition(test[0], at, not holds)
        if test.tag == ("SgAndOp" if holds else "SgOrOp"):
            return [constraint for operand in test for constraint in self._condition(operand, at, holds)]
        relation = _COMPARISONS.get(str(test.tag))
        left, right = (self.term(operand, at) for operand in test) if relation else (None, None)
        return (
            [f"{left} {relation if holds else _NEGATED[relation]} {right}"]
            if relation and left and right
            else []
        )

    def subscript(self, subscript: Element) -> str | None:
        if subscript.tag != "SgSubscriptExpression":
            return self.term(subscript, self.statement)
        step = 1 if subscript[2].tag == NULL else self.program.constant(subscript[2], self.statement)
        if not step:
            return None
        element = self.free()
        for bound, relation in zip(subscript, (">=", "<=") if step > 0 else ("<=", ">="), strict=False):
            if term := self.term(bound, self.statement):
                self.constraints.append(f"{element} {relation} {term}")
        return element

    def term(self, expression: Element, at: Element) -> str | None:
        is_small = sum(1 for _ in zip(expression.iter(), range(_MOST_NODES + 1), strict=False)) <= _MOST_NODES
        return self._term(expression, at) if is_small else None

    def _term(self, node: Element, at: Element) -> str | None:
        value = self.program.constant(node, at)
        if value is not None:
            return f"({value})"
        if node.tag == "SgVarRefExp" and (
            index := self.indices.get(self.program.symbol(node.get("name", ""), at))
        ):
            return index
        if term := self._operation(node, at):
            return term
        is_parameter = (
            node.tag != NULL and self.program.is_integer(node, at) and self.space.is_invariant(node, at)
        )
        return self.space.parameter(node, at) if is_parameter else None

    def _operation(self, node: Element, at: Element) -> str | None:
        if node.tag in ("SgAddOp", "SgSubtractOp", "SgMinusOp"):
            terms = [self._term(operand, at) for operand in node]
            left, right = ["0", *terms][-2:]
            return f"({left} {'+' if node.tag == 'SgAddOp' else '-'} {right})" if left and right else None
        if node.tag == "SgMultiplyOp":
            for factor, other in ((node[0], node[1]), (node[1], node[0])):
                if (value := self.program.constant(factor, at)) is not None and (
                    term := self._term(other, at)
                ):
                    return f"({value} * {term})"
        if node.tag == "SgFunctionCallExp" and len(node[1]) == 2:
            name = self.program.key(node[0].get("name", ""))
            callee = self.program.callee(node, at) if name in ("min", "max") else None
            if callee and callee.purity == Purity.INTRINSIC:
                left, right = (self._term(argument, at) for argument in node[1])
                if left and right:
                    result = self.free()
                    relation = "<=" if name == "min" else ">="
                    self.constraints.append(
                        f"({result} = {left} and {left} {relation} {right} or {result} = {right} and {right} {relation} {left})"
                    )
                    return result
        return None


class Space:
    """The parameters of one loop nest: integers that keep their value throughout it."""

    def __init__(
        self, program: Program, is_invariant: Callable[[Element, Element], bool], has_plain_flow: bool
    ) -> None:
        self.program = program
        self.is_invariant = is_invariant
        self.has_plain_flow = has_plain_flow
        """Whether a statement under an IF runs only when its test holds."""
        self.parameters: dict[tuple[object, ...], str] = {}

    def parameter(self, expression: Element, at: Element) -> str:
        key = tuple(
            (node.tag, len(node), node.get("value"), self.program.symbol(node.get("name", "-"), at))
            for node in expression.iter()
        )
        return self.parameters.setdefault(key, f"p{len(self.parameters)}")
