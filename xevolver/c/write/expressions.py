"""Expressions and types as C, on one line, with the brackets that precedence needs."""

from collections.abc import Callable, Iterable

from xevolver.c.read.characters import character_code
from xevolver.c.read.operators import (
    ASSIGNMENT,
    BINARY,
    COMMA,
    CONDITIONAL,
    POSTFIX,
    PREFIX,
    SCALAR_TYPES,
    STORAGE_CODES,
    STRING_FLAGS,
    UNARY,
    scalar_tag,
)
from xevolver.c.read.tokens import NUMBERS
from xevolver.tree.diagnostics import XevError
from xevolver.tree.vocabulary import COMMENT, NULL, Element

Piece = str | tuple[Element, int]
"""Text, or an expression with the least precedence that needs no brackets there."""

_NAMED_TYPES = "SgTypedefType SgClassType SgEnumType SgTypeOfType SgTypeComplex SgTypeEllipse SgTypeDefault"
_DERIVED_TYPES = "SgPointerType SgArrayType SgModifierType SgFunctionType XevMacroType"
TYPES = frozenset({*SCALAR_TYPES, *_NAMED_TYPES.split(), *_DERIVED_TYPES.split()})
_NUMBERS = frozenset({*NUMBERS, "SgShortVal", "SgUnsignedShortVal", "SgBoolValExp"})
_WHOLE_REAL_ENDINGS = {"SgFloatVal": ".0f", "SgDoubleVal": ".0", "SgLongDoubleVal": ".0L"}
"""Older trees have a real's value and not its spelling."""
_CHARACTERS = ("SgCharVal", "SgUnsignedCharVal", "SgWcharVal")
_NAMES = frozenset({"SgVarRefExp", "SgFunctionRefExp", "SgEnumVal"})
_VARIADIC = {"SgVarArgStartOp": "va_start", "SgVarArgCopyOp": "va_copy", "SgVarArgEndOp": "va_end"}
_STORAGE_WORDS = {code: word for word, code in STORAGE_CODES.items()}
_CV_WORDS = {"2": "const", "3": "volatile"}
_RESTRICT = _INLINE = 4


def parts(node: Element) -> list[Element]:
    return [child for child in node if child.tag != COMMENT]


def operands(node: Element) -> list[Element]:
    return [child for child in node if child.tag != COMMENT and child.tag not in TYPES]


def type_in(node: Element) -> Element:
    return [child for child in node if child.tag in TYPES][-1]


def words(*parts: str | None) -> str:
    return " ".join([part for part in parts if part])


def misplaced_text(node: Element) -> XevError:
    return XevError(f"text inside {node.tag!s} cannot be printed", node, "put it between statements")


def _between(separator: str, items: Iterable[Element], level: int = ASSIGNMENT) -> list[Piece]:
    return [piece for item in items for piece in (separator, (item, level))][1:]


