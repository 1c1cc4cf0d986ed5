"""Expressions as values. Arithmetic on them builds new trees, and folds integer constants."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TypeAlias

from lxml import etree

from xevolver.tree.vocabulary import BODIES, COMMENT, Element

Operand: TypeAlias = "Expr | int"
_SIGNS = {"SgAddOp": 1, "SgSubtractOp": -1}
RELATIONS = {
    "<": "SgLessThanOp",
    "<=": "SgLessOrEqualOp",
    ">": "SgGreaterThanOp",
    ">=": "SgGreaterOrEqualOp",
    "==": "SgEqualityOp",
    "!=": "SgNotEqualOp",
}
_copy: Callable[[Element], Element] = Element.__copy__  # type: ignore[attr-defined]


def duplicate(element: Element) -> Element:
    twin = _copy(element)
    twin.tail = None
    return twin


def twins_of(original: Element, twin: Element) -> dict[Element, Element]:
    """Each part's copy. Inner ones come first: lxml searches the whole tree for each that it frees last."""
    return dict(reversed(list(zip(original.iter(), twin.iter(), strict=False))))


def name_of(element: Element) -> str:
    return element.get("name", "")


def parent_of(element: Element) -> Element:
    return next(element.iterancestors())


def is_inside(element: Element, outer: Element) -> bool:
    return element is outer or outer in element.iterancestors()


def child_towards(inner: Element, outer: Element) -> Element:
    """The child of `outer` that is, or holds, `inner`."""
    for child in inner.iterancestors():
        if child is outer:
            break
        inner = child
    return inner


def depth_of(element: Element) -> int:
    return sum(1 for _ in element.iterancestors())


def own_parts(statement: Element) -> list[Element]:
    """Its children, but for comments and the statements inside it."""
    return [child for child in statement if child.tag not in BODIES and child.tag != COMMENT]


def uncast(value: Element) -> Element:
    while value.tag == "SgCastExp":
        value = value[0]
    return value


def node(tag: str, *children: Element, **attributes: str) -> Element:
    """A new element. Children that stand in a tree are copied."""
    element = etree.Element(tag, attributes)
    for child in children:
        element.append(child if child.getparent() is None else duplicate(child))
    return element


@lru_cache(maxsize=1024)
def _literal(value: int) -> Element:
    """A model: copying an element is quicker than making one."""
    magnitude = node("SgIntVal", value=str(abs(value)))
    return magnitude if value >= 0 else node("SgMinusOp", magnitude, mode="0")


_bare = lru_cache(maxsize=None)(node)


def literal_value(element: Element, any_kind: bool = True) -> int | None:
    """The value of a decimal integer literal, with any sign before it."""
    sign = 1
    while (tag := element.tag) != "SgIntVal":
        if tag not in ("SgMinusOp", "SgUnaryAddOp"):
            return None
        sign *= -1 if tag == "SgMinusOp" else 1
        element = element[0]
    digits, underscore, _ = element.get("value", "").partition("_")
    is_plain = digits.isdecimal() and (digits == "0" or digits[0] != "0")
    return sign * int(digits) if is_plain and (any_kind or not underscore) else None


def is_member(name: Element) -> bool:
    """Whether this is the `b` of `a%b(i)`, which is no variable."""
    if name.get("member"):
        return True
    parent = name.getparent()
    while parent is not None and parent.tag in ("SgPntrArrRefExp", "SgFunctionCallExp") and parent[0] is name:
        name, parent = parent, parent.getparent()
    return parent is not None and parent.tag in ("SgDotExp", "SgArrowExp") and parent[1] is name


def variables_in(element: Element) -> Iterator[Element]:
    return (name for name in element.iter("SgVarRefExp") if not is_member(name))


def is_subscript(element: Element) -> bool:
    """Whether only this integer's value matters, and not its kind: it is a term of a subscript."""
    if next(element.iterancestors("SgPntrArrRefExp"), None) is None:  # Much quicker in a long sum.
        return False
    for parent in element.iterancestors():
        if parent.tag == "SgPntrArrRefExp":
            return parent[0] is not element
        if parent.tag not in (*_SIGNS, "SgMultiplyOp", "SgExprListExp", "SgSubscriptExpression"):
            return False
        element = parent
    return False


