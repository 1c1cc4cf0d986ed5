"""The types and constant values of C's declarations and expressions."""

import operator
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from xevolver.c.macro_code import declaration_of, is_own
from xevolver.c.read.tokens import CHARACTERS, NUMBERS
from xevolver.c.scopes import Binding, Declared, Scopes
from xevolver.c.standard import PURE
from xevolver.c.types import INT, UNKNOWN, CType, Kind, arithmetic, builtin, either, pointer_to, tag_name
from xevolver.tree.expr import RELATIONS
from xevolver.tree.vocabulary import COMMENT, Element

_TESTS = frozenset({*RELATIONS.values(), "SgAndOp", "SgOrOp", "SgNotOp", *CHARACTERS})
_ARITHMETIC = frozenset("SgMultiplyOp SgDivideOp SgModOp SgBitAndOp SgBitOrOp SgBitXorOp".split())
_LIKE_OPERAND = frozenset("SgMinusOp SgUnaryAddOp SgBitComplementOp SgLshiftOp SgRshiftOp".split())
_FOLDED: dict[object, Callable[..., int]] = {
    "SgAddOp": operator.add,
    "SgSubtractOp": operator.sub,
    "SgMultiplyOp": operator.mul,
    "SgMinusOp": operator.neg,
    "SgUnaryAddOp": operator.pos,
}
_MOST_DEPTH = 100
_INT_LIMIT = 1 << 31


def _type_in(holder: Element) -> Element | None:
    return next((child for child in reversed(holder) if "Type" in str(child.tag)), None)


def _literal(node: Element) -> int | None:
    digits = node.get("value", "").lower().rstrip("ul")
    try:
        return int(digits, 8 if re.fullmatch(r"0\d+", digits) else 0)
    except ValueError:
        return None