class Expressions:
    def __init__(self, one_line: Callable[[Element], str]) -> None:
        self.one_line = one_line
        """Spells a list of statements in its braces."""

    def expression(self, node: Element, least: int = COMMA) -> str:
        out: list[str] = []
        pending: list[Piece] = [(node, least)]
        while pending:
            item = pending.pop()
            if not isinstance(item, str):
                node, least = item
                if node.text or any(child.tail for child in node):
                    raise misplaced_text(node)
                level, pieces = self._pieces(node)
                pairs = int(node.get("pairs", "1")) if node.get("paren") == "1" else level < least
                pending += (")" * pairs, *reversed(pieces), "(" * pairs)
            elif item:
                # `- -x` and `& &x` would be other tokens without the blank.
                out.append(f" {item}" if out and out[-1][-1] == item[0] and item[0] in "+-&" else item)
        return "".join(out)

    def _pieces(self, node: Element) -> tuple[int, list[Piece]]:
        tag = str(node.tag)
        if tag in _NAMES:
            return POSTFIX, [node.attrib["name"]]
        if tag in _NUMBERS:
            value = node.attrib["value"]
            if tag in _WHOLE_REAL_ENDINGS and value.isdecimal():
                value += _WHOLE_REAL_ENDINGS[tag]
            return UNARY if value.startswith("-") else POSTFIX, [value]
        children = operands(node)
        if tag in BINARY:
            sign, level = BINARY[tag]
            left, right = children[:2]
            if level == ASSIGNMENT:
                # A product is no target, so `TYPE(x) *p = q` declares p.
                target = BINARY["SgMultiplyOp"][1] if left.tag == "SgMultiplyOp" else UNARY
                return level, [(left, target), f" {sign} ", (right, level)]
            if level == POSTFIX:
                return level, [(left, level), sign, (right, level)]
            return level, [(left, level), ", " if level == COMMA else f" {sign} ", (right, level + 1)]
        if tag in PREFIX:
            sign = PREFIX[tag]
            if node.get("mode") == "1" and sign in ("++", "--"):
                return POSTFIX, [(children[0], POSTFIX), sign]
            return UNARY, [sign + " " * sign.endswith("_"), _unary_operand(children[0], sign in ("++", "--"))]
        if tag == "SgPntrArrRefExp":
            indices = parts(children[1]) if children[1].tag == "SgExprListExp" else children[1:2]
            return POSTFIX, [(children[0], POSTFIX), *(p for i in indices for p in ("[", (i, COMMA), "]"))]
        if tag == "SgFunctionCallExp":
            arguments = parts(children[1]) if len(children) > 1 else []
            return POSTFIX, [(children[0], POSTFIX), "(", *_between(", ", arguments), ")"]
        if tag == "SgConditionalExp":
            test, chosen, other = children[:3]
            middle: list[Piece] = [" ?: "] if chosen.tag == NULL else [" ? ", (chosen, COMMA), " : "]
            return CONDITIONAL, [(test, CONDITIONAL + 1), *middle, (other, CONDITIONAL)]
        if tag == "SgAssignInitializer" or (tag == "SgCastExp" and node.get("implicit") == "1"):
            if children[0].get("paren") == "1":
                return POSTFIX, [(children[0], COMMA)]
            return self._pieces(children[0])
        if tag == "SgCastExp":
            return UNARY, [f"({self.declarator(type_in(node))})", (children[0], UNARY)]
        if tag in ("SgSizeOfOp", "SgAlignOfOp"):
            word = "sizeof" if tag == "SgSizeOfOp" else node.get("spelling", "_Alignof")
            if not children:
                return UNARY, [f"{word}({self.declarator(type_in(node))})"]
            return UNARY, [word + " " * (children[0].get("paren") != "1"), _unary_operand(children[0], True)]
        if tag == "SgLabelRefExp":
            return UNARY, ["&&" + node.attrib["slabel"]]
        return POSTFIX, self._primary(node, children)

    def _primary(self, node: Element, children: list[Element]) -> list[Piece]:
        match tag := str(node.tag):
            case "SgStringVal":
                prefix = "".join([prefix for prefix, flag in STRING_FLAGS.items() if node.get(flag) == "1"])
                return [f'{prefix}"{node.attrib["value"]}"']
            case _ if tag in _CHARACTERS:
                return [_character(node)]
            case "SgNullExpression":
                return []
            case "SgAsteriskShapeExp":
                return ["*"]
            case "SgExprListExp":
                return _between(", ", children)
            case "XevAdjacentStrings":
                return _between(" ", children)
            case "SgAggregateInitializer":
                return ["{", (children[0], COMMA), "}"]
            case "SgCompoundLiteralExp":
                return [f"({self.declarator(type_in(children[0]))})", (children[0], COMMA)]
            case "SgDesignatedInitializer":
                designators = (
                    f".{name.get('name')}"
                    if name.get("member")
                    else f"[{self.expression(name, CONDITIONAL)}]"
                    for name in parts(children[0])
                )
                return [*designators, " = ", (children[1], ASSIGNMENT)]
            case "SgStatementExpression":
                return [f"({self.one_line(children[0])})"]
            case "SgVarArgOp":
                type = self.declarator(type_in(node))
                return [node.get("spelling", "va_arg"), "(", (children[0], ASSIGNMENT), f", {type})"]
            case _ if tag in _VARIADIC:
                return [_VARIADIC[tag], "(", *_between(", ", children), ")"]
            case "XevGenericSelection":
                return ["_Generic(", *_between(", ", children), ")"]
            case "XevGenericAssociation":
                is_default = len(children) == len(parts(node))
                return [
                    "default" if is_default else self.declarator(type_in(node)),
                    ": ",
                    (children[0], ASSIGNMENT),
                ]
            case "XevVerbatim":
                return [node.attrib["code"]]
        raise XevError(f"{tag} cannot be printed as part of a C expression", at=node)

    def declarator(self, type: Element, name: str = "") -> str:
        return words(*self.base_and_declarator(type, name))

    def base_and_declarator(self, type: Element, name: str, definition: str = "") -> tuple[str, str]:
        """`definition` stands for the struct or enum at the bottom of the type."""
        before: list[str] = []
        after: list[str] = []
        while True:
            tag = type.tag
            if tag == "SgModifierType":
                if word := type.get("word"):
                    (before if word == "_Atomic" else after).insert(0, word)
                else:
                    before[:0] = _qualifiers(type)
            elif tag == "SgPointerType":
                name = "*" + words(*before, *after, name)
                before, after = [], []
            elif tag in ("SgArrayType", "SgFunctionType", "XevMacroType"):
                name = (f"({name})" if name.startswith("*") else name) + self._suffix(type)
            else:
                return words(*before, definition or self._base(type), *after), name
            type = next(child for child in type if child.tag in TYPES)

    def _suffix(self, type: Element) -> str:
        others = operands(type)
        if type.tag == "SgArrayType":
            size = self.expression(others[0], ASSIGNMENT) if others else type.get("index")
            return f"[{words(type.get('qualifiers'), size)}]"
        if type.tag == "XevMacroType":
            return f"({self.expression(others[0])})"
        listed = [self.parameter(each, each, each.get("parameter", "")) for each in parts(others[0])]
        return parameter_list(type, listed)

    def parameter(self, holder: Element, type: Element, name: str) -> str:
        return words(specifiers(holder), self.declarator(type, name), holder.get("suffix"))

    def _base(self, type: Element) -> str:
        match tag := str(type.tag):
            case "SgTypedefType":
                return type.attrib["name"]
            case "SgClassType" | "SgEnumType":
                return self.tagged(type)
            case "SgTypeOfType":
                inner = parts(type)[-1]
                operand = self.declarator(inner) if inner.tag in TYPES else self.expression(inner)
                return f"{type.get('spelling', '__typeof__')}({operand})"
            case "SgTypeComplex":
                return f"{self._base(type_in(type))} {type.get('spelling', '_Complex')}"
            case "SgTypeEllipse":
                return "..."
            case "SgTypeDefault":
                return ""
        spelling = type.get("spelling")
        return spelling if spelling is not None and scalar_tag(spelling.split()) == tag else SCALAR_TYPES[tag]

    def tagged(self, node: Element, members: str | None = None) -> str:
        """A struct, union or enum with any body. `members` stands for a struct's."""
        is_enum = str(node.tag).startswith("SgEnum")
        keyword = "enum" if is_enum else "union" if node.get("type") == "2" else "struct"
        definition = node.find("SgClassDefinition")
        body = "" if definition is None else members or self.one_line(definition)
        if names := node.findall("SgInitializedName"):
            body = "{ " + ", ".join([self.entity(name, name.attrib["name"]) for name in names]) + " }"
        name = "" if node.get("unnamed") == "1" and body else node.attrib["name"]
        return words(keyword, node.get("decoration") if body else "", name, body)

    def entity(self, node: Element, declarator: str) -> str:
        """With what follows the declarator."""
        values = operands(node)
        return words(
            declarator, node.get("suffix"), (values and f"= {self.expression(values[0], ASSIGNMENT)}") or ""
        )


