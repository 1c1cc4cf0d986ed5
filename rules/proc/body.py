"""A procedure as something to be copied: its names, its text that is not a tree, and what it changes."""

import re
from collections.abc import Iterator
from functools import cached_property

from xevolver.api import (
    BLOCK,
    CALL,
    COMMENT,
    ENTITY,
    INDEXED,
    PRAGMA,
    PROCEDURES,
    Access,
    Element,
    Expr,
    File,
    Procedure,
    Refusal,
    Site,
    Statement,
    Symbol,
    is_inside,
    name_of,
    parent_of,
    statement_of,
    statements_of,
    view,
)

from .syntax import KEYWORD, designator_of, names_in

_SPECIFICATIONS = frozenset(
    """SgAttributeSpecificationStatement SgCommonBlock SgDerivedTypeStatement SgEnumDeclaration
    SgEquivalenceStatement SgImplicitStatement SgImportStatement SgInterfaceStatement SgNamelistStatement
    SgStatementFunctionStatement SgUseStatement SgVariableDeclaration XevProcedureDeclaration
    SgFortranIncludeLine""".split()
)
_UPDATES = ("AssignOp", "SgPlusPlusOp", "SgMinusMinusOp", "SgVarArgOp")
_ATTRIBUTE_ARGUMENTS = re.compile(r"\w\s*\(([^()]*)\)")
OWN_NAME = ("__func__", "__FUNCTION__", "__PRETTY_FUNCTION__")


class Bodies:
    """One `Body` for each procedure."""

    def __init__(self, site: Site) -> None:
        self.site, self.project = site, site.project
        self._known: dict[Element, Body] = {}

    def of(self, procedure: Procedure) -> "Body":
        if procedure.element not in self._known:
            self._known[procedure.element] = Body(procedure, self)
        return self._known[procedure.element]

    def around(self, code: Element) -> "Body":
        return self.of(self.site.facts.procedure_of(Statement(code)))

    def callee(self, call: Element) -> "Body | None":
        """If the call is written in the tree, and can only reach one procedure whose source is given."""
        caller = self.around(call)
        if call.tag != CALL and not (call.tag == INDEXED and self.project.may_be_call(call)):
            return None
        found = None if caller.program.expander.used_by(call[0]) else self.project.callees(Expr(call))
        return self.of(found[0]) if found and len(found) == 1 else None


