"""The values of expressions, when some variables are known. None stands for any value."""

import operator
import struct
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TypeAlias

from xevolver.api import CALL, ENTITY, INDEXED, Element, Expr, Symbol, name_of, parent_of, statements_of

from .body import Body


class Address:
    """Of a function or a variable, and so not null."""


ADDRESS = Address()
Value: TypeAlias = int | float | str | Address
"""A Fortran logical is a bool. A real is one that every kind holds exactly."""
_INT_LIMIT = 1 << 31
RELATIONS: dict[object, Callable[..., bool]] = {
    "SgLessThanOp": operator.lt,
    "SgLessOrEqualOp": operator.le,
    "SgGreaterThanOp": operator.gt,
    "SgGreaterOrEqualOp": operator.ge,
    "SgEqualityOp": operator.eq,
    "SgNotEqualOp": operator.ne,
}
ARITHMETIC: dict[object, Callable[..., int | None]] = {
    "SgAddOp": operator.add,
    "SgSubtractOp": operator.sub,
    "SgMultiplyOp": operator.mul,
    "SgMinusOp": operator.neg,
    "SgUnaryAddOp": operator.pos,
    "SgDivideOp": lambda a, b: int(Fraction(a, b)) if b else None,
    "SgModOp": lambda a, b: a - b * int(Fraction(a, b)) if b else None,
    "SgExponentiationOp": lambda a, b: a**b if 0 <= b < 32 and (a or b) else None,
    "SgBitAndOp": operator.and_,
    "SgBitOrOp": operator.or_,
    "SgBitXorOp": operator.xor,
    "SgLshiftOp": lambda a, b: a << b if a >= 0 and 0 <= b < 31 else None,
    "SgRshiftOp": lambda a, b: a >> b if a >= 0 and 0 <= b < 31 else None,
}
_INTRINSICS: dict[str, Callable[..., int | None]] = {
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "abs": lambda *values: abs(values[0]),
    "mod": lambda *values: ARITHMETIC["SgModOp"](*values[:2]),
}


def truth(value: Value | None) -> bool | None:
    return None if value is None or isinstance(value, str) else value is ADDRESS or bool(value)


def _exact_real(text: str) -> float | None:
    try:
        number = Fraction(text.lower().partition("_")[0].rstrip("fl").replace("d", "e"))
        [single] = struct.unpack("f", struct.pack("f", number))
    except (ValueError, OverflowError):
        return None
    return float(single) if single == number else None


