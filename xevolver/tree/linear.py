"""Integer expressions as sums of multiples of other expressions, for comparing and simplifying them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from xevolver.tree.expr import Expr, is_subscript, literal_value
from xevolver.tree.vocabulary import COMMENT, LAYOUT, Element

Key = tuple[object, ...]
NameKey = Callable[[str], str]
_SPELLING = LAYOUT | {"paren", "pairs", "end", "then", "braces", "label", "elabel", "slabel", "style"}
_SIGNS = {"SgAddOp": (1, 1), "SgSubtractOp": (1, -1), "SgMinusOp": (-1,), "SgUnaryAddOp": (1,)}


def shape_of(element: Element, key: NameKey) -> Key:
    """Equal for expressions that are written alike."""
    return tuple(
        (str(n.tag).replace("Function", "Var"), len(n), key(n.get("name", "")), n.get("value"))
        for n in element.iter()
    )


@dataclass(frozen=True)
class Linear:
    terms: dict[Key, tuple[Expr, int]]
    constant: int = 0

    @staticmethod
    def of(expression: Expr, key: NameKey) -> "Linear":
        terms: list[tuple[Key, tuple[Expr, int]]] = []
        constant = 0
        pending = [(expression.element, 1)]
        while pending:
            node, factor = pending.pop()
            is_open = not node.get("sealed")
            values = (
                [literal_value(side, any_kind=False) for side in node] if node.tag == "SgMultiplyOp" else []
            )
            if (value := literal_value(node, any_kind=False)) is not None:
                constant += factor * value
            elif is_open and node.tag in _SIGNS:
                pending += reversed(
                    [(side, factor * s) for side, s in zip(node, _SIGNS[str(node.tag)], strict=True)]
                )
            elif is_open and values and values[0] is not None:
                pending.append((node[1], factor * values[0]))
            elif is_open and values and values[1] is not None:
                pending.append((node[0], factor * values[1]))
            else:
                terms.append((shape_of(node, key), (Expr(node), factor)))
        return Linear._collected(terms, constant)

    @staticmethod
    def _collected(terms: Iterable[tuple[Key, tuple[Expr, int]]], constant: int) -> "Linear":
        total: dict[Key, tuple[Expr, int]] = {}
        for key, (atom, factor) in terms:
            first, sum = total.get(key, (atom, 0))
            total[key] = first, sum + factor
        return Linear({key: term for key, term in total.items() if term[1]}, constant)

    def __add__(self, other: "Linear | int") -> "Linear":
        other = Linear({}, other) if isinstance(other, int) else other
        return self._collected([*self.terms.items(), *other.terms.items()], self.constant + other.constant)

    def __sub__(self, other: "Linear | int") -> "Linear":
        return self + other * -1

    def __mul__(self, factor: int) -> "Linear":
        scaled = ((key, (atom, own * factor)) for key, (atom, own) in self.terms.items())
        return self._collected(scaled, self.constant * factor)

    @property
    def value(self) -> int | None:
        return None if self.terms else self.constant

    @property
    def atoms(self) -> list[Expr]:
        return [atom for atom, _ in self.terms.values()]

    def factor_of(self, variable: "Linear") -> int:
        """How often it holds the one term of `variable`."""
        [key] = variable.terms
        return self.terms[key][1] if key in self.terms else 0

    def expression(self) -> Expr:
        terms = sorted(self.terms.values(), key=lambda term: term[1] < 0)
        leads = bool(terms) and terms[0][1] < 0
        total = Expr.of(self.constant if leads else 0)
        for atom, factor in terms:
            # `n/4*4` needs no brackets, as `4*(n/4)` would.
            is_quotient = atom.element.tag == "SgDivideOp" and abs(factor) > 1
            multiple = (
                Expr.operation("SgMultiplyOp", atom, abs(factor)) if is_quotient else abs(factor) * atom
            )
            total = total + multiple if factor > 0 else total - multiple
        return total if leads else total + self.constant


def code_shape(statement: Element, key: NameKey) -> list[object]:
    """Equal for statements that do the same, however the sums in their subscripts are written."""
    shape: list[object] = []
    pending = [statement]
    while pending:
        node = pending.pop()
        if node.tag in (*_SIGNS, "SgVarRefExp", "SgMultiplyOp") and is_subscript(node):
            linear = Linear.of(Expr(node), key)
            shape += (
                linear.constant,
                sorted((str(atom), factor) for atom, (_, factor) in linear.terms.items()),
            )
        elif node.tag != COMMENT:
            children = [child for child in node if child.tag != COMMENT]
            meaning = {
                name: key(value) if name == "name" else value
                for name, value in node.items()
                if name not in _SPELLING
            }
            shape += node.tag, meaning, len(children)
            pending += children
    return shape
