"""C's types, reduced to what analysis needs, with typedefs and macros seen through."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import reduce

from xevolver.tree.vocabulary import Element


class Kind(Enum):
    INTEGER = auto()
    REAL = auto()
    NUMBER = auto()
    """Which one depends on the build."""
    POINTER = auto()
    ARRAY = auto()
    RECORD = auto()
    FUNCTION = auto()
    UNKNOWN = auto()


@dataclass(frozen=True)
class CType:
    kind: Kind = Kind.UNKNOWN
    spelling: str = ""
    """Without qualifiers. Empty if no one spelling holds in every build."""
    bytes: int = 0
    is_signed: bool = True
    target: "CType | None" = None
    """What it points to, holds or returns."""
    definition: Element | None = None
    """A record's declaration."""
    qualifiers: frozenset[str] = frozenset()

    @property
    def inner(self) -> "CType":
        return self.target or UNKNOWN

    @property
    def is_number(self) -> bool:
        return self.kind in (Kind.INTEGER, Kind.REAL, Kind.NUMBER)

    @property
    def is_address(self) -> bool:
        return self.kind in (Kind.POINTER, Kind.ARRAY)

    @property
    def type_class(self) -> str:
        """A character may be a byte of anything."""
        is_distinct = self.kind in (Kind.REAL, Kind.POINTER) or (self.kind == Kind.INTEGER and self.bytes > 1)
        return self.kind.name.lower() if is_distinct else ""

    @property
    def promoted(self) -> "CType":
        return INT if self.kind == Kind.INTEGER and self.bytes < INT.bytes else self

    @property
    def decayed(self) -> "CType":
        return replace(self, kind=Kind.POINTER, spelling="") if self.kind == Kind.ARRAY else self

    def is_like(self, other: "CType") -> bool:
        """Whether both are known to be numbers of one kind and size, or one record."""
        is_known = self.bytes > 0 or self.definition is not None
        return is_known and (self.kind, self.bytes, self.definition) == (
            other.kind,
            other.bytes,
            other.definition,
        )

    def qualified(self, words: frozenset[str]) -> "CType":
        if self.kind == Kind.ARRAY:
            return replace(self, target=self.inner.qualified(words))
        return replace(self, qualifiers=self.qualifiers | words)


UNKNOWN = CType()
INT = CType(Kind.INTEGER, "int", 4)
_INTEGER_BYTES = {"Bool": 1, "Char": 1, "Short": 2, "Int": 4, "": 4, "LongLong": 8}
_REALS = {"Float": ("float", 4), "Double": ("double", 8), "LongDouble": ("long double", 16)}


def builtin(name: str, long_bytes: int) -> CType:
    """`name` is the middle of a tag such as SgTypeUnsignedLong or SgLongIntVal."""
    if name in _REALS:
        return CType(Kind.REAL, *_REALS[name])
    base = name.removeprefix("Unsigned").removeprefix("Signed")
    base = base if base == "Int" else base.removesuffix("Int")
    size = long_bytes if base == "Long" else _INTEGER_BYTES.get(base)
    sign = name.removesuffix("Int").removesuffix(base)
    words = {"LongLong": "long long", "Bool": "_Bool"}.get(base, base.lower())
    spelling = f"{sign.lower()} {words}".strip()
    return CType(Kind.INTEGER, spelling, size, sign != "Unsigned" and base != "Bool") if size else UNKNOWN


def tag_name(type: Element) -> str:
    keyword = "enum" if "Enum" in str(type.tag) else "union" if type.get("type") == "2" else "struct"
    return f"{keyword} {type.get('name')}"


def pointer_to(target: CType) -> CType:
    words = [*sorted(target.qualifiers & {"const", "volatile"}), target.spelling, "*"]
    return CType(Kind.POINTER, " ".join(words) if target.spelling else "", 8, target=target)


def either(alternatives: Sequence[CType]) -> CType:
    """What is true of a type whichever of these the build makes it."""
    return reduce(_either, alternatives) if alternatives else UNKNOWN


def _either(one: CType, other: CType) -> CType:
    qualifiers = (one.qualifiers & other.qualifiers) | ((one.qualifiers | other.qualifiers) & {"volatile"})
    if (one.kind, one.is_signed, one.definition) != (other.kind, other.is_signed, other.definition):
        kind = Kind.NUMBER if one.is_number and other.is_number else Kind.UNKNOWN
        return CType(kind, qualifiers=qualifiers)
    return replace(
        one,
        spelling=one.spelling if one.spelling == other.spelling else "",
        bytes=min(one.bytes, other.bytes),
        target=one.target and other.target and _either(one.target, other.target),
        qualifiers=qualifiers,
    )


def arithmetic(one: CType, other: CType) -> CType:
    """The usual arithmetic conversions."""
    if not (one.is_number and other.is_number):
        return UNKNOWN
    if Kind.NUMBER in (one.kind, other.kind):
        return CType(Kind.NUMBER)
    operands = one.promoted, other.promoted
    widest = max(operands, key=lambda type: (type.kind == Kind.REAL, type.bytes, not type.is_signed))
    # A name such as REAL may stand for a wider type in another build.
    is_settled = one.kind != other.kind or one.spelling == other.spelling or widest.kind == Kind.INTEGER
    is_settled |= all((type.spelling, type.bytes) in _REALS.values() for type in operands)
    return replace(widest, qualifiers=frozenset(), spelling=widest.spelling * is_settled)
