"""What one statement's own line reads and writes."""

from xevolver.analysis.access import EVERYTHING, FILES, OUTSIDE, Access, Part
from xevolver.analysis.expressions import ExpressionWalker
from xevolver.tree.program import LooseCode
from xevolver.tree.vocabulary import BODIES, COMMENT, IO_SPECIFIERS, SPECIFICATIONS, Element

_READ_OPTIONS = frozenset({"fmt", "rec", "advance", "file", "nml", "err", "end", "eor", "source", "mold"})
_DEFINE_OPERANDS = ("SgAllocateStatement", "SgDeallocateStatement", "SgNullifyStatement", "SgAssignStatement")
_SYNCHRONISE = ("SgSync", "SgLock", "SgUnlock", "XevCritical")
_STOP = ("SgStopOrPauseStatement", "SgProcessControlStatement")


class StatementWalker(ExpressionWalker):
    def walk(self) -> list[Access]:
        statement = self.statement
        for node in (statement, *statement.iterchildren(COMMENT)):
            if loose := self.program.loose_code(node):
                self._loose(loose)
        expansions = None if statement.tag == COMMENT else self.program.expansions(statement)
        if isinstance(expansions, LooseCode):
            self._loose(expansions)
            return self.found
        self.hidden_names = expansions.names if expansions else set()
        for line in expansions.lines if expansions else [statement]:
            self._line(line)
        return self.found

    def _loose(self, loose: LooseCode) -> None:
        for name in sorted(loose.names):
            symbol = self.program.symbol(name, self.statement)
            if loose.is_directive and "unknown" in symbol.flags:
                continue  # Most words of a directive are its own keywords.
            for writes in (False,) if loose.is_directive else (False, True):
                parts = (Part(symbol.name),)
                access = Access(symbol, writes, self.statement, None, parts, is_hidden=True, why=loose.why)
                self.record(access)
        if not loose.is_directive:
            self.unknown(EVERYTHING if loose.names_everything else OUTSIDE, loose.why)

    def _line(self, line: Element) -> None:
        tag = str(line.tag)
        children = [child for child in line if child.tag not in BODIES and child.tag != COMMENT]
        if tag in IO_SPECIFIERS:
            self._input_output(tag, children)
        elif tag in _DEFINE_OPERANDS:
            self._defined(*children)
        elif tag in SPECIFICATIONS:
            self.read(*line.xpath(".//SgExprListExp | .//SgTypeString/*"))
        elif tag == "SgFortranDo" and len(children[0]):
            self.read(children[0][1], *children[1:])
            self.touch(children[0][0], writes=True, replaces=True)
        elif tag.startswith(_SYNCHRONISE):
            self.unknown(OUTSIDE, "it synchronises images")
            self._defined(*children)
        else:
            if tag in _STOP:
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
                tag != "SgWriteStatement" or self.program.is_integer(child[0], self.statement)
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
