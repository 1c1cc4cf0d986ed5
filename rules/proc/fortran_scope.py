"""Inlining in Fortran: where the procedure's own names are declared in the caller."""

import re
from dataclasses import replace

from xevolver.api import (
    CALL,
    COMMENT,
    INDEXED,
    NAMES,
    Element,
    Refusal,
    Symbol,
    branches_of,
    duplicate,
    is_inside,
    name_of,
    node,
)

from .body import Body
from .declarations import data_statements, fortran_declaration, initial_value
from .designators import type_key
from .destination import FortranDestination
from .frame import Frame, Invocation, Opening
from .syntax import is_name, shape, without_layout, words_in

_UNSUPPORTED = {
    "SgContainsStatement": "internal procedures",
    "SgDerivedTypeStatement": "a type of its own",
    "SgEnumDeclaration": "an ENUM",
    "SgNamelistStatement": "a NAMELIST",
    "SgAssignedGotoStatement": "an assigned GO TO",
    "XevCoshape": "a coarray",
    "XevAssumedRank": "an assumed rank",
}
_PLAIN_TYPES = ("SgTypeInt", "SgTypeFloat", "SgTypeDouble", "SgTypeBool", "SgTypeComplex")
_OF_PROCEDURE = re.compile(r"(?i)\s*[!c*]\$(acc\s+routine|omp\s+declare)")


def first_declaration(caller: Body) -> Element | None:
    """If it is there in every build."""
    found = caller.block.find("SgVariableDeclaration")
    return None if found is None or branches_of([caller.block]).get(found) else found