class Inference:
    def __init__(self, scopes: Scopes) -> None:
        self.scopes = scopes
        self.hidden = scopes.hidden
        self.announced: dict[str, CType] = {}
        """Variables that are still to be declared."""
        self._entities: dict[Element, CType] = {}

    @cached_property
    def long_bytes(self) -> int:
        known = self.hidden.headers.macros.definitions.get("__SIZEOF_LONG__")
        return int(known[0].body) if known and known[0].body.isdecimal() else 4

    def words(self, element: Element) -> frozenset[str]:
        """Its qualifiers and storage class: the promises of every build, and the warnings of any."""
        text = " ".join(element.get(name, "") for name in ("word", "specifiers", "qualifiers", "spelling"))
        text += {"2": " const", "3": " volatile"}.get(element.get("cv_modifier", ""), "")
        text += {"2": " extern", "3": " static"}.get(element.get("storage_modifier", ""), "")
        text += " restrict" * (element.tag == "SgModifierType" and element.get("modifier") == "4")
        texts = self.hidden.texts(text) or ["volatile static"]
        builds = [{word.strip("_") for word in re.findall(r"\w+", text)} for text in texts]
        warnings = set.union(*builds) & {"volatile", "Atomic", "static", "extern"}
        warnings |= {"volatile"} if "Atomic" in warnings else set()
        return frozenset(warnings | (set.intersection(*builds) & {"const", "restrict"}))

    def of_binding(self, binding: Binding) -> CType:
        return either([self.of_entity(declared) for declared in binding.declarations])

    def of_entity(self, declared: Declared) -> CType:
        entity, at = declared
        if entity not in self._entities:
            self._entities[entity] = UNKNOWN  # What a typedef of itself finds.
            self._entities[entity] = self._of_entity(entity, at)
        return self._entities[entity]

    def _of_entity(self, entity: Element, at: Element) -> CType:
        if entity.tag == "SgClassDeclaration":
            return CType(Kind.RECORD, definition=entity)
        if entity.tag not in ("SgInitializedName", "SgTypedefDeclaration", "SgFunctionDeclaration"):
            return UNKNOWN
        written = _type_in(entity)
        type = self.of_type(written, at)
        if entity.tag == "SgFunctionDeclaration":
            return CType(Kind.FUNCTION, target=type)
        if at.tag == "SgInitializedName" and type.kind == Kind.ARRAY and written is not None:
            return type.decayed.qualified(self.words(written) - {"static"})
        return type.qualified(self.words(next(entity.iterancestors(), entity)) & {"volatile"})

    def of_type(self, type: Element | None, at: Element) -> CType:
        tag = "" if type is None else str(type.tag)
        if type is None:
            return UNKNOWN
        if tag == "SgModifierType":
            return self.of_type(_type_in(type), at).qualified(self.words(type))
        if tag == "SgPointerType":
            return pointer_to(self.of_type(type[0], at))
        if tag in ("SgArrayType", "SgFunctionType"):
            kind = Kind.ARRAY if tag == "SgArrayType" else Kind.FUNCTION
            return CType(kind, target=self.of_type(type[0], at))
        if tag == "SgTypeOfType":
            is_type = _type_in(type) is not None
            return self.of_type(type[0], at) if is_type else self.of_expression(type[0], at)
        if tag == "SgTypedefType":
            return self._of_type_name(type.get("name", ""), at)
        if tag == "SgClassType":
            # Its members are looked up when they are needed, since it may hold a pointer to itself.
            binding = self.scopes.binding(tag_name(type), at)
            return self.of_binding(binding) if binding else UNKNOWN
        if tag in ("SgEnumType", "SgTypeComplex"):
            return CType(Kind.NUMBER if tag == "SgEnumType" else Kind.REAL, bytes=16)
        return INT if tag == "SgTypeDefault" else builtin(tag.removeprefix("SgType"), self.long_bytes)

    def _of_type_name(self, name: str, at: Element) -> CType:
        macros = self.hidden.headers.macros
        if name in macros.definitions:
            bodies = [macro.body for macro in macros.definitions[name]]
            type = either([UNKNOWN if name in macros.used_in(b) else self.of_spelling(b, at) for b in bodies])
        else:
            binding = self.scopes.binding(name, at)
            type = self.of_binding(binding) if binding else UNKNOWN
        return type if type.qualifiers else replace(type, spelling=name)

    def of_spelling(self, spelling: str, at: Element) -> CType:
        found = self.hidden.statements(f"{spelling} xev_variable;")
        entity = found[0].find("SgInitializedName") if found else None
        return UNKNOWN if entity is None else self.of_type(_type_in(entity), at)

    def member(self, record: CType, name: str, at: Element) -> tuple[CType, bool]:
        """Its type, and whether it may share memory with another member, as in a union or a bit field."""
        if record.definition is None:
            return UNKNOWN, True
        found = []
        for entity in record.definition.iterfind(".//SgVariableDeclaration/SgInitializedName"):
            path = [entity, *entity.iterancestors()]
            between = path[2 : path.index(record.definition) + 1]
            if entity.get("name") == name and all(e.tag != "SgVariableDeclaration" for e in between):
                widths = (e for e in entity.itersiblings() if e.tag not in (entity.tag, COMMENT))
                is_overlaid = any(e.get("type") == "2" for e in between) or next(widths, None) is not None
                found.append((self.of_entity(Declared(entity, at)), is_overlaid))
        type = either([type for type, _ in found]).qualified(record.qualifiers)
        return type, not found or any(is_overlaid for _, is_overlaid in found)

    def of_name(self, name: str, at: Element) -> CType:
        if self.hidden.macros.is_constant(name):
            bodies = (self.hidden.parse_expression(m.body) for m in self.hidden.macros.definitions[name])
            return either([UNKNOWN if body is None else self.of_expanded(body, at) for body in bodies])
        binding = self.scopes.binding(name, at)
        return self.announced.get(name, UNKNOWN) if binding is None else self.of_binding(binding)

    def of_expression(self, expression: Element, at: Element) -> CType:
        return either([self.of_expanded(found, at) for found in self.hidden.of_expression(expression) or ()])

    def of_expanded(self, node: Element, at: Element, depth: int = 0) -> CType:
        tag = str(node.tag)
        if is_own(node):
            entity = declaration_of(node)
            return UNKNOWN if entity is None else self.of_type(_type_in(entity), at)
        if tag in ("SgVarRefExp", "SgFunctionRefExp"):
            return self.of_name(node.get("name", ""), at)
        if tag in _TESTS:
            return INT
        if tag in NUMBERS:
            return self._of_number(node)
        if tag in ("SgCastExp", "SgCompoundLiteralExp"):
            return self.of_type(_type_in(node), at)
        if tag in ("SgSizeOfOp", "SgAlignOfOp"):
            return builtin("UnsignedLong", self.long_bytes)
        if depth > _MOST_DEPTH or not len(node):
            return UNKNOWN
        operands = node[:1] if tag in ("SgDotExp", "SgArrowExp", "SgFunctionCallExp") else node
        types = [self.of_expanded(child, at, depth + 1) for child in operands if child.tag != COMMENT]
        return self._of_operation(node, types, at)

    def _of_number(self, node: Element) -> CType:
        type = builtin(str(node.tag).removeprefix("Sg").removesuffix("Val"), self.long_bytes)
        is_wider = type.kind == Kind.INTEGER and (_literal(node) or 0) >= 1 << (
            8 * type.bytes - type.is_signed
        )
        if not is_wider:
            return type
        return CType(Kind.NUMBER) if node.get("value", "")[0] == "0" else replace(type, bytes=8, spelling="")

    def _of_operation(self, node: Element, types: list[CType], at: Element) -> CType:
        tag, first, last = str(node.tag), types[0], types[-1]
        addresses = [type.decayed for type in types if type.is_address]
        if tag in ("SgPntrArrRefExp", "SgPointerDerefExp"):
            return addresses[0].inner if addresses else UNKNOWN
        if tag in ("SgDotExp", "SgArrowExp"):
            return self.member(first if tag == "SgDotExp" else first.inner, node[1].get("name", ""), at)[0]
        if tag == "SgFunctionCallExp":
            function = first.inner if first.kind == Kind.POINTER else first
            is_typeless = function.target is None and node[0].get("name") in PURE
            return CType(Kind.NUMBER) if is_typeless else function.inner
        if tag == "SgAddressOfOp":
            return pointer_to(first)
        if tag in ("SgAddOp", "SgSubtractOp") and addresses:
            return addresses[0] if len(addresses) == 1 else builtin("Long", self.long_bytes)
        if tag == "SgConditionalExp":
            return (
                arithmetic(types[-2], last) if last.is_number else either([types[-2].decayed, last.decayed])
            )
        if tag in _ARITHMETIC or tag in ("SgAddOp", "SgSubtractOp"):
            return arithmetic(first, last)
        if tag in _LIKE_OPERAND:
            return first.promoted
        if tag in ("SgCommaOpExp", "XevExtensionOp"):
            return last
        return first if tag.endswith(("AssignOp", "PlusPlusOp", "MinusMinusOp")) else UNKNOWN

    def constant(self, node: Element, at: Element, depth: int = 0) -> int | None:
        """Only one that an `int` holds, so that no conversion can change it."""
        if node.tag == "SgVarRefExp":
            return self._named_constant(node.get("name", ""), at, depth)
        value = _literal(node) if node.tag in NUMBERS else None
        if node.tag in _FOLDED and depth < _MOST_DEPTH:
            values = [self.constant(child, at, depth + 1) for child in node]
            value = None if None in values else _FOLDED[node.tag](*values)
        if value is None or abs(value) >= _INT_LIMIT:
            return None
        type = self.of_expanded(node, at)
        return value if type.kind == Kind.INTEGER and (value >= 0 or type.is_signed) else None

    def _named_constant(self, name: str, at: Element, depth: int) -> int | None:
        binding = None if name in self.hidden.macros.definitions else self.scopes.binding(name, at)
        # The preprocessor has expanded a header's macros, which another build may define otherwise.
        if (
            binding is None
            or len(binding.declarations) > 1
            or not binding.declarations[0].statement.get("line")
        ):
            return None
        entity, statement = binding.declarations[0]
        type, value = self.of_binding(binding), entity.find("SgAssignInitializer/*")
        is_enumerator = next(entity.iterancestors(), entity).tag == "SgEnumDeclaration"
        is_fixed = is_enumerator or (type.qualifiers == {"const"} and type.kind == Kind.INTEGER)
        if value is None or not is_fixed or type.bytes < INT.bytes or depth >= _MOST_DEPTH:
            return None
        found = self.constant(value, statement, depth + 1)
        return found if found is not None and (found >= 0 or type.is_signed) else None
