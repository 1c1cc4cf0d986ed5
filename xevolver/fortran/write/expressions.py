"""Spell expressions. Every `paren="1"` is printed, and so is each pair that precedence needs."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

from xevolver.fortran.lexical import HOLLERITH_KIND, quote
from xevolver.fortran.operators import BINARY, UNARY, Level
from xevolver.tree.diagnostics import XevError
from xevolver.tree.legacy import is_type
from xevolver.tree.vocabulary import COMMENT, NAMES, NULL, Element

Piece: TypeAlias = str | tuple[Element, int, bool]
"""Finished text, or an operand, the level that it needs, and whether it is a subscript."""

_BINARY = {tag: (spelling, level) for spelling, (tag, level) in BINARY.items()}
_UNARY = {tag: (spelling, level) for spelling, (tag, level) in UNARY.items()}
_LOGICAL_TAGS = {"SgBoolValExp", "SgAndOp", "SgOrOp", "SgNotOp"}
_LOGICAL_TAGS |= {tag for tag, (_, level) in _BINARY.items() if level == Level.RELATION}
_NUMBERS = ("SgIntVal", "SgFloatVal", "SgDoubleVal", "SgLongDoubleVal", "SgLongIntVal", "SgShortVal")
_SYMBOLS = {NULL: "", "SgAsteriskShapeExp": "*", "SgColonShapeExp": ":", "XevAssumedRank": ".."}
_TYPE_WORDS = {
    "SgTypeInt": "integer",
    "SgTypeFloat": "real",
    "SgTypeDouble": "double precision",
    "SgTypeBool": "logical",
    "SgTypeChar": "character",
    "SgTypeString": "character",
    "SgTypeComplex": "complex",
}


def parts(element: Element) -> list[Element]:
    """The children, without comments."""
    return [child for child in element[:] if child.tag != COMMENT]


def required(element: Element, attribute: str) -> str:
    value = element.get(attribute)
    if value is None:
        raise XevError(f"{element.tag!s} lacks its attribute {attribute!r}", at=element)
    return value


def unknown(element: Element, expected: str) -> XevError:
    return XevError(f"{element.tag!s} is not a Fortran {expected}", at=element)


class ExpressionSpeller:
    def __init__(self, upper: bool) -> None:
        self.word: Callable[[str], str] = str.upper if upper else str.lower

    def expression(self, element: Element, subscript: bool = False) -> str:
        out: list[str] = []
        pending: list[Piece] = [(element, 0, subscript)]
        while pending:
            piece = pending.pop()
            if isinstance(piece, str):
                out.append(piece)
                continue
            node, needed, tight = piece
            is_bracketed = node.get("paren") == "1"
            if node.tag in NAMES and not is_bracketed:
                out.append(required(node, "name"))
                continue
            level, pieces = self._pieces(node, tight)
            if level < needed or is_bracketed:
                pieces = ["(", *pieces, ")"]
            pending += reversed(pieces)
        return "".join(out)

    def expressions(self, elements: Iterable[Element]) -> str:
        return ", ".join(map(self.expression, elements))

    def subscripts(self, holder: Element) -> str:
        return ",".join(self.expression(item, True) for item in parts(holder))

    def _pieces(self, node: Element, tight: bool) -> tuple[int, list[Piece]]:
        tag = str(node.tag)
        children = parts(node) if len(node) else []
        if tag in _BINARY or tag == "SgUserDefinedBinaryOp":
            return self._binary(node, children, tight)
        if tag in _UNARY or tag == "SgUserDefinedUnaryOp":
            spelling, level = _UNARY.get(tag) or (_dotted(node), Level.DEFINED_UNARY)
            return level, [self.word(spelling) + " " * (spelling[0] == "."), (children[0], level + 1, tight)]
        if tag in _NUMBERS:
            value = required(node, "value")
            return (Level.SUM if value.startswith(("-", "+")) else Level.PRIMARY), [value]
        if tag in ("SgAssignInitializer", "SgCastExp", "SgExprStatement"):
            if children[0].get("paren") == "1":
                return Level.PRIMARY, [(children[0], 0, tight)]
            return self._pieces(children[0], tight)
        return Level.PRIMARY, self._primary(node, children, tight)

    def _binary(self, node: Element, children: list[Element], tight: bool) -> tuple[int, list[Piece]]:
        spelling, level = _BINARY.get(str(node.tag)) or (_dotted(node), Level.DEFINED_BINARY)
        left, right = children[0], children[1]
        if spelling in ("==", "/=") and _compares_logicals(node, children):
            negated = ".xor." if node.get("xor") else ".neqv."
            spelling, level = (".eqv." if spelling == "==" else negated), Level.EQUIVALENCE
        if level == Level.PRIMARY:
            return level, [(left, level, tight), "%", (right, level, tight)]
        spaced = level < Level.PRODUCT and not (tight and spelling[0] != ".")
        operator = f" {self.word(spelling)} " if spaced else spelling
        groups_left = level not in (Level.POWER, Level.RELATION)
        return level, [
            (left, level + (not groups_left), tight),
            operator,
            (right, level + (level != Level.POWER), tight),
        ]

    def _primary(self, node: Element, children: list[Element], tight: bool) -> list[Piece]:
        match node.tag:
            case name if name in NAMES:
                return [required(node, "name")]
            case "SgPntrArrRefExp":
                return [(children[0], Level.PRIMARY, tight), "(", *_listed(children[1], True), ")"]
            case "SgFunctionCallExp":
                return [(children[0], 0, tight), "(", *_listed(children[1], tight, calls=True), ")"]
            case "SgCAFCoExpression":
                return [(children[0], 0, tight), "[", *_listed(children[1], True), "]"]
            case "SgConstructorInitializer":
                return [required(children[1], "name"), "(", *_listed(children[0], tight), ")"]
            case "SgExprListExp":
                return _listed(node, tight)
            case "SgSubscriptExpression":
                low, high, *step = children
                bounds: list[Piece] = [(low, 0, True), ":", (high, 0, True)]
                if step and step[0].tag != NULL and not _is_one(step[0]):
                    bounds += ":", (step[0], 0, True)
                return bounds
            case "SgActualArgumentExpression":
                return [required(node, "name"), "=", (children[0], 0, tight)]
            case "SgLabelRefExp":
                return [required(node, "nlabel")]
            case "SgBoolValExp":
                word = ".false." if required(node, "value") in ("0", "false") else ".true."
                return [self.word(word) + (f"_{node.get('kind')}" if node.get("kind") else "")]
            case "SgStringVal":
                return [string_literal(node)]
            case "SgComplexVal":
                return ["(", *(["0, "] if len(children) == 1 else []), *_listed(node, tight), ")"]
            case "SgImpliedDo":
                start, stop, step_, values = children[:4]
                control: list[Piece] = [(start, 0, tight), ", ", (stop, 0, tight)]
                control += [] if step_.tag == NULL else [", ", (step_, 0, tight)]
                return ["(", *_listed(values, tight), ", ", *control, ")"]
            case "SgAggregateInitializer":
                opener, closer = ("[", "]") if node.get("square") else ("(/ ", " /)")
                is_typed = len(children) > 1 and children[1].tag not in ("SgArrayType", "SgTypeDefault")
                typed = f"{self.bare_type(children[1])} ::{' ' * bool(len(children[0]))}" if is_typed else ""
                return [opener, typed, *_listed(children[0], tight), closer]
        if node.tag not in _SYMBOLS:
            raise unknown(node, "expression")
        return [_SYMBOLS[str(node.tag)]]

    def bare_type(self, type: Element) -> str:
        """A type as ALLOCATE, TYPE IS and array constructors spell it."""
        if type.tag != "SgClassType":
            return self.scalar_type(type)
        parameters = type.find("SgExprListExp")
        return required(type, "name") + ("" if parameters is None else f"({self.expression(parameters)})")

    def scalar_type(self, type: Element) -> str:
        if type.tag == "SgClassType":
            return f"{self.word('class' if type.get('polymorphic') else 'type')}({self.bare_type(type)})"
        if type.tag not in _TYPE_WORDS:
            raise unknown(type, "type")
        values = [child for child in parts(type) if not is_type(child)]
        if type.tag == "SgTypeComplex" and type.find("SgTypeDouble") is not None and not values:
            return self.word("double complex")
        if type.get("byte") and len(values) == 1 and _is_one(values[0]):
            return self.word("byte")
        word = self.word("real" if values and type.tag == "SgTypeDouble" else _TYPE_WORDS[str(type.tag)])
        return word + self.selector(type)

    def selector(self, type: Element) -> str:
        """The length and kind."""
        values = [child for child in parts(type) if not is_type(child)]
        if not values:
            return ""
        first = self.expression(values[0])
        has_length = type.tag == "SgTypeString" and type.get("len") == "1"
        if type.get("star") and len(values) == 1 and (has_length or first.isdecimal()):
            size = str(2 * int(first)) if type.tag == "SgTypeComplex" else first
            return f"*{size}" if size.isdecimal() else f"*({size})"
        keyword = self.word("len=" if has_length else "kind=")
        if not type.get("keyword") and (has_length or _TYPE_WORDS[str(type.tag)] != "character"):
            keyword = ""
        kind = f", {self.word('kind=')}{self.expression(values[1])}" if len(values) > 1 else ""
        return f"({keyword}{first}{kind})"


def string_literal(node: Element) -> str:
    value = required(node, "value")
    if "\n" in value:
        raise XevError(
            "a Fortran string cannot hold a line break", at=node, hint="join its lines with new_line('a')"
        )
    if node.get("hollerith"):
        return f"{HOLLERITH_KIND}_{quote(value)}"
    kind = f"{node.get('kind')}_" if node.get("kind") else ""
    return kind + quote(value, "'" if node.get("single") == "1" else '"')


def _is_one(node: Element) -> bool:
    return node.tag == "SgIntVal" and node.get("value") == "1" and not node.get("paren")


def _dotted(node: Element) -> str:
    return f".{required(node, 'name').strip('.')}."


def _compares_logicals(node: Element, operands: list[Element]) -> bool:
    """Trees from other tools say `.eqv.` only through the types of the operands."""
    return node.get("logical") == "1" or any(
        operand.tag in _LOGICAL_TAGS or operand.get("type") == "b" for operand in operands
    )


def _listed(holder: Element, tight: bool, calls: bool = False) -> list[Piece]:
    pieces: list[Piece] = []
    is_list = holder.tag in ("SgExprListExp", "SgComplexVal")
    for item in parts(holder) if is_list else [holder]:
        star = "*" * (calls and item.tag == "SgLabelRefExp")
        pieces += (("," if tight else ", ") * bool(pieces)) + star, (item, 0, tight)
    return pieces