class Expr:
    """An expression. `+`, `-`, `*` and `/` take integers too; `&`, `|` and `~` are the logical operators."""

    __slots__ = ("element",)

    def __init__(self, element: Element) -> None:
        self.element = element

    @staticmethod
    def of(operand: Operand) -> "Expr":
        return operand if isinstance(operand, Expr) else Expr(_copy(_literal(operand)))

    @staticmethod
    def variable(name: str) -> "Expr":
        return Expr(node("SgVarRefExp", name=name))

    @staticmethod
    def call(name: str, *arguments: Operand) -> "Expr":
        listed = node("SgExprListExp", *(Expr.of(argument).copy() for argument in arguments))
        return Expr(node("SgFunctionCallExp", node("SgFunctionRefExp", name=name), listed))

    @staticmethod
    def operation(tag: str, *operands: Operand) -> "Expr":
        element = _copy(_bare(tag))
        for operand in operands:
            element.append(duplicate(operand.element if isinstance(operand, Expr) else _literal(operand)))
        return Expr(element)

    def copy(self) -> Element:
        return duplicate(self.element)

    @property
    def name(self) -> str:
        """A plain variable's name; otherwise empty."""
        return self.element.get("name", "") if self.element.tag == "SgVarRefExp" else ""

    @property
    def value(self) -> int | None:
        """An integer literal's value."""
        return literal_value(self.element)

    def compared(self, relation: str, other: Operand) -> "Expr":
        """`relation` is one of `<`, `<=`, `>`, `>=`, `==` and `!=`."""
        return Expr.operation(RELATIONS[relation], self, other)

    def __and__(self, other: "Expr") -> "Expr":
        return Expr.operation("SgAndOp", self, other)

    def __or__(self, other: "Expr") -> "Expr":
        return Expr.operation("SgOrOp", self, other)

    def __invert__(self) -> "Expr":
        return Expr.operation("SgNotOp", self)

    def with_part(self, part: Element, new: "Expr") -> "Expr":
        """A copy with another expression in place of one of its parts."""
        holder = node("SgUnaryAddOp", self.copy())
        twin = twins_of(self.element, holder[0])[part]
        next(twin.iterancestors()).replace(twin, new.copy())
        return Expr(holder[0])

    def sealed(self) -> "Expr":
        """In brackets that nothing is folded into."""
        element = self.copy()
        element.attrib.update({"paren": "1", "sealed": "1"})
        return Expr(element)

    def offset(self) -> tuple["Expr | None", int]:
        """This as something plus a constant."""
        element, total = self.element, 0
        while (constant := literal_value(element, any_kind=False)) is None:
            sign = None if element.get("sealed") else _SIGNS.get(str(element.tag))
            right = literal_value(element[1], any_kind=False) if sign else None
            left = literal_value(element[0], any_kind=False) if sign == 1 else None
            if sign and right is not None:
                element, total = element[0], total + sign * right
            elif left is not None:
                element, total = element[1], total + left
            else:
                return Expr(element), total
        return None, total + constant

    def __add__(self, other: Operand) -> "Expr":
        return self._sum(other, 1)

    def __radd__(self, other: int) -> "Expr":
        return self + other

    def __sub__(self, other: Operand) -> "Expr":
        return self._sum(other, -1)

    def __rsub__(self, other: int) -> "Expr":
        return Expr.of(other) - self

    def _sum(self, other: Operand, sign: int) -> "Expr":
        left, first = self.offset()
        right, second = other.offset() if isinstance(other, Expr) else (None, other)
        constant = first + sign * second
        if right is not None and left is None and sign < 0:
            return Expr.operation("SgSubtractOp", constant, right) if constant else -right
        if right is not None:
            left = (
                right
                if left is None
                else Expr.operation("SgAddOp" if sign > 0 else "SgSubtractOp", left, right)
            )
        if left is None or not constant:
            return left or Expr.of(constant)
        return Expr.operation("SgAddOp" if constant > 0 else "SgSubtractOp", left, abs(constant))

    def __neg__(self) -> "Expr":
        value = literal_value(self.element, any_kind=False)
        if value is not None:
            return Expr.of(-value)
        is_negated = self.element.tag == "SgMinusOp" and not self.element.get("sealed")
        return Expr(self.element[0]) if is_negated else Expr.operation("SgMinusOp", self)

    def __mul__(self, other: Operand) -> "Expr":
        left = literal_value(self.element, any_kind=False)
        right = literal_value(other.element, any_kind=False) if isinstance(other, Expr) else other
        if left is not None and right is not None:
            return Expr.of(left * right)
        other = Expr.of(other)
        if right is not None:
            return other * self
        if left in (0, 1, -1):
            return other if left == 1 else -other if left else Expr.of(0)
        return Expr.operation("SgMultiplyOp", self, other)

    def __rmul__(self, other: int) -> "Expr":
        return Expr.of(other) * self

    def __truediv__(self, other: Operand) -> "Expr":
        """Integers divide towards zero."""
        other = Expr.of(other)
        left, right = (literal_value(side.element, any_kind=False) for side in (self, other))
        if left is not None and right:
            return Expr.of(abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1))
        return self * right if right in (1, -1) else Expr.operation("SgDivideOp", self, other)


def substitute(use: Element, value: Expr, in_kind: Callable[[Expr], Expr]) -> None:
    """Put an integer value in place of one use of a variable, folding it into a constant beside it."""
    parent = use.getparent()
    assert parent is not None
    # A sum with a plain constant has that constant's kind at least, so only some may be folded.
    if parent.tag in _SIGNS and not use.get("paren") and (is_subscript(use) or in_kind(value) is value):
        base, constant = Expr(parent).offset()
        if base is not None and base.element is use:
            use, value = parent, value + constant
            parent = next(use.iterancestors())
    in_subscript = is_subscript(use)
    new = (value if in_subscript else in_kind(value)).copy()
    # Brackets keep a compiler from regrouping the sum, and keep an argument from becoming a variable.
    is_term = str(parent.tag).endswith("Op") and parent.tag != "SgAssignOp" and len(new) == 2
    becomes_variable = len(use) and not len(new) and parent.tag == "SgExprListExp"
    if use.get("paren") or (not in_subscript and (becomes_variable or (is_term and new.tag in _SIGNS))):
        new.set("paren", "1")
    parent.replace(use, new)
