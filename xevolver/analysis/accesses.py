"""What a statement reads and writes. What cannot be seen counts as both."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from xevolver.tree.program import Callee, LooseCode, Program, Purity
from xevolver.tree.symbols import Symbol
from xevolver.tree.vocabulary import (
    BLOCK,
    BODIES,
    COMMENT,
    IO_SPECIFIERS,
    PRAGMA,
    PROGRAM_UNITS,
    SPECIFICATIONS,
    UNPARSED,
    Element,
)

OUTSIDE = Symbol("whatever a procedure can reach")
EVERYTHING = Symbol("any variable")
FILES = Symbol("input and output")

_REFERENCES = ("SgPntrArrRefExp", "SgFunctionCallExp")
_DESIGNATORS = frozenset({"SgVarRefExp", "SgDotExp", "SgCAFCoExpression", *_REFERENCES})
_INPUT_SPECIFIERS = frozenset(
    {"fmt", "rec", "advance", "file", "nml", "err", "end", "eor", "pos", "source", "mold"}
)
_DEFINE_OPERANDS = ("SgAllocateStatement", "SgDeallocateStatement", "SgNullifyStatement", "SgAssignStatement")
_ORDERED = ("SgSync", "SgLock", "SgUnlock", "XevCritical", "SgStopOrPause", "SgProcessControl")
_MOST_CALL_DEPTH = 12


class Part(NamedTuple):
    """One step of `a(i)%b(j)`."""

    name: str
    subscripts: tuple[Element, ...] | None = None
    """None stands for the whole array, or for any element."""
    is_pointer: bool = False
    """A component that is, or may be, a pointer."""
    is_unknown: bool = False


@dataclass(frozen=True, eq=False)
class Access:
    symbol: Symbol
    writes: bool
    element: Element
    """The reference, if it stands in the tree as such; otherwise its statement."""
    statement: Element
    parts: tuple[Part, ...] = ()
    replaces: bool = False
    """It gives the whole variable a new value."""
    is_hidden: bool = False
    """It happens in a macro, a callee or text, where substitution cannot reach it."""
    bounds_only: bool = False
    reference: Element | None = None
    why: str = ""
    """What makes an access one to unknown memory."""


class Accesses:
    """The accesses of each statement of one program, worked out once."""

    def __init__(
        self, program: Program, pure: frozenset[str] = frozenset(), callers: tuple[Element, ...] = ()
    ) -> None:
        self.program = program
        self.pure = pure
        self.callers = callers
        self._own: dict[Element, list[Access]] = {}
        self._summaries: dict[Element, list[Access]] = {}

    def own(self, statement: Element) -> list[Access]:
        """Those of its own line, and of the conditional lines and directives that hang on it."""
        if statement not in self._own:
            self._own[statement] = _Walker(self, statement).of_statement()
        return self._own[statement]

    def inside(self, statements: Iterable[Element]) -> list[Access]:
        """Those of these statements and of all in them."""
        return [access for statement in nested_statements(statements) for access in self.own(statement)]

    def of_expression(self, expression: Element, statement: Element) -> list[Access]:
        walker = _Walker(self, statement)
        walker.read(expression)
        return walker.found

    def summary(self, callee: Callee) -> list[Access] | None:
        """All that a procedure's body does. None if it cannot be followed."""
        header = callee.header
        if not callee.has_body or callee.program is None or header is None:
            return None
        if header in self.callers or len(self.callers) > _MOST_CALL_DEPTH:
            return None
        if header not in self._summaries:
            inner = Accesses(callee.program, self.pure, (*self.callers, header))
            inner._summaries = self._summaries
            self._summaries[header] = inner.inside(header.iterfind(f"SgFunctionDefinition/{BLOCK}/*"))
        return self._summaries[header]


def nested_statements(statements: Iterable[Element]) -> Iterator[Element]:
    """These and all in them, in source order. Comments at the end of a block count, for their `!$` lines."""
    pending = list(statements)[::-1]
    while pending:
        statement = pending.pop()
        if statement.tag in PROGRAM_UNITS or statement.tag in (UNPARSED, PRAGMA):
            continue
        if statement.tag != BLOCK:
            yield statement
        inner = statement if statement.tag == BLOCK else statement.iterchildren(BLOCK, "SgElseWhereStatement")
        pending += reversed(list(inner))