class Values:
    def __init__(self, body: Body, known: Mapping[Symbol, Value], present: Mapping[Symbol, bool]) -> None:
        """`present` says which optional arguments are."""
        self.body, self.program = body, body.program
        self.known, self.present = known, present
        self._values: dict[Element, Value | None] = {}

    def of(self, expression: Element) -> Value | None:
        if expression not in self._values:
            self._values[expression] = None  # For constants that are defined by each other.
            self._values[expression] = self._of(expression)
        return self._values[expression]

    def depends_on_known(self, expression: Element) -> bool:
        symbols = map(self.body.symbol, expression.iter("SgVarRefExp"))
        return any(symbol in self.known or symbol in self.present for symbol in symbols)

    def _of(self, expression: Element) -> Value | None:
        tag, text = str(expression.tag), expression.get("value", "")
        if tag == "SgVarRefExp":
            return self._of_name(expression)
        if tag == "SgBoolValExp":
            return text == "1"
        if tag == "SgStringVal":
            return None if self.body.is_c or expression.get("hollerith") or not text.isalnum() else text
        if tag == "SgCharVal":
            return ord(text) if len(text) == 1 and text.isascii() else None
        if tag in ("SgFloatVal", "SgDoubleVal"):
            return _exact_real(text)
        if tag.endswith("Val"):
            return self._fitting(self.program.constant(expression, self.body.place_of(expression)))
        if tag in (CALL, INDEXED):
            return self._of_call(expression)
        if tag == "SgCastExp":
            is_null = self.program.layers(expression, self.body.place_of(expression)).levels
            return 0 if is_null and self.of(expression[0]) == 0 else None
        if tag in ("SgAndOp", "SgOrOp", "SgNotOp"):
            return self._of_logic(expression)
        return self._of_operation(expression) if tag in ARITHMETIC or tag in RELATIONS else None

    @staticmethod
    def _fitting(value: int | None) -> int | None:
        return value if value is not None and abs(value) < _INT_LIMIT else None

    def _of_name(self, name: Element) -> Value | None:
        if name_of(name) in self.program.expander.macros.definitions or name_of(name) == "NULL":
            return 0 if self.body.is_c and name_of(name) == "NULL" else None
        symbol = self.body.symbol(name)
        if symbol in self.known:
            return self.known[symbol]
        if (integer := self.program.constant(name, self.body.place_of(name))) is not None:
            return self._fitting(integer)
        if self.body.is_c:
            return self._of_enumerator(symbol)
        is_plain = "parameter" in symbol.flags and not symbol.flags & {"varies", "conflicting"}
        type, written = self.program.scalar_type(symbol), symbol.value
        if not is_plain or type is None or written is None or symbol.shape is not None:
            return None
        value = None if written.find(".//SgVarRefExp") is not None or name_of(written) else self.of(written)
        if type.tag in ("SgTypeFloat", "SgTypeDouble") and isinstance(value, int | float):
            return _exact_real(str(value))
        return value if type.tag == "SgTypeBool" else None

    def _of_enumerator(self, symbol: Symbol) -> int | None:
        """One of the file's own that counts on from zero, or from a literal."""
        entity = symbol.definition
        listed = None if entity is None else entity.getparent()
        if entity is None or listed is None or listed.tag != "SgEnumDeclaration":
            return None
        if listed.getroottree().getroot() is not self.program.root or "#" in " ".join(
            listed.xpath("SgInitializedName//text() | *[@pos != '2' or @within]/text()")
        ):
            return None
        for steps, earlier in enumerate((entity, *entity.itersiblings(ENTITY, preceding=True))):
            if name_of(earlier) in self.program.expander.macros.definitions:
                return None
            if (given := earlier.find("SgAssignInitializer/*")) is not None:
                first = Expr(given).value
                return None if first is None else self._fitting(first + steps)
        return steps

    def _of_call(self, call: Element) -> Value | None:
        name = name_of(call[0]).lower()
        if self.body.is_c or name not in ("present", *_INTRINSICS):
            return None
        if self.body.place_of(call) is not call or not self.body.facts.is_intrinsic_call(Expr(call)):
            return None
        if name == "present":
            return self.present.get(self.body.symbol(next(call[1].iter("SgVarRefExp", "SgFunctionRefExp"))))
        values = [self.of(argument) for argument in call[1]]
        return _INTRINSICS[name](*values) if all(type(value) is int for value in values) else None

    def _of_logic(self, operation: Element) -> Value | None:
        sides = [truth(self.of(side)) for side in statements_of(operation)]
        deciding = operation.tag == "SgOrOp"
        if operation.tag == "SgNotOp":
            result = None if sides[0] is None else not sides[0]
        elif (sides[0] is deciding and (self.body.is_c or self._is_scalar(operation[1]))) or (
            sides[1] is deciding and self._is_scalar(operation[0])
        ):
            result = deciding
        else:
            result = None if None in sides else any(sides) if deciding else all(sides)
        return int(result) if self.body.is_c and result is not None else result

    def _is_scalar(self, operand: Element) -> bool:
        """Whether it can be left out: it does nothing, and gives no shape to the result."""
        holders = (e for e in operand.iterancestors() if e.tag not in ("SgAndOp", "SgOrOp", "SgNotOp"))
        is_test = self.body.is_c or parent_of(next(holders)).tag in ("SgIfStmt", "SgWhileStmt")
        if not is_test or self.body.place_of(operand) is not operand:
            return False
        reads = self.body.facts.reads(Expr(operand), self.body.statement_at(operand))
        return not any(read.writes or "volatile" in read.symbol.flags for read in reads)

    def _of_operation(self, operation: Element) -> Value | None:
        operands = statements_of(operation)
        values = [self.of(operand) for operand in operands]
        if None in values:
            return None
        if operation.tag == "SgMinusOp" and isinstance(values[0], float):
            return -values[0]
        result = self._compared(operation, values) if operation.tag in RELATIONS else None
        if operation.tag in ARITHMETIC and all(type(value) is int for value in values):
            result = self._fitting(ARITHMETIC[operation.tag](*values))
        if self.body.is_c and any(isinstance(value, int) and value < 0 for value in (*values, result)):
            types = (self.program.integer_type(operand, self.body.place_of(operand)) for operand in operands)
            return result if all(type and type.is_signed for type in types) else None
        return result

    def _compared(self, operation: Element, values: list[Value | None]) -> int | None:
        left, right = values
        is_equality = operation.tag in ("SgEqualityOp", "SgNotEqualOp")
        if isinstance(left, int | float) and isinstance(right, int | float):
            is_exact = type(left) is type(right) or max(abs(left), abs(right)) < 1 << 24
        elif isinstance(left, str) and isinstance(right, str):
            is_exact = is_equality
        else:
            is_exact = is_equality and ADDRESS in values and 0 in values
        result = RELATIONS[operation.tag](left, right) if is_exact else None
        return int(result) if self.body.is_c and result is not None else result