class Body:
    def __init__(self, procedure: Procedure, bodies: Bodies) -> None:
        file = bodies.project.file_of(procedure)
        assert file
        file.parse()
        self.file: File = file
        self.procedure, self.bodies = procedure, bodies
        self.element, self.name = procedure.element, procedure.name
        self.block = next(self.element.iterfind(f"SgFunctionDefinition/{BLOCK}"))
        first = next((child for child in self.block if child.tag not in (COMMENT, PRAGMA)), None)
        self.site = bodies.site.at(procedure if first is None else Statement(first))
        self.program, self.facts, self.is_c = file.program, self.site.facts, file.is_c
        self._changed: dict[Symbol, bool] = {}

    # Names.

    def symbol(self, name: Element) -> Symbol:
        """For an element of the procedure, or of a file that it includes."""
        at = self.place_of(name)
        if (
            at.tag == "SgInitializedName"
            and (construct := parent_of(parent_of(at))).tag == "SgAssociateStatement"
        ):
            at = next(construct.iterchildren(BLOCK))
        return self.program.symbol(name_of(name), at)

    def place_of(self, code: Element) -> Element:
        """Where to look up its names."""
        return code if code.getroottree().getroot() is self.program.root else self.block

    def named(self, name: str) -> Symbol:
        return self.program.symbol(name, self.block)

    def statement_at(self, code: Element) -> Statement:
        return view(statement_of(code))

    @cached_property
    def dummies(self) -> list[Symbol]:
        if self.is_c:
            return [self.symbol(entity) for entity in self.element[0].iterchildren("SgInitializedName")]
        return list(map(self.named, self.procedure.parameters))

    @cached_property
    def result(self) -> Symbol | None:
        """A Fortran function's variable."""
        is_function = not self.is_c and self.element.get("kind") == "1"
        return self.named(self.element.get("result") or self.name) if is_function else None

    def is_local(self, symbol: Symbol) -> bool:
        home = self.program.declaring_element(symbol)
        return home is not None and is_inside(home, self.element)

    @cached_property
    def uses(self) -> dict[Symbol, list[Element]]:
        """Without the declarations of the parameters."""
        found: dict[Symbol, list[Element]] = {}
        for name in names_in(self.block):
            found.setdefault(self.symbol(name), []).append(name)
        return found

    @cached_property
    def words(self) -> set[str]:
        """Every name in it, of whatever kind."""
        return {self.program.key(name) for name in self.element.xpath(".//@name")} | self.hidden

    @cached_property
    def executable(self) -> list[Element]:
        """With comments and pragmas. In C, with the declarations."""
        return [child for child in self.block if self.is_c or child.tag not in _SPECIFICATIONS]

    # Text.

    @cached_property
    def lines(self) -> list[Element]:
        """Its statements, comments and pragmas."""
        inner = (part for part in self.block.iterdescendants() if part.tag != BLOCK)
        return [part for part in inner if part.tag == COMMENT or parent_of(part).tag == BLOCK]

    def hidden_in(self, line: Element) -> set[str]:
        """The words that its macros and unparsed text hold, where no substitution reaches."""
        if line.tag == "SgFortranIncludeLine" and line not in self.executable:
            return set()
        loose = self.program.loose_code(line)
        expanded = None if line.tag == PRAGMA else self.program.expander.of_statement(line)
        texts = (None if loose and loose.is_directive else loose, expanded)
        written = re.findall(r"[A-Za-z_]\w*", line.get("code", "")) if line.tag == "XevVerbatim" else []
        is_declaration = self.is_c and line.tag == "SgVariableDeclaration"
        for attributes in (
            line.xpath("(. | *)/@*[name()='specifiers' or name()='suffix']") if is_declaration else ()
        ):
            written += re.findall(r"[A-Za-z_]\w*", " ".join(_ATTRIBUTE_ARGUMENTS.findall(attributes)))
        return set(
            map(self.program.key, [*written, *(name for text in texts if text for name in text.names)])
        )

    @cached_property
    def hidden(self) -> set[str]:
        return {name for line in self.lines for name in self.hidden_in(line)}

    @cached_property
    def directed(self) -> set[str]:
        """The words of its directives."""
        texts = (directive_text(line, self) for line in self.lines)
        return {self.program.key(word) for text in texts for word in re.findall(r"\w+", text)}

    @cached_property
    def macros(self) -> set[str]:
        """Those that it may expand."""
        written = " ".join(self.element.xpath(".//@name | .//@code | .//@pragma | .//@specifiers"))
        return self.program.expander.macros.involved_in(written, constants=True)

    def require_copyable(self) -> None:
        """What neither a clone nor an inlined copy could repeat."""
        for part in self.element.iter("SgEntryStatement", "SgFunctionDeclaration"):
            if part.tag == "SgEntryStatement" or (part is not self.element and Procedure(part).has_body):
                raise Refusal(f"{self.name} has an ENTRY or a nested function", part)
        parameters = self.element[0]
        is_plain = all(name_of(p).isidentifier() for p in statements_of(parameters)) and not self.element.get(
            "old"
        )
        if self.element.get("verbatim") or self.element.get("kind") == "4" or not is_plain:
            raise Refusal(f"the parameters of {self.name} are not a plain list of typed names", self.element)
        if "weak" in self.element.get("specifiers", "") + self.element.get("suffix", ""):
            raise Refusal(f"the linker may replace {self.name}", self.element)
        for line in self.lines:
            loose = self.program.loose_code(line)
            if loose and loose.names_everything:
                raise Refusal(f"part of {self.name} is in a file that is not seen", line)
            if re.match(r"\s*#\s*(define|undef)", line.text or ""):
                raise Refusal(f"{self.name} defines a macro", line, "define it outside the procedure")
        definitions = self.program.expander.macros.definitions
        for name in sorted(self.macros - {"assert", "__ASSERT_FUNCTION"}):
            words = {word for macro in definitions[name] for word in re.findall(r"\w+", macro.body)}
            if self.is_c and (found := words & {"static", "__COUNTER__", *OWN_NAME}):
                raise Refusal(f"{self.name} uses the macro {name}, whose {min(found)} a copy would change")
        for text in self.block.iter("XevVerbatim", COMMENT):
            loose = self.program.loose_code(text)
            keyword = r"\bstatic\b" if self.is_c else r"(?i)\b(save|data)\b"
            if loose and not loose.is_directive and re.search(keyword, text.get("code") or text.text or ""):
                raise Refusal("this text may declare a variable that keeps its value", text)

    # Effects.

    @cached_property
    def writes(self) -> list[Access]:
        inner = (s for s in map(view, statements_of(self.block)) if isinstance(s, Procedure))
        statements = [*self.procedure.body, *(s for procedure in inner for s in procedure.body)]
        return [access for access in self.facts.accesses(statements) if access.writes]

    def may_change(self, variable: Symbol) -> bool:
        """Whether it may store to one of its own variables. In C, taking the address counts."""
        if variable not in self._changed:
            self._changed[variable] = False  # What a recursive call finds.
            self._changed[variable] = self._may_change(variable)
        return self._changed[variable]

    def _may_change(self, variable: Symbol) -> bool:
        flags = variable.flags
        if not self.is_c and "in" in flags and "value" not in flags:
            return False
        if flags & {"target", "volatile", "out", "unknown"}:
            return True
        if self.is_c:  # Without following its calls, which cannot reach the variable.
            return variable.name in self._updated
        stores = (self._is_store(access) for access in self.writes if access.symbol is variable)
        return any(stores) or self.defines(variable)

    def defines(self, variable: Symbol) -> bool:
        """Whether a Fortran compiler insists that it is a variable that may be changed, even in dead code."""
        own = (a.reference for a in self.writes if a.symbol is variable and not a.is_hidden)
        if any(reference is not None and call_taking(reference) is None for reference in own):
            return True
        takers = (receiver(designator_of(use), self.bodies) for use in self.uses.get(variable, ()))
        return any(passed[1].flags & {"out", "inout"} for passed in takers if passed)

    @cached_property
    def _updated(self) -> set[str]:
        return {
            name
            for line in self.lines
            if line.tag not in (COMMENT, PRAGMA)
            for name in self.updated_in(line, line)
        }

    def updated_in(self, statement: Element, part: Element) -> set[str]:
        """The C variables that part of a statement, or any of its macros, assigns or steps."""
        expanded = self.program.expander.of_statement(statement)
        names = set()
        for code in (part, *getattr(expanded, "lines", ())):
            for update in (e for e in code.iter() if str(e.tag).endswith(_UPDATES)):
                target = update[0]
                while target.tag == "SgDotExp" or (
                    target.tag == INDEXED
                    and target[0].tag != "SgVarRefExp"
                    and target.find(".//SgDotExp") is not None
                ):
                    target = target[0]
                names.add(name_of(target))
        return names

    def _is_store(self, access: Access) -> bool:
        """A procedure of another file is taken to change its arguments, so look."""
        passed = None if access.reference is None else receiver(access.reference, self.bodies)
        return passed is None or ("value" not in passed[1].flags and passed[0].may_change(passed[1]))

    def listing(self, variable: Symbol) -> list[Element]:
        """The Fortran attribute and NAMELIST statements that hold its name as text."""
        items = self.block.xpath(".//SgAttributeSpecificationStatement/SgStringVal | .//SgNameGroup")
        texts = ((item, item.get("value") or item.get("names", "")) for item in items)
        named = (item for item, text in texts if variable.name in re.split(r"[\s,]+", text.lower()))
        return [parent_of(item) for item in named if self.program.symbol(variable.name, item) is variable]

    @cached_property
    def kept(self) -> list[Symbol]:
        """Its SAVE and static variables."""
        own = (symbol for symbol in self.uses if self.is_local(symbol) and symbol.common is None)
        variables = (s for s in own if not s.flags & {"procedure", "external", "intrinsic", "type"})
        return [s for s in variables if self.program.keeps_value(s) and not self.is_called(s)]

    def is_called(self, symbol: Symbol) -> bool:
        """Whether a Fortran name that is no array stands for a procedure."""
        return any(
            use.tag == "SgFunctionRefExp"
            or (parent_of(use).tag == INDEXED and self.program.callee(parent_of(use), use) is not None)
            for use in self.uses.get(symbol, ())
            if parent_of(use)[0] is use
        )

    def needs_name(self, dummy: Symbol) -> bool:
        """Whether a Fortran literal could not stand for it, as in `s(2:3)`, `s%len` or `read (s, *)`."""
        for use in (use for use in self.uses.get(dummy, ()) if use.tag != ENTITY):
            parent, type = parent_of(use), self.program.scalar_type(dummy)
            is_text = type is not None and type.tag in ("SgTypeString", "SgTypeChar")
            is_unit = is_text and parent.tag == KEYWORD and name_of(parent).lower() == "unit"
            if is_unit or (parent.tag in (INDEXED, "SgDotExp") and parent[0] is use):
                return True
        return False

    def keeps_keywords(self, dummy: Symbol, callee: "Body | None") -> bool:
        """Whether the calls of a dummy procedure would mean the same with the callee's own interface."""
        calls = (parent_of(use) for use in self.uses.get(dummy, ()) if parent_of(use)[0] is use)
        if all(call.find(f"SgExprListExp/{KEYWORD}") is None for call in calls):
            return True
        header = dummy.definition
        if header is not None and header.get("interface"):
            header = self.named(header.get("interface", "")).definition
        if header is None or header.tag not in PROCEDURES or callee is None:
            return False
        own, other = ([name.lower() for name in p.parameters] for p in (Procedure(header), callee.procedure))
        return own == other

    def arguments(self, call: Element) -> dict[Symbol, Element]:
        """The actual argument for each dummy that has one, in the order of the call."""
        found: dict[Symbol, Element] = {}
        for position, argument in enumerate(statements_of(call[1])):
            if argument.tag == KEYWORD:
                found[self.named(name_of(argument))] = argument[0]
            elif position < len(self.dummies):
                found[self.dummies[position]] = argument
        is_short = any(dummy not in found and "optional" not in dummy.flags for dummy in self.dummies)
        if is_short or len(found) != len(statements_of(call[1])) or not set(found) <= set(self.dummies):
            raise Refusal(f"this call does not match the parameters of {self.name}", [call, self.element])
        return found


