"""What one Fortran statement's own line reads and writes."""

from typing import TYPE_CHECKING

from xevolver.analysis.access import FILES, OUTSIDE, Access
from xevolver.analysis.fortran_expressions import ExpressionWalker
from xevolver.tree.expr import own_parts
from xevolver.tree.vocabulary import IO_SPECIFIERS, SPECIFICATIONS, STOPS, Element

if TYPE_CHECKING:
    from xevolver.fortran.program import FortranProgram

_READ_OPTIONS = frozenset({"fmt", "rec", "advance", "file", "nml", "err", "end", "eor", "source", "mold"})
_DEFINE_OPERANDS = ("SgAllocateStatement", "SgDeallocateStatement", "SgNullifyStatement", "SgAssignStatement")
_SYNCHRONISE = ("SgSync", "SgLock", "SgUnlock", "XevCritical")


class FortranWalker(ExpressionWalker):
    program: "FortranProgram"

    def walk(self) -> list[Access]:
        """A declaration whose type is a macro does no more than any other."""
        if not (lines := self.program.hidden.as_declarations(self.statement)):
            return super().walk()
        self.lines_around()
        for line in lines:
            self.line(line)
        return self.found

    def line(self, line: Element) -> None:
        tag = str(line.tag)
        children = own_parts(line)
        if tag in IO_SPECIFIERS:
            self._input_output(tag, children)
        elif tag in _DEFINE_OPERANDS:
            self._defined(*children)
            if tag == "SgDeallocateStatement" and self.program.is_overloaded(line, self.statement):
                self.unknown(OUTSIDE, "a variable in it may have a FINAL procedure")
        elif tag in SPECIFICATIONS:
            self.read(*line.xpath(".//SgExprListExp | .//SgTypeString/*"))
            if any(
                self.program.is_overloaded(entity, self.statement)
                for entity in line.iterchildren("SgInitializedName")
            ):
                self.unknown(OUTSIDE, "a variable in it may have a FINAL procedure")
        elif tag == "SgFortranDo" and len(children[0]):
            self.read(children[0][1], *children[1:])
            self.touch(children[0][0], writes=True, replaces=True)
        elif tag.startswith(_SYNCHRONISE):
            self.unknown(OUTSIDE, "it synchronises images")
            self._defined(*children)
        else:
            if tag in STOPS:
                self.unknown(FILES, "it may stop the program")
            self.read(*children)

    def _input_output(self, tag: str, children: list[Element]) -> None:
        self.unknown(FILES, "it does input or output")
        for child in children:
            if child.tag == "SgExprListExp":
                (self._defined if tag == "SgReadStatement" else self.read)(child)
                lists = (child, *child.iterfind(".//SgImpliedDo/SgExprListExp"))
                if any(self.program.is_overloaded(items, self.statement) for items in lists):
                    self.unknown(OUTSIDE, "it may call a procedure for a derived type")
            elif child.get("name") == "unit" and (
                tag != "SgWriteStatement" or self.program.integer_type(child[0], self.statement)
            ):
                self.read(child)
            else:
                self._defined(child)

    def _defined(self, *operands: Element) -> None:
        """Lists and options whose variables may be given a value, or a new target."""
        for operand in operands:
            is_option = operand.tag == "SgActualArgumentExpression"
            if is_option and operand.get("name") in _READ_OPTIONS:
                self.read(operand)
            elif is_option or operand.tag in ("SgExprListExp", "SgImpliedDo"):
                self._defined(*operand)
            else:
                self.may_define(operand)