def _unary_operand(operand: Element, forbids_cast: bool) -> Piece:
    return operand, POSTFIX if forbids_cast and operand.tag == "SgCastExp" else UNARY


def _character(node: Element) -> str:
    spelling, code = node.get("spelling"), int(node.attrib["value"])
    if spelling and character_code(spelling) == code:
        return spelling
    prefix = "L" * (node.tag == "SgWcharVal")
    is_plain = code in range(32, 127) and chr(code) not in "'\\"
    return f"{prefix}'{chr(code)}'" if is_plain else f"{prefix}'\\x{code if prefix else code % 256:x}'"


def _qualifiers(node: Element) -> list[str]:
    found = [_CV_WORDS.get(node.get("cv_modifier", ""), "")]
    found.append("restrict" * bool(int(node.get("modifier", "0")) & _RESTRICT))
    spelling = node.get("spelling", "")
    return [spelling if spelling.strip("_") == word else word for word in found if word]


def parameter_list(function: Element, listed: list[str]) -> str:
    keyword = " closure " * (function.get("closure") == "1")
    return f"{keyword}({', '.join(listed) or 'void' * (function.get('no_params') != '1')})"


def specifiers(node: Element) -> str:
    """The words before the type."""
    others = node.get("specifiers", "")
    is_inline = int(node.get("function_modifier", "0")) & _INLINE and "__inline" not in others
    is_local = node.get("thread_local") == "1" and "__thread" not in others
    storage = (
        "typedef"
        if node.tag == "SgTypedefDeclaration"
        else _STORAGE_WORDS.get(node.get("storage_modifier", ""))
    )
    extension = "__extension__" * others.startswith("__extension__")
    others = others.removeprefix(extension).strip()
    return words(extension, storage, "_Thread_local" * is_local, "inline" * bool(is_inline), others)
