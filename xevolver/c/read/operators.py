"""C's operators and built-in types, with their elements."""

COMMA, ASSIGNMENT, CONDITIONAL, UNARY, POSTFIX = 1, 2, 3, 14, 15
"""Precedence: the higher binds tighter."""

_LEVELS = {
    COMMA: ", SgCommaOpExp",
    ASSIGNMENT: "= SgAssignOp += SgPlusAssignOp -= SgMinusAssignOp *= SgMultAssignOp /= SgDivAssignOp "
    "%= SgModAssignOp &= SgAndAssignOp |= SgIorAssignOp ^= SgXorAssignOp <<= SgLshiftAssignOp "
    ">>= SgRshiftAssignOp",
    4: "|| SgOrOp",
    5: "&& SgAndOp",
    6: "| SgBitOrOp",
    7: "^ SgBitXorOp",
    8: "& SgBitAndOp",
    9: "== SgEqualityOp != SgNotEqualOp",
    10: "< SgLessThanOp <= SgLessOrEqualOp > SgGreaterThanOp >= SgGreaterOrEqualOp",
    11: "<< SgLshiftOp >> SgRshiftOp",
    12: "+ SgAddOp - SgSubtractOp",
    13: "* SgMultiplyOp / SgDivideOp % SgModOp",
    POSTFIX: ". SgDotExp -> SgArrowExp",
}
BINARY = {
    tag: (sign, level)
    for level, row in _LEVELS.items()
    for sign, tag in zip(row.split()[::2], row.split()[1::2], strict=True)
}
PREFIX = {
    "SgMinusOp": "-",
    "SgUnaryAddOp": "+",
    "SgNotOp": "!",
    "SgBitComplementOp": "~",
    "SgPointerDerefExp": "*",
    "SgAddressOfOp": "&",
    "SgPlusPlusOp": "++",
    "SgMinusMinusOp": "--",
    "SgRealPartOp": "__real__",
    "SgImagPartOp": "__imag__",
    "XevExtensionOp": "__extension__",
}
STRING_FLAGS = {"L": "wchar", "u": "string16", "U": "string32", "u8": "utf8"}
STORAGE_CODES = {"extern": "2", "static": "3", "auto": "4", "register": "6"}

_INTEGERS = {"Char": "char", "Short": "short", "Int": "int", "Long": "long", "LongLong": "long long"}
SCALAR_TYPES = {
    "SgTypeVoid": "void",
    "SgTypeBool": "_Bool",
    "SgTypeFloat": "float",
    "SgTypeDouble": "double",
    "SgTypeLongDouble": "long double",
    "SgTypeSigned128bitInteger": "__int128",
    "SgTypeUnsigned128bitInteger": "unsigned __int128",
    **{
        f"SgType{sign}{name}": f"{sign.lower()} {words}".strip()
        for sign in ("", "Signed", "Unsigned")
        for name, words in _INTEGERS.items()
    },
}


def _essence(words: list[str]) -> tuple[str, ...]:
    return tuple(sorted(word.strip("_") for word in words if word != "int"))


_SCALAR_TAGS = {_essence(words.split()): tag for tag, words in SCALAR_TYPES.items()}
_SCALAR_TAGS["int128", "signed"] = "SgTypeSigned128bitInteger"


def scalar_tag(words: list[str]) -> str | None:
    """The element for a type such as `long unsigned int`. No words at all mean `int`."""
    return _SCALAR_TAGS.get(_essence(words))
