"""What a compiler rejects in a copy whose constants it can see, even where that is never reached."""

from xevolver.api import CALL, INDEXED, NULL, TRIPLET, Element, Expr, Refusal, Symbol, name_of, statements_of

from .body import Body
from .designators import parts_of, text_length, type_key
from .syntax import is_name
from .values import ARITHMETIC, Value, Values

_TOTAL = frozenset(
    """abs sign min max max0 min0 real dble int merge size lbound ubound kind len present
    sin cos atan tanh""".split()
)
"""Intrinsics that no constant argument makes an error."""
_DIVIDING = ("mod", "modulo")
_INQUIRIES = ("size", "lbound", "ubound")


class ConstantError(Refusal):
    """Such as `x/0`. A copy that keeps its constants in variables may do."""


class Rejections:
    def __init__(self, body: Body) -> None:
        self.body, self.program, self.is_c = body, body.program, body.is_c
        self.known: dict[Symbol, Value] = {}
        self.unvalued: set[Symbol] = set()
        """Constants whose values only the compiler knows, such as 0.1."""
        self.present: dict[Symbol, bool] = {}
        self.values = Values(body, self.known, self.present)

    def require_accepted(self, element: Element) -> None:
        """For one node of the original."""
        if self.is_c:
            self._require_positive_size(element)
            return
        if self.known or self.unvalued:
            self._require_compilable(element)
        if element.tag == "SgAssignOp" and not self.program.is_overloaded(element, element):
            self._require_conformable(element)
        if element.tag == INDEXED and element[0].tag == "SgVarRefExp":
            self._require_within_text(element)

    def _require_positive_size(self, type: Element) -> None:
        sizes = statements_of(type)[1:] if type.tag == "SgArrayType" else ()
        for value in map(self.values.of, filter(self._is_made_constant, sizes)):
            if isinstance(value, int) and value < 1:
                raise ConstantError("in the copy, this array would have no elements", type)

    def _require_compilable(self, element: Element) -> None:
        name = name_of(element[0]).lower() if element.tag == CALL else ""
        operands = list(element[1]) if name else statements_of(element)
        divisor = {"SgDivideOp": 1, "SgFortranDo": 2, TRIPLET: 2}.get(str(element.tag))
        divisor = 1 if name in _DIVIDING and len(operands) == 2 else divisor
        is_wrong = divisor is not None and self._is_made_constant(operands[divisor])
        is_wrong = is_wrong and divisor is not None and not self.values.of(operands[divisor])
        if element.tag in ARITHMETIC and self._is_made_constant(element):
            is_integer = all(type(self.values.of(operand)) is int for operand in operands)
            is_open = is_integer or element.tag == "SgExponentiationOp"
            is_open |= len(operands) > 1 and not self.unvalued.isdisjoint(self._variables_in(element))
            is_wrong |= is_open and self.values.of(element) is None
        elif name and name not in (*_TOTAL, *_DIVIDING) and self.body.facts.is_intrinsic_call(Expr(element)):
            made = [self.values.of(operand) for operand in operands if self._is_made_constant(operand)]
            is_wrong |= any(not isinstance(value, str | bool) and value != 1 for value in made)
        elif name in _INQUIRIES and len(operands) > 1 and self._is_made_constant(operands[1]):
            dimension, array = self.values.of(operands[1]), operands[0]
            shape = self.body.symbol(array).shape if is_name(array) else None
            is_wrong |= isinstance(dimension, int) and not 0 < dimension <= (
                1 if shape is None else len(shape)
            )
        elif name == "int" and self._is_made_constant(element):
            is_wrong |= not self.unvalued.isdisjoint(self._variables_in(element))
        if is_wrong:
            raise ConstantError("with the constants in it, a compiler might reject this", element)

    def _require_conformable(self, assignment: Element) -> None:
        """A compiler compares the extents that it knows."""
        target, operands = parts_of(assignment[0], self.body), [assignment[1]]
        if not (target and target[-1][0] and "allocatable" in target[-1][0].flags and not target[-1][1]):
            operands.append(assignment[0])
        for operand in operands:
            is_plain = str(operand.tag).endswith("Op") and not self.program.is_overloaded(operand, operand)
            operands += operand if is_plain else ()
        for extents in zip(*filter(None, map(self._extents, operands)), strict=False):
            if len(set(extents) - {None}) > 1:
                raise ConstantError("in the copy, these arrays would differ in shape", assignment)

    def _extents(self, operand: Element) -> list[int | None]:
        """Of an array or a section. None for one that is not constant."""
        name = operand[0] if operand.tag == INDEXED else operand
        if name.tag != "SgVarRefExp" or (array := self.body.symbol(name)).shape is None:
            return []
        if name is operand:
            return self.extents_of(array)
        return [
            self.extents_of(array)[place]
            if cut[0].tag == cut[1].tag == NULL and Expr(cut[2]).value == 1
            else self._count(*cut[:3])
            for place, cut in enumerate(operand[1])
            if cut.tag == TRIPLET
        ]

    def extents_of(self, array: Symbol) -> list[int | None]:
        """As the copy has them."""
        dimensions = () if array.shape is None or not self.body.is_local(array) else array.shape
        one = Expr.of(1).element
        known = [
            self._count(*d[:2], one) if d.tag == TRIPLET else self._count(one, d, one) for d in dimensions
        ]
        return known or [None] * (0 if array.shape is None else len(array.shape))

    def _count(self, *first_last_step: Element) -> int | None:
        first, last, step = map(self.values.of, first_last_step)
        if isinstance(first, int) and isinstance(last, int) and step == 1:
            return max(last - first + 1, 0)
        return None

    def length_of(self, text: Symbol) -> int | str | None:
        """That of a Fortran string, as the copy has it."""
        return text_length(text, self.body)

    def _require_within_text(self, reference: Element) -> None:
        """A compiler checks the constant bounds of a substring."""
        cut = reference[1].find(TRIPLET)
        if cut is None or not is_name(reference[0]):
            return
        text = self.body.symbol(reference[0])
        if text.shape is not None or type_key(text, self.body)[0] != "SgTypeString":
            return
        first, last, length = self.values.of(cut[0]), self.values.of(cut[1]), self.length_of(text)
        is_empty = isinstance(first, int) and isinstance(last, int) and first > last
        is_early = isinstance(first, int) and first < 1
        is_late = isinstance(last, int) and isinstance(length, int) and last > length
        if (is_early or is_late) and not is_empty:
            raise ConstantError(f"in the copy, this substring would lie outside {text.name}", reference)

    def _is_made_constant(self, element: Element) -> bool:
        variables = self._variables_in(element)
        return bool(variables) and all(
            symbol in self.known or symbol in self.unvalued for symbol in variables
        )

    def _variables_in(self, element: Element) -> list[Symbol]:
        symbols = (self.body.symbol(name) for name in element.iter("SgVarRefExp") if is_name(name))
        return [symbol for symbol in symbols if "parameter" not in symbol.flags]