def directive_text(line: Element, body: Body) -> str:
    loose = body.program.loose_code(line) if line.tag in (COMMENT, PRAGMA) else None
    text = (line[0].get("pragma") if line.tag == PRAGMA else line.text) or ""
    is_ours = line.tag in (COMMENT, PRAGMA) and re.match(r"(?i)\s*([!c*]\$)?xev\b", text)
    return text if is_ours or (loose and loose.is_directive) else ""


def call_taking(argument: Element) -> Element | None:
    """The call or array element in whose brackets it stands alone."""
    holders: Iterator[Element] = (outer for outer in argument.iterancestors() if outer.tag != KEYWORD)
    listed, call = next(holders, None), next(holders, None)
    is_listed = listed is not None and listed.tag == "SgExprListExp"
    return call if is_listed and call is not None and call.tag in (CALL, INDEXED) else None


def receiver(argument: Element, bodies: Bodies) -> tuple[Body, Symbol] | None:
    """The procedure and dummy that an actual argument goes to, if they are known."""
    call = call_taking(argument)
    is_in_tree = call is not None and bodies.project.file_of(Expr(call)) is not None
    callee = bodies.callee(call) if call is not None and is_in_tree else None
    if call is None or callee is None:
        return None
    try:
        return next((callee, d) for d, actual in callee.arguments(call).items() if actual is argument)
    except Refusal:
        return None
