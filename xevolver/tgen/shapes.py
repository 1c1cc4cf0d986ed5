"""What counts when code is compared: which tags are one, which attributes matter, and which children."""

from xevolver.fortran import labels
from xevolver.tgen.folded import TARGET
from xevolver.tree.expr import node
from xevolver.tree.vocabulary import BLOCK, COMMENT, LAYOUT, PROCEDURES, STATEMENT_LISTS, Element

HOLE, SLOT, COUNTED = "XevHole", "XevSlot", "XevCounted"
"""In a pattern: a variable for whole items, a variable for an attribute, and a `for` block."""
ORIGIN = "xev_origin"
"""Numbers the elements, where rules ask the analysis about them."""
LISTS = STATEMENT_LISTS | {TARGET}
IMPORTED = "SgRenamePair"
SPELLING = LAYOUT | {ORIGIN, "paren", "pairs", "spelling", "single", "colons", "square", "braces", "joined"}
SPELLING |= {"style", "end", "then", "elabel", "ellabel", "construct", "else_name", "end_name", "bare_end"}
SPELLING |= {"kept", "was", "remark"}
OPTIONAL = ("label", "slabel")
"""A pattern that has no label or construct name matches code that has."""
_FORTRAN_TAGS = {
    "SgPntrArrRefExp": "SgFunctionCallExp",
    "SgFunctionRefExp": "SgVarRefExp",
    "SgStatementFunctionStatement": "SgExprStatement",
}
"""Only declarations tell these apart, and a pattern has none."""
_TEXTS = ("SgStringVal", "SgCharVal", "xev_string")


def unit_of(element: Element) -> Element:
    return next(element.iterancestors(*PROCEDURES), [element, *element.iterancestors()][-1])


def is_jumped_to(label: str, at: Element) -> bool:
    return any(found == label for found, _ in labels.references([unit_of(at)]))


def is_default_stride(element: Element) -> bool:
    """The tree has a `1` for the stride of `a(i:j)`, which is no code for a rule to find."""
    parent = element.getparent() if element.get("value") == "1" and not element.get("paren") else None
    return parent is not None and parent.tag == "SgSubscriptExpression" and parent.index(element) == 2


class Shapes:
    def __init__(self, is_c: bool) -> None:
        self.is_c = is_c
        self._tags = {} if is_c else _FORTRAN_TAGS

    def tag(self, element: Element) -> str:
        tag = str(element.tag)
        return self._tags.get(tag, tag)

    def tags_like(self, pattern: Element) -> list[str]:
        tag = self.tag(pattern)
        return [tag, *(other for other, same in self._tags.items() if same == tag)]

    def text(self, value: str, holder: Element) -> str:
        """An attribute's value, in the form that is compared."""
        tag = str(holder.tag)
        is_exact = tag in _TEXTS or (self.is_c and not tag.startswith("xev_"))
        return value if is_exact else value.lower()

    def attributes(self, element: Element) -> dict[str, str]:
        return {n: self.text(v, element) for n, v in element.items() if v and n not in SPELLING}

    def items(self, element: Element) -> list[Element]:
        """The children that count. A labelled DO has those that it would have with END DO."""
        children = [child for child in element[:] if child.tag not in (COMMENT, SLOT)]
        parent = element.getparent()
        if parent is None or self.is_c:
            return children
        if parent.tag == "SgFunctionParameterList":
            return []
        if element.tag == BLOCK and parent.tag in labels.LOOPS and (label := parent.get("elabel")):
            if parent.get("end") == "1":
                return children + [node("SgLabelStatement", nlabel=label)] * is_jumped_to(label, parent)
            is_terminal = children and children[-1].tag == "SgLabelStatement"
            if is_terminal and children[-1].get("nlabel") == label and not is_jumped_to(label, parent):
                return children[:-1]
        return children

    def are_equal(self, first: list[Element], second: list[Element]) -> bool:
        waiting = [(first, second)]
        while waiting:
            ones, others = waiting.pop()
            if len(ones) != len(others):
                return False
            for one, other in zip(ones, others, strict=True):
                if self.tag(one) != self.tag(other):
                    return False
                if one.items() != other.items() and self.attributes(one) != self.attributes(other):
                    return False
                if len(one) or len(other):
                    waiting.append((self.items(one), self.items(other)))
        return True