class _Walker:
    def __init__(self, accesses: Accesses, statement: Element) -> None:
        self.accesses = accesses
        self.program = accesses.program
        self.statement = statement
        self.found: list[Access] = []
        self.is_hidden = False
        self.bound: frozenset[str] = frozenset()
        """The dummies of the statement functions being read."""
        self.formulas: tuple[Element, ...] = ()

    def of_statement(self) -> list[Access]:
        statement = self.statement
        for node in (statement, *statement.iterchildren(COMMENT)):
            if loose := self.program.loose_code(node):
                self._loose(loose)
        expansions = None if statement.tag == COMMENT else self.program.expansions(statement)
        if isinstance(expansions, LooseCode):
            self._loose(expansions)
        elif expansions:
            self.is_hidden = True
            for expansion in expansions:
                self._line(expansion)
        else:
            self._line(statement)
        return self.found

    def _unknown(self, symbol: Symbol, why: str, writes: bool = True) -> None:
        self.found.append(Access(symbol, writes, self.statement, self.statement, is_hidden=True, why=why))

    def _loose(self, loose: LooseCode) -> None:
        for name in sorted(loose.names):
            symbol = self.program.symbol(name, self.statement)
            for writes in (False,) if loose.is_directive else (False, True):
                self._add(symbol, writes, self.statement, (Part(name),), is_hidden=True, why=loose.why)
        if not loose.is_directive:
            self._unknown(EVERYTHING if loose.names_everything else OUTSIDE, loose.why)

    def _line(self, line: Element) -> None:
        tag = str(line.tag)
        children = [child for child in line if child.tag not in BODIES and child.tag != COMMENT]
        if tag in IO_SPECIFIERS:
            self._input_output(tag, children)
        elif tag in _DEFINE_OPERANDS:
            for child in children:
                self._defined(child)
        elif tag in SPECIFICATIONS:
            for bounds in line.iterfind("SgInitializedName//SgExprListExp"):
                self.read(bounds)
            for length in line.iterfind("SgInitializedName//SgTypeString/*"):
                self.read(length)
        elif tag == "SgFortranDo" and len(children[0]):
            self.read(children[0][1], *children[1:])
            self._designator(children[0][0], writes=True, replaces=True)
        else:
            if tag.startswith(_ORDERED):
                self._unknown(OUTSIDE if tag.startswith(_ORDERED[:4]) else FILES, "it must keep its place")
            self.read(*children)

    def _input_output(self, tag: str, children: list[Element]) -> None:
        self._unknown(FILES, "it does input or output")
        for child in children:
            is_items = child.tag == "SgExprListExp"
            name = child.get("name", "")
            is_number = name == "unit" and (
                tag != "SgWriteStatement" or self.program.is_integer(child[0], self.statement)
            )
            if (tag == "SgReadStatement") if is_items else not (name in _INPUT_SPECIFIERS or is_number):
                self._defined(child)
            else:
                self.read(child)
            if is_items and any(
                self.program.is_overloaded(item, self.statement)
                for item in (child, *child.iterfind(".//SgImpliedDo/SgExprListExp"))
            ):
                self._unknown(OUTSIDE, "it may call a procedure for a derived type")

    def _defined(self, node: Element) -> None:
        """Operands that may be given a value, or a new target."""
        if node.tag in ("SgExprListExp", "SgImpliedDo") or (
            node.tag == "SgActualArgumentExpression" and node.get("name") not in _INPUT_SPECIFIERS
        ):
            for child in node:
                self._defined(child)
        elif node.tag in _DESIGNATORS and not node.get("paren"):
            self._designator(node, writes=False, whole=True)
            self._designator(node, writes=True, whole=True)
        else:
            self.read(node)

    def read(self, *expressions: Element) -> None:
        pending = list(expressions)[::-1]
        while pending:
            node = pending.pop()
            tag = str(node.tag)
            if tag in _DESIGNATORS:
                self._designator(node, writes=False)
                continue
            if (
                tag.endswith("Op")
                and tag != "SgPointerAssignOp"
                and self.program.is_overloaded(node, self.statement)
            ):
                self._unknown(OUTSIDE, "an operator or assignment in it may be a procedure")
            if tag == "SgAssignOp":
                self.read(node[1])
                is_statement = next(node.iterancestors()).tag == "SgExprStatement"
                self._designator(node[0], writes=True, replaces=is_statement)
            elif tag == "SgPointerAssignOp":
                self.read(node[1])
                self._designator(node[0], writes=True, whole=True)
            else:
                pending += reversed(node)

    def _designator(self, node: Element, writes: bool, whole: bool = False, **facts: bool) -> None:
        steps: list[Element] = []
        base = node
        while base.tag == "SgDotExp":
            steps.insert(0, base[1])
            base = base[0]
        innermost = base
        while innermost.tag in _REFERENCES and innermost[0].tag in _REFERENCES:
            innermost = innermost[0]
        if innermost.tag in _REFERENCES and (callee := self.program.callee(innermost, self.statement)):
            is_array = (
                writes
                and innermost is base
                and (callee.origin or self.statement.tag == "SgAllocateStatement")
            )
            if not is_array:
                self._call(innermost, callee)
                self.read(
                    *(outer[1] for outer in innermost.iterancestors(*_REFERENCES) if outer[0] is innermost)
                )
                if writes:
                    self._unknown(OUTSIDE, f"it assigns to the result of {callee.name}")
                return
        parts: list[Part] = []
        owner: Symbol | None = None
        symbol = OUTSIDE
        for step in (base, *steps):
            subscripts = None
            while step.tag in (*_REFERENCES, "SgCAFCoExpression"):
                self.read(step[1])
                if step.tag == "SgCAFCoExpression":
                    self._unknown(OUTSIDE, "it reaches another image")
                step, subscripts = step[0], tuple(step[1]) if step.tag != "SgCAFCoExpression" else subscripts
            name = self.program.key(step.get("name", ""))
            if not parts and step.tag not in ("SgVarRefExp", "SgFunctionRefExp"):
                self.read(step)
                return
            if not parts:
                if name in self.bound:
                    return
                symbol = owner = self.program.symbol(step.get("name", ""), self.statement)
                if symbol.flags & {"procedure", "external"}:
                    self._unknown(OUTSIDE, f"it passes the procedure {name}")
            else:
                owner = self.program.member(owner, name) if owner else None
                if subscripts is not None and (owner is None or "procedure" in owner.flags):
                    self._unknown(OUTSIDE, f"{name} may be a procedure", writes=not writes)
            is_array = (
                owner is None or owner.shape is not None or bool(owner.flags & {"unknown", "associate"})
            )
            is_pointer = bool(parts) and (owner is None or "pointer" in owner.flags)
            parts.append(
                Part(name, subscripts if is_array and not whole else None, is_pointer, owner is None)
            )
        facts["replaces"] = (
            facts.get("replaces", False) and node.tag == "SgVarRefExp" and not self._is_masked()
        )
        self._add(symbol, writes, node, tuple(parts), **facts)

    def _is_masked(self) -> bool:
        return next(self.statement.iterancestors("SgWhereStatement", "SgForAllStatement"), None) is not None

    def _add(
        self, symbol: Symbol, writes: bool, node: Element, parts: tuple[Part, ...], **facts: bool | str
    ) -> None:
        if "parameter" in symbol.flags:
            return
        if symbol.flags & {"namelist"} or ("maybe" in symbol.flags and self.program.may_be_macro(symbol)):
            self._unknown(
                EVERYTHING,
                f"{symbol.name} may stand for other variables; it comes from {symbol.origin or 'a namelist'}",
            )
        if "volatile" in symbol.flags or "asynchronous" in symbol.flags:
            self._unknown(OUTSIDE, f"{symbol.name} is volatile")
        is_hidden = bool(facts.pop("is_hidden", False)) or self.is_hidden
        access = Access(
            symbol,
            writes,
            self.statement if is_hidden else node,
            self.statement,
            parts,
            is_hidden=is_hidden,
            reference=node,
            **facts,
        )  # type: ignore[arg-type]
        self.found += self._through_association(access)

    def _through_association(self, access: Access) -> list[Access]:
        """An associate name is another name for its selector, if that is a variable."""
        selector = access.symbol.value if "associate" in access.symbol.flags else None
        construct = self.program.declaring_element(access.symbol)
        if selector is None or construct is None or selector.tag not in _DESIGNATORS or selector.get("paren"):
            return [access]
        named = [
            found for found in self.accesses.of_expression(selector, construct) if found.reference is selector
        ]
        if not named:
            return [
                access,
                replace(access, symbol=OUTSIDE, is_hidden=True, why="its selector may be a pointer"),
            ]
        *outer, last = named[0].parts
        is_whole = (
            all(part.subscripts is None for part in named[0].parts)
            and selector.find(".//SgExprListExp") is None
        )
        own = access.parts[0].subscripts if is_whole else None
        parts = (
            *(p._replace(subscripts=None) for p in outer),
            last._replace(subscripts=own),
            *access.parts[1:],
        )
        return [replace(access, symbol=named[0].symbol, parts=parts, is_hidden=True, replaces=False)]

    def _call(self, call: Element, callee: Callee) -> None:
        arguments = list(call[1])
        if callee.formula is not None:
            self.read(*arguments)
            self._formula(callee.formula)
            return
        if callee.purity == Purity.INQUIRY and arguments and arguments[0].tag in _DESIGNATORS:
            self._designator(arguments.pop(0), writes=False, bounds_only=True)
        is_assumed_pure = self.program.key(callee.name) in self.accesses.pure
        is_function = next(call[0].iter("SgFunctionRefExp"), call[0]).get("kind") != "2"
        if callee.purity in (Purity.INQUIRY, Purity.INTRINSIC):
            self.read(*arguments)
            return
        if call[0].tag == "SgDotExp":
            self._defined(call[0][0])
        summary = self.accesses.summary(callee)
        for position, argument in enumerate(arguments):
            dummy = _dummy_for(callee, argument, position)
            value = argument[0] if argument.tag == "SgActualArgumentExpression" else argument
            is_kept = is_function and (is_assumed_pure or callee.purity == Purity.PURE)
            if dummy and "pointer" not in dummy.flags:
                is_kept |= bool(dummy.flags & {"in", "value"})
                is_kept |= summary is not None and not any(
                    a.writes and a.symbol in (dummy, EVERYTHING) for a in summary
                )
            if value.tag not in _DESIGNATORS or value.get("paren") or value.tag == "SgFunctionCallExp":
                self.read(value)
                continue
            # An element passed to an array dummy gives the callee all that follows it.
            whole = dummy is None or dummy.shape is not None
            for writes in (False,) if is_kept else (False, True):
                self._designator(value, writes, whole)
        if summary is not None:
            self._effects_of(callee, summary)
        elif not is_assumed_pure:
            why = (
                f"{callee.name} is declared in {callee.origin}, which was not found"
                if callee.origin
                else f"it calls {callee.name}"
            )
            self._unknown(OUTSIDE, why, writes=callee.purity != Purity.PURE)
            if callee.origin and self.program.may_be_macro(self.program.symbol(callee.name, self.statement)):
                self._unknown(EVERYTHING, why)

    def _effects_of(self, callee: Callee, summary: list[Access]) -> None:
        assert callee.program and callee.header is not None
        seen = set()
        for access in summary:
            symbol = access.symbol
            home = callee.program.declaring_element(symbol)
            is_local = home is not None and callee.header in (home, *home.iterancestors())
            is_indirect = (
                "pointer" in symbol.flags or "cray" in symbol.flags or any(p.is_pointer for p in access.parts)
            )
            if is_local and (is_indirect or "equivalenced" in symbol.flags):
                symbol = OUTSIDE
            elif is_local and symbol.common is None and not callee.program.keeps_value(symbol):
                continue
            if (symbol, access.writes, is_indirect) not in seen:
                seen.add((symbol, access.writes, is_indirect))
                parts = (Part(symbol.name), *[Part("", None, True)] * is_indirect)
                why = f"it calls {callee.name}"
                self.found.append(
                    Access(
                        symbol, access.writes, self.statement, self.statement, parts, is_hidden=True, why=why
                    )
                )

    def _formula(self, formula: Element) -> None:
        if formula in self.formulas:
            return
        saved = self.is_hidden, self.bound, self.formulas
        self.is_hidden, self.formulas = True, (*self.formulas, formula)
        self.bound = frozenset(self.program.key(dummy.get("name", "")) for dummy in formula[0][1])
        self.read(formula[1])
        self.is_hidden, self.bound, self.formulas = saved


def _dummy_for(callee: Callee, argument: Element, position: int) -> Symbol | None:
    if callee.program is None or callee.header is None:
        return None
    names = [dummy.get("name", "") for dummy in callee.header.iterfind("SgFunctionParameterList/*")]
    name = (
        argument.get("name")
        if argument.tag == "SgActualArgumentExpression"
        else [*names, None][min(position, len(names))]
    )
    body = callee.header.find(f"SgFunctionDefinition/{BLOCK}")
    return callee.program.symbol(name, body) if name and body is not None else None
