"""A Fortran file as analysis and rules see it."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from xevolver.fortran import labels, openmp, types
from xevolver.fortran.calls import callee_of, is_overloaded, is_pure, is_shared, parsed
from xevolver.fortran.form import Form
from xevolver.fortran.hidden import HiddenCode
from xevolver.fortran.intrinsics import MODULES_WITHOUT_VARIABLES, SUBROUTINES
from xevolver.fortran.library import Library
from xevolver.fortran.scopes import Scope, Scopes
from xevolver.fortran.sentinels import sentinel
from xevolver.fortran.writer import FortranWriter
from xevolver.tree.expansion import LooseCode
from xevolver.tree.expr import node, variables_in
from xevolver.tree.macros import included_names
from xevolver.tree.memory import Memory, until_change
from xevolver.tree.parallel import THREADING, LoopDirectives
from xevolver.tree.program import Callee, IntegerType, Program
from xevolver.tree.regex import regex
from xevolver.tree.symbols import Symbol
from xevolver.tree.vocabulary import BODIES, PROGRAM_UNITS, UNPARSED, Element

_NOT_CODE = regex(rb"\s*(?:[!#]|$)|[cC*](?![a-zA-Z])")


def near_directives(data: bytes) -> Callable[[int, int], bool]:
    """Tells, from its first and last line, whether a procedure holds a directive or follows one."""
    lines = data.split(b"\n")
    numbers = []
    for number in (number for number, line in enumerate(lines) if b"$" in line and b"$xev" in line.lower()):
        numbers.append(number + 1)
        while number < len(lines) and _NOT_CODE.match(lines[number]):
            number += 1
        numbers.append(number + 1)
    return lambda first, last: any(first <= number <= last for number in numbers)


class FortranProgram(Program):
    writer: FortranWriter
    is_c = False

    def __init__(self, root: Element, folder: Path, library: Library, scopes: Scopes | None = None) -> None:
        self.root = root
        self.library = library
        self.scopes = scopes or Scopes(root, folder, library)
        self.fixed = Form.of_tree(root).fixed
        self.memory = Memory(root)
        self.expander = self.hidden = HiddenCode(root, folder, library, self.memory)
        self.writer = FortranWriter(self.scopes, self.hidden, self.memory)
        self.scopes.macro_constant = self._macro_constant
        self.hidden.show_to(self.scopes)
        self._others: dict[Scopes, FortranProgram] = {self.scopes: self}
        self._namelists: dict[Element, list[Element]] = {}

    def _macro_constant(self, name: str) -> Symbol | None:
        macros = self.hidden.macros
        if not macros.is_constant(name):
            return None
        is_integer = all(macro.body.strip("()- ").isdecimal() for macro in macros.definitions[name])
        return Symbol(name, {"parameter", "macro"}, node("SgTypeInt" if is_integer else "SgTypeDefault"))

    def parse(self, unparsed: Element) -> None:
        parsed(unparsed, self.scopes)

    def key(self, name: str) -> str:
        return name.lower()

    @until_change
    def _scope(self, at: Element) -> Scope:
        return self.scopes.at(at)

    def symbol(self, name: str, at: Element) -> Symbol:
        return self._scope(at).symbol(name)

    def member(self, owner: Symbol, name: str) -> Symbol | None:
        return types.component(owner, name, owner.owner) if isinstance(owner.owner, Scope) else None

    @until_change
    def integer_type(self, expression: Element, at: Element) -> IntegerType | None:
        scope = self._scope(at)
        if any(
            types.integer_kind(found, scope) is None
            for found in self.expander.of_expression(expression) or [at]
        ):
            return None
        is_variable = expression.tag == "SgVarRefExp" and not self.expander.used_by(expression)
        return IntegerType(
            types.integer_bytes(scope.symbol(expression.get("name", "")), scope) if is_variable else None
        )

    def missing_fact(self, expression: Element, at: Element) -> str:
        scope = self._scope(at)
        symbols = (scope.symbol(name.get("name", "")) for name in variables_in(expression))
        return next(
            (s.origin or scope.unit.declared.missing for s in symbols if scope.type_of(s) is None), ""
        )

    def extreme_operands(self, expression: Element, at: Element) -> tuple[str, list[Element]] | None:
        name = types.intrinsic_name(expression, self._scope(at)).removesuffix("0")
        return (name, list(expression[1])) if name in ("min", "max") else None

    def scalar_type(self, symbol: Symbol) -> Element | None:
        return symbol.owner.type_of(symbol) if isinstance(symbol.owner, Scope) else None

    def type_class(self, symbol: Symbol) -> str:
        type = self.scalar_type(symbol)
        classes = {
            "SgTypeInt": "integer",
            "SgTypeFloat": "real",
            "SgTypeDouble": "real",
            "SgTypeComplex": "real",
        }
        return "" if type is None else classes.get(str(type.tag), "")

    @until_change
    def constant(self, expression: Element, at: Element) -> int | None:
        return types.constant_value(expression, self._scope(at))

    def declaring_element(self, symbol: Symbol) -> Element | None:
        return symbol.owner.element if isinstance(symbol.owner, Scope) else None

    def is_shared(self, symbol: Symbol) -> bool:
        return is_shared(symbol)

    def linkage(self, symbol: Symbol) -> str:
        unit = self.declaring_element(symbol)
        is_global = unit is not None and unit.tag == "SgModuleStatement"
        return f"{unit.get('name', '').lower()}::{symbol.name}" if unit is not None and is_global else ""

    def is_exported(self, symbol: Symbol) -> bool:
        return isinstance(symbol.owner, Scope) and symbol.owner.exported(symbol.name) is symbol

    def may_extend(self, symbol: Symbol, common: str | None) -> bool:
        others = symbol.owner.declared.symbols.values() if isinstance(symbol.owner, Scope) else ()
        return common is not None and any(s.common == common and "equivalenced" in s.flags for s in others)

    def is_in_namelist(self, symbol: Symbol, at: Element) -> bool:
        if not isinstance(symbol.owner, Scope):
            return False
        is_global = bool(self.linkage(symbol))
        top = [*at.iterancestors(*PROGRAM_UNITS)][-1] if is_global else symbol.owner.element
        scopes = [*self._scope(at).chain(), *map(self.scopes.at, self._namelists_in(top))]
        for scope in scopes if is_global else ():
            modules = {scope.scopes.module(use.module) for use in scope.declared.uses if not use.intrinsic}
            scopes += [module for module in modules if module and module not in scopes]
        return any(scope.symbol(name) is symbol for scope in scopes for name in scope.declared.listed)

    def _namelists_in(self, top: Element) -> list[Element]:
        """Sought once, since a search for each variable would be quadratic."""
        if top not in self._namelists:
            for unit in [unit for unit in top.iter(UNPARSED) if "namelist" in unit.get("text", "").lower()]:
                self.parse(unit)
            self._namelists[top] = list(top.iter("SgNamelistStatement"))
        return self._namelists[top]

    def overlaid_arrays(self, symbol: Symbol) -> list[Symbol]:
        if "equivalenced" not in symbol.flags or not isinstance(symbol.owner, Scope):
            return []
        arrays = (s for s in symbol.owner.declared.symbols.values() if s.shape is not None)
        return [s for s in arrays if "equivalenced" in s.flags or self.may_extend(symbol, s.common)]

    def keeps_value(self, symbol: Symbol) -> bool:
        owner = symbol.owner
        is_kept = "save" in symbol.flags or (isinstance(owner, Scope) and owner.declared.saves_all)
        return is_kept and not symbol.flags & {"dummy", "parameter", "result"}

    @cached_property
    def _is_preprocessed(self) -> bool:
        return any(included_names(text) for text in self.hidden.files)

    def is_named_constant(self, symbol: Symbol) -> bool:
        is_standard = symbol.origin.removeprefix("module ") in MODULES_WITHOUT_VARIABLES
        return super().is_named_constant(symbol) or (is_standard and "maybe" not in symbol.flags)

    def may_be_macro(self, symbol: Symbol) -> bool:
        return "maybe" in symbol.flags and symbol.origin.startswith("'") and self._is_preprocessed

    def callee(self, call: Element, at: Element) -> Callee | None:
        return callee_of(call, self._scope(at), self._program_of)

    def is_external(self, call: Element, at: Element) -> bool:
        symbol = self.symbol(call[0].get("name", ""), at) if not len(call[0]) else None
        if symbol is None or symbol.flags & {"dummy", "pointer", "generic"}:
            return False
        return "maybe" in symbol.flags or "unknown" not in symbol.flags

    def _program_of(self, scopes: Scopes) -> Program:
        if scopes not in self._others:
            self._others[scopes] = FortranProgram(scopes.root, scopes.folder, self.library, scopes)
            self._others[scopes]._others = self._others
        return self._others[scopes]

    def is_standard(self, name: str, at: Element) -> bool:
        symbol = self._scope(at).lookup(name.lower())
        is_own = symbol is not None and not symbol.flags & {"intrinsic", "maybe"}
        return name.lower() in SUBROUTINES and not is_own

    def is_overloaded(self, operation: Element, at: Element) -> bool:
        return is_overloaded(operation, self._scope(at))

    def loose_code(self, element: Element) -> LooseCode | None:
        return self.hidden.loose_code(element)

    def _unit(self, at: Element) -> Element:
        return next(at.iterancestors(*PROGRAM_UNITS), self.root)

    def jump_targets(self, statement: Element) -> list[tuple[Element, bool]]:
        own = (
            [statement]
            if statement.tag == "SgGotoStatement"
            else [c for c in statement if c.tag not in BODIES]
        )
        wanted = {label for label, _ in labels.references(own)}
        is_assigned = statement.tag == "SgAssignedGotoStatement"
        if not wanted and not is_assigned:
            return []
        index = self.writer.label_index.of(self._unit(statement))
        found = (
            (label, target) for label in (index if is_assigned else wanted) for target in index.get(label, ())
        )
        return [(t, labels.label_of(t) != label) for label, t in found if t.tag != "SgFormatStatement"]

    def enclosing_target(self, jump: Element) -> Element | None:
        name = jump.get("slabel", "").lower()
        for outer in jump.iterancestors():
            if outer.get("slabel", "").lower() == name if name else outer.tag in labels.LOOPS:
                return outer
        return None

    def loop_directives(self, loop: Element) -> LoopDirectives:
        return openmp.loop_directives(loop, self.fixed, self.hidden.as_declarations)

    def threading_around(self, statement: Element) -> list[str]:
        is_in_pure = any(map(is_pure, statement.iterancestors("SgProcedureHeaderStatement")))
        return openmp.threading_around(statement, self.fixed, self.memory) + ["pure"] * is_in_pure

    def threading_in(self, lines: list[Element]) -> list[str]:
        return openmp.threading_in(lines, self.fixed)

    def is_synchronising(self, comment: Element) -> bool:
        found = None if comment.get("trailing") else sentinel(comment.text or "")
        return found is not None and found.name in THREADING