class FortranScope(Frame):
    def __init__(self, body: Body, invocation: Invocation) -> None:
        super().__init__(body, invocation)
        self.caller = invocation.caller.body
        self._in_block: set[str] = set()
        self._data: set[Element] = set()
        self._is_other_form = len({b.program.root.get("ofmt") for b in (body, self.caller)}) > 1
        for part in body.block.iter(*_UNSUPPORTED):
            raise Refusal(f"{body.name} has {_UNSUPPORTED[str(part.tag)]}", [part, self.at])
        for word in sorted(word for word in body.words if word.startswith(("ieee_set_", "ieee_get_flag"))):
            raise Refusal(
                f"{body.name} calls {word}, and has floating-point modes and flags of its own", self.at
            )
        for line in body.block.iter("SgFortranIncludeLine"):
            if is_inside(line, body.block) and line.getparent() is not body.block:
                raise Refusal(f"{body.name} includes statements from a file", line)

    def open(self, declaration: Element) -> None:
        """Declare in a BLOCK."""
        self._in_block.update(name_of(entity).lower() for entity in declaration.iter("SgInitializedName"))
        self.steps.append(Opening([declaration]))

    def _specify(self, key: object, declaration: Element) -> None:
        """Among the caller's own declarations if that can be, since a BLOCK would part a nest."""
        if first_declaration(self.caller) is None:
            self.open(declaration)
        else:
            self.invocation.caller.specifications.setdefault(key, declaration)

    def declared(self, symbol: Symbol, *dropped: str) -> str:
        """A new variable or constant like this one."""
        model = replace(symbol, flags=symbol.flags - set(dropped))
        declaration = fortran_declaration(model, "x", self.body, self.code)
        entity = declaration[0]
        mentioned = set(map(str.lower, words_in(*entity)))
        is_scalar = len(entity) == 1 and entity[0].tag in _PLAIN_TYPES and not self._has_attributes(model)
        if is_scalar and mentioned.isdisjoint(self._in_block):
            spelling = self.program.expander.spell(declaration, is_statement=True).rpartition("::")[0].strip()
            return self.temporary(symbol.name, spelling)
        entity.set("name", name := self.fresh(symbol.name))
        if (
            "parameter" in symbol.flags
            and self._is_self_contained(symbol)
            and mentioned.isdisjoint(self._in_block)
        ):
            known = self.invocation.caller.specifications.get(symbol)
            self._specify(symbol, declaration)
            return name if known is None else name_of(known[0])
        self.open(declaration)
        return name

    def _has_attributes(self, symbol: Symbol) -> bool:
        return bool(symbol.flags & {"allocatable", "pointer", "target", "volatile", "asynchronous", "save"})

    def _is_self_contained(self, constant: Symbol) -> bool:
        """Whether it does not depend on the arguments, as `kind(x)` does."""
        parts = (part for part in (constant.type, constant.shape, constant.value) if part is not None)
        symbols = map(self.body.named, words_in(*parts))
        return all(
            not self.body.is_local(s)
            or (self._is_self_contained(s) if "parameter" in s.flags else self.body.is_called(s))
            for s in symbols
        )

    def outer(self, symbol: Symbol, use: Element) -> Element | str:
        if symbol.flags & {"maybe", "implicit", "intrinsic"} and self._is_intrinsic(use):
            return self._procedure(symbol, use)
        facts = self.body.facts
        has_value = (
            "parameter" in symbol.flags and initial_value(symbol) is not None
        )  # Unlike some enumerators.
        is_private_constant = has_value and facts.home_of(symbol) is not None and facts.is_private(symbol)
        if is_private_constant and self.site.program.symbol(name_of(use), self.at) is not symbol:
            return self.declared(symbol)
        return super().outer(symbol, use)

    def _is_intrinsic(self, use: Element) -> bool:
        call = use.getparent()
        if call is None or call.tag not in (CALL, INDEXED) or call[0] is not use:
            return False
        callee = self.program.callee(call, self.body.block)
        return self.program.is_standard(name_of(use), self.body.block) or (
            callee is not None and callee.purity.name in ("INTRINSIC", "INQUIRY")
        )

    def local(self, symbol: Symbol, use: Element) -> Element | str:
        body = self.body
        if self.is_inner(symbol):
            return self.fresh(symbol.name) if symbol.name in self.passed else name_of(use)
        if "statement function" in symbol.flags:
            raise Refusal(f"{body.name} has the statement function {symbol.name}", [use, self.at])
        is_procedure = symbol.flags & {"procedure", "external", "intrinsic"} or use.tag == "SgFunctionRefExp"
        if symbol is not body.result and (is_procedure or body.is_called(symbol)):
            return self._procedure(symbol, use)
        if symbol.common is not None:
            return self._in_common(symbol)
        name = self.meanings[symbol] = self.declared(symbol)
        for statement in (
            data_statements(symbol, body) if symbol in body.kept and initial_value(symbol) is None else ()
        ):
            if statement not in self._data:
                self._data.add(statement)
                self.steps.append(Opening([without_layout(self.code(statement))]))
        return name

    def _procedure(self, symbol: Symbol, use: Element) -> str:
        """An intrinsic or an external procedure keeps its name."""
        name, caller = name_of(use), self.caller
        there = self.site.program.symbol(name, self.at)
        is_intrinsic = self._is_intrinsic(use) or "intrinsic" in symbol.flags
        is_variable = (
            there in caller.uses
            and not caller.is_called(there)
            and not there.flags & {"external", "intrinsic"}
        )
        is_free = there.flags <= {"implicit", "unknown", "maybe"} and there.type is None and not is_variable
        is_subroutine = use.get("kind") == "2" and symbol.definition is None
        if is_intrinsic and (is_free or "intrinsic" in there.flags):
            return name
        is_external = there.flags <= {"external"} and there.shape is None and not is_variable
        if not is_intrinsic and "procedure" not in symbol.flags:
            is_alike = type_key(symbol, self.body) == type_key(there, caller) and there.type is not None
            is_told = "external" in there.flags or "external" not in symbol.flags
            if (is_external and is_told and (is_subroutine or is_alike)) or (
                is_free and is_subroutine and "external" not in symbol.flags
            ):
                return name
        declaration = self._procedure_declaration(symbol, name, is_intrinsic, is_subroutine)
        assert isinstance(self.place, FortranDestination)
        if self.place.is_free(name, self.at):
            self._specify(name.lower(), declaration)
        elif name.lower() in self.passed:
            raise Refusal(
                f"{self.body.name} calls {name}, which an argument's name hides", self.at, "rename it"
            )
        else:
            self.open(declaration)
        return name

    def _procedure_declaration(
        self, symbol: Symbol, name: str, is_intrinsic: bool, is_subroutine: bool
    ) -> Element:
        header = symbol.definition
        if "procedure" in symbol.flags:
            if (
                header is None
                or symbol.flags & {"generic", "pointer"}
                or header.find(".//SgImportStatement") is not None
            ):
                raise Refusal(f"the interface of {name} in {self.body.name} cannot be copied", self.at)
            return node("SgInterfaceStatement", node("SgInterfaceBody", without_layout(header)))
        is_untyped = symbol.type is None and not self.body.is_called(symbol)
        if is_intrinsic or is_subroutine or is_untyped:
            return duplicate(
                self.site.statements(f"{'intrinsic' if is_intrinsic else 'external'} {name}")[0].element
            )
        return fortran_declaration(symbol, name, self.body, self.code, "external")

    def _in_common(self, symbol: Symbol) -> str:
        """The caller's variable in the same place of the same block."""
        own, there = (_common_members(symbol.common or "", body) for body in (self.body, self.caller))
        if symbol not in own:
            files = [set(b.block.xpath("SgFortranIncludeLine/@filename")) for b in (self.body, self.caller)]
            own, there = (
                [symbol],
                [self.caller.named(symbol.name)] * (files[0] <= files[1] and bool(files[0])),
            )
        count = own.index(symbol) + 1
        layouts = [
            [_layout(s, body) for s in side[:count]]
            for side, body in ((own, self.body), (there, self.caller))
        ]
        if layouts[0] != layouts[1] or "equivalenced" in symbol.flags:
            hint = "declare the block alike in the caller"
            raise Refusal(f"{self.body.name} uses {symbol.name} of COMMON /{symbol.common}/", self.at, hint)
        found = there[count - 1]
        if self.site.program.symbol(found.name, self.at) is not found:
            raise Refusal(f"another {found.name} hides the one in COMMON here", self.at)
        return found.name

    def copied(self, statements: list[Element]) -> Element:
        block = super().copied(statements)
        for line in list(block.iter(COMMENT)):
            text = line.text or ""
            is_foreign = self._is_other_form and "$" in text[:8].lstrip() + text.lstrip()[:3]
            if is_foreign and not _OF_PROCEDURE.match(text):
                raise Refusal(f"{self.body.name} has directives, and is in the other source form", self.at)
            if _OF_PROCEDURE.match(text) or (self._is_other_form and "#" not in text.lstrip()[:1]):
                next(line.iterancestors()).remove(line)
        for part in block.iter() if self._is_other_form else ():
            for attribute in ("text", "else_text", "end_text", "digest", "column"):
                part.attrib.pop(attribute, None)
        return block


def _common_members(name: str, body: Body) -> list[Symbol]:
    blocks = (
        b for b in body.block.iterfind("SgCommonBlock/SgCommonBlockObject") if name_of(b).lower() == name
    )
    return [body.symbol(next(member.iter(*NAMES))) for block in blocks for member in block[0]]


def _layout(symbol: Symbol, body: Body) -> object:
    type = body.program.scalar_type(symbol)
    key = type_key(symbol, body)
    parts = () if symbol.shape is None else symbol.shape.iter()
    bounds = [body.program.constant(p, body.block) if is_name(p) else (p.tag, p.get("value")) for p in parts]
    known = object() if None in bounds else bounds
    return symbol.common, key, None if key[1] or type is None else shape(type), known
