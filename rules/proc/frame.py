"""One call, replaced by the body of its procedure: the part that is the same for Fortran and C."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from xevolver.api import (
    BLOCK,
    CALL,
    COMMENT,
    Access,
    Element,
    Expr,
    Refusal,
    Site,
    Statement,
    Symbol,
    is_inside,
    name_of,
    node,
    statements_of,
)

from .body import Body
from .copier import Copier
from .destination import Destination
from .returns import remove_returns
from .state import State
from .syntax import LABELS, RETURN, bare, words_in
from .values import Value, Values


@dataclass
class Opening:
    """Declarations, whose scope is all the steps that follow."""

    declarations: list[Element]


Step = Element | Opening


@dataclass
class Caller:
    body: Body
    place: Destination
    specifications: dict[object, Element] = field(default_factory=dict)
    """Fortran constants and external names, to go before its own declarations."""


@dataclass(frozen=True)
class Invocation:
    call: Element
    statement: Statement
    site: Site
    caller: Caller
    state: State
    lowered: Callable[[Element, list[Step]], Element]
    """Copies part of the calling statement, with the calls in it inlined."""
    is_used: bool
    """Whether the result is."""
    is_in_bounds: bool
    takes_literals: bool = True


class Frame(Copier):
    def __init__(self, body: Body, invocation: Invocation) -> None:
        super().__init__(body)
        self.invocation = invocation
        self.site, self.at = invocation.site, invocation.statement.element
        self.place = invocation.caller.place
        body.require_copyable()
        self.actuals = body.arguments(invocation.call)
        self.steps: list[Step] = []
        self.meanings: dict[Symbol, Element | str] = {}
        self.result: Element | None = None
        self.passed = set(map(self.program.key, words_in(*self.actuals.values())))
        self.passed |= invocation.caller.body.hidden_in(self.at)
        """The caller's names that the copy must not capture."""

    def bind(self, dummy: Symbol, actual: Element | None) -> None:
        raise NotImplementedError

    def formula(self) -> Element | None:
        """A copy of the one expression that the procedure computes, in the type of its result."""
        raise NotImplementedError

    def copied_body(self) -> Element:
        """A block, whose RETURN statements have no values."""
        raise NotImplementedError

    def local(self, symbol: Symbol, use: Element) -> Element | str:
        raise NotImplementedError

    def run(self) -> Element | None:
        """Fills `steps`, and gives the expression for the result."""
        self._require_inlinable()
        for dummy in dict.fromkeys([*self.actuals, *self.body.dummies]):
            self.bind(dummy, self.actuals.get(dummy))
        if self.invocation.is_used and (value := self.formula()) is not None:
            return value
        block = self.copied_body()
        self._relabel(block)
        for part in block.iter() if self.body.file is not self.place.file else ():
            if part.tag != COMMENT:
                part.attrib.pop("line", None)  # A message would take it for a line of the caller's file.
        remove_returns(block, self.site.label)
        macros = (s for s in self.body.block.iter("SgExprStatement") if self.program.declares(s))
        is_scope = self.is_c and (any(Statement(s).declares for s in block) or next(macros, None) is not None)
        self.steps += [block] if is_scope else list(block)
        return self.result

    def _require_inlinable(self) -> None:
        body = self.body
        self.place.admit_body(body, self.at)
        if (line := body.facts.preprocessor_obstacle(map(Statement, body.executable))) is not None:
            raise Refusal(f"this preprocessor line cannot be copied with the body of {body.name}", line)
        for line in body.lines:
            loose = self.program.loose_code(line)
            is_plain = line.tag == "SgFortranIncludeLine" and line not in body.executable
            has_jump = line.tag != COMMENT and body.facts.may_hide_jump(Statement(line))
            if not is_plain and (has_jump or (loose and (loose.may_jump or loose.may_return))):
                raise Refusal(f"a macro or unparsed text in {body.name} may jump or return", [line, self.at])

    def _relabel(self, block: Element) -> None:
        new: dict[tuple[bool, str], str] = {}
        for part in block.iter():
            is_reference = self.is_c and part.tag == "SgLabelRefExp"
            for attribute in (*LABELS, "slabel", "construct", *["name"] * is_reference):
                if old := part.get(attribute):
                    key = attribute in LABELS, self.program.key(old).lstrip("0")
                    if key not in new:
                        new[key] = self._new_label() if key[0] else self.fresh(old)
                    part.set(attribute, new[key])

    def _new_label(self) -> str:
        return self.site.label().landing.element.get("nlabel", "")

    # Names.

    def fresh(self, stem: str) -> str:
        while self.program.key(name := self.site.fresh_name(self.stem(stem)).name) in self.body.words:
            continue
        return name

    def stem(self, name: str) -> str:
        stem = f"{name}_{self.body.name}"
        return stem if self.is_c or not self.body.name.isupper() else stem.upper()

    def temporary(self, stem: str, type: str) -> str:
        """A scalar that the engine declares, outside any loop if it can, so that nests stay perfect."""
        while self.program.key(name := self.site.fresh(self.stem(stem), type).name) in self.body.words:
            self.site.undeclared.pop()
        return name

    def meaning(self, symbol: Symbol, use: Element) -> Element | str:
        if symbol not in self.meanings:
            if symbol in self.invocation.state.names:
                self.meanings[symbol] = self.invocation.state.name_at(symbol, self.place, self.at)
            elif self.body.is_local(symbol):
                self.meanings[symbol] = self.local(symbol, use)
            else:
                self.meanings[symbol] = self.outer(symbol, use)
        return self.meanings[symbol]

    def outer(self, symbol: Symbol, use: Element) -> Element | str:
        is_variable = not symbol.flags & {"parameter", "procedure", "type"}
        for construct in self.site.facts.threading_around(self.invocation.statement) if is_variable else ():
            words = re.findall(r"\w+", construct.lower())
            if symbol.name.lower() in words or (
                "default" in words and "shared" not in words[words.index("default") + 1]
            ):
                cause = f"{self.body.name} uses {symbol.name}, to which `{construct}` would then apply"
                raise Refusal(cause, self.at)
        return self.place.admit(self.body, symbol, name_of(use), self.at)

    def name_in_text(self, name: str, line: Element) -> str:
        symbol = self.program.symbol(name, line)
        is_word = symbol.flags & {"unknown", "implicit"} and symbol not in self.body.uses
        if is_word and symbol not in self.body.dummies:
            return name
        new = self.meaning(symbol, Expr.variable(name).element)
        if not isinstance(new, str) and not Expr(new).name:
            raise Refusal(f"this line names {name}, whose argument is not a plain variable", [line, self.at])
        return new if isinstance(new, str) else name_of(new)

    # Arguments.

    @cached_property
    def effects(self) -> list[Access]:
        """What the call and its arguments may change, as the caller sees it."""
        accesses = self.site.facts.reads(Expr(self.invocation.call), self.invocation.statement)
        kept = () if self.is_c else [a for d, a in self.actuals.items() if not self.body.may_change(d)]
        return [access for access in accesses if access.writes and access.reference not in kept]

    def is_stable(self, expression: Element) -> bool:
        """Whether it does nothing, and has one value throughout the call."""
        facts, statement = self.site.facts, self.invocation.statement
        calls = (Expr(call) for call in expression.iter(CALL))
        if any(self.is_c or not facts.is_intrinsic_call(call) for call in calls):
            return False
        reads = facts.reads(Expr(expression), statement)
        if any(read.writes or read.is_to_unknown_memory or "volatile" in read.symbol.flags for read in reads):
            return False
        return not any(facts.may_overlap(write, read) for read in reads for write in self.effects)

    def argument(self, actual: Element) -> Element:
        """A copy, fit to be an operand."""
        twin = self.invocation.lowered(actual, self.steps)
        if self.site.sealed(Expr(actual)).element is not actual:
            twin.attrib.update({"paren": "1", "sealed": "1"})
        return twin

    def value_of(self, actual: Element) -> Value | None:
        return Values(self.invocation.caller.body, {}, {}).of(actual)

    def is_inner(self, symbol: Symbol) -> bool:
        """Whether a construct in the body declares it."""
        home = self.program.declaring_element(symbol)
        return home is not None and home is not self.body.block and is_inside(home, self.body.block)

    @staticmethod
    def assigned(name: str, value: Element) -> Element:
        return node("SgExprStatement", node("SgAssignOp", Expr.variable(name).element, bare(value)))

    def copied(self, statements: list[Element]) -> Element:
        return node(BLOCK, *self.statements(statements))

    @staticmethod
    def only_statement(statements: list[Element]) -> Element | None:
        """But for a plain RETURN after it."""
        code = statements_of(statements)
        code = code[:-1] if len(code) == 2 and code[1].tag == RETURN else code
        is_conditional = any(
            "#" in (line.text or "") or "$" in (line.text or "")
            for s in statements
            for line in s.iter(COMMENT)
        )
        return code[0] if len(code) == 1 and not is_conditional else None
