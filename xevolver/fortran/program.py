"""A Fortran file as analysis and rules see it."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import count
from pathlib import Path

from xevolver.fortran import labels, openmp, types, variables
from xevolver.fortran.calls import callee_of, is_overloaded, is_shared
from xevolver.fortran.form import Form
from xevolver.fortran.hidden import HiddenCode
from xevolver.fortran.library import Library
from xevolver.fortran.loops import Arithmetic
from xevolver.fortran.scopes import Scope, Scopes
from xevolver.fortran.sentinels import sentinel
from xevolver.fortran.snippets import parse_snippet
from xevolver.fortran.write.neighbours import is_upper_case
from xevolver.fortran.write.printer import write_source
from xevolver.fortran.write.statements import Speller
from xevolver.tree.diagnostics import XevError
from xevolver.tree.expr import Expr, node
from xevolver.tree.macros import included_names
from xevolver.tree.program import (
    Callee,
    Expansions,
    Fresh,
    FreshNames,
    Grouping,
    LoopDirectives,
    LooseCode,
    Needs,
    Program,
)
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import Loop
from xevolver.tree.vocabulary import BODIES, PROGRAM_UNITS, Element

_LONGEST_STEM = 26
"""Leaves room for a number within the 31 characters of Fortran 90."""
_NOT_CODE = re.compile(rb"\s*(?:[!#]|$)|[cC*](?![a-zA-Z])")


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
    def __init__(self, root: Element, folder: Path, library: Library, scopes: Scopes | None = None) -> None:
        self.root = root
        self.library = library
        self.scopes = scopes or Scopes(root, folder, library)
        self.fixed = Form.of_tree(root).fixed
        self.hidden = HiddenCode(root, folder, library)
        self._label_sources: dict[Element, Callable[[str], str]] = {}
        self._macro_constants: dict[str, Symbol] = {}
        self._others: dict[Scopes, FortranProgram] = {self.scopes: self}

    def key(self, name: str) -> str:
        return name.lower()

    def symbol(self, name: str, at: Element) -> Symbol:
        if self.hidden.macros.is_constant(name):
            return self._macro_constants.setdefault(name, Symbol(name, {"parameter", "macro"}))
        return self.scopes.at(at).symbol(name)

    def member(self, owner: Symbol, name: str) -> Symbol | None:
        return types.component(owner, name, owner.owner) if isinstance(owner.owner, Scope) else None

    def is_integer(self, expression: Element, at: Element) -> bool | None:
        scope = self.scopes.at(at)
        if expression.tag == "SgVarRefExp":
            name = expression.get("name", "")
            if self.hidden.macros.is_constant(name):
                return all(
                    macro.body.strip("()- ").isdecimal() for macro in self.hidden.macros.definitions[name]
                )
            if scope.type_of(scope.symbol(name)) is None:
                return None
        return types.integer_kind(expression, scope) is not None

    def numeric_class(self, symbol: Symbol) -> str:
        type = symbol.owner.type_of(symbol) if isinstance(symbol.owner, Scope) else None
        classes = {
            "SgTypeInt": "integer",
            "SgTypeFloat": "real",
            "SgTypeDouble": "real",
            "SgTypeComplex": "real",
        }
        return "" if type is None else classes.get(str(type.tag), "")

    def constant(self, expression: Element, at: Element) -> int | None:
        return types.constant_value(expression, self.scopes.at(at))

    def declaring_element(self, symbol: Symbol) -> Element | None:
        return symbol.owner.element if isinstance(symbol.owner, Scope) else None

    def is_shared(self, symbol: Symbol) -> bool:
        return is_shared(symbol)

    def linkage(self, symbol: Symbol) -> str:
        unit = self.declaring_element(symbol)
        is_global = unit is not None and unit.tag == "SgModuleStatement"
        return f"{unit.get('name', '').lower()}::{symbol.name}" if unit is not None and is_global else ""

    def keeps_value(self, symbol: Symbol) -> bool:
        owner = symbol.owner
        is_kept = "save" in symbol.flags or (isinstance(owner, Scope) and owner.declared.saves_all)
        return is_kept and not symbol.flags & {"dummy", "parameter", "result"}

    def may_be_macro(self, symbol: Symbol) -> bool:
        return "maybe" in symbol.flags and symbol.origin.startswith("'") and self.is_preprocessed

    def callee(self, call: Element, at: Element) -> Callee | None:
        return callee_of(call, self.scopes.at(at), self._program_of)

    def _program_of(self, scopes: Scopes) -> Program:
        if scopes not in self._others:
            self._others[scopes] = FortranProgram(scopes.root, scopes.folder, self.library, scopes)
            self._others[scopes]._others = self._others
        return self._others[scopes]

    def is_overloaded(self, operation: Element, at: Element) -> bool:
        return is_overloaded(operation, self.scopes.at(at))

    def expansions(self, statement: Element) -> Expansions | LooseCode | None:
        return self.hidden.expansions(statement)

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
        return [
            (target, labels.label_of(target) != label)
            for label, target in labels.definitions([self._unit(statement)])
            if (label in wanted or is_assigned)
            and target.tag != "SgFormatStatement"
            and self._unit(target) in (self._unit(statement), *[self.root] * (target.tag in PROGRAM_UNITS))
        ]

    def enclosing_target(self, jump: Element) -> Element | None:
        name = jump.get("slabel", "").lower()
        for outer in jump.iterancestors():
            if outer.get("slabel", "").lower() == name if name else outer.tag in labels.LOOPS:
                return outer
        return None

    def loop_directives(self, loop: Element) -> LoopDirectives:
        return openmp.loop_directives(loop, self.fixed)

    def is_synchronising(self, comment: Element) -> bool:
        found = None if comment.get("trailing") else sentinel(comment.text or "")
        return found is not None and found.name in openmp.PARALLEL

    def spell(self, element: Element) -> str:
        speller = Speller(upper=False)
        is_statement = element.get("line") or str(element.tag).endswith(("Stmt", "Statement"))
        return speller.statement(element) if is_statement else speller.expression(element)

    def snippet(self, source: str, holes: Mapping[str, Element | list[Element]], at: Element) -> Element:
        return parse_snippet(source, holes, self.scopes.at(at))

    def expression(self, source: str, holes: Mapping[str, Element], at: Element) -> Element:
        try:
            return self.snippet(f"xev_result = {source}", holes, at)[0][0][1]
        except XevError:
            raise XevError(f"{source.strip()!r} is not a Fortran expression") from None

    def string(self, text: str) -> Element:
        return node("SgStringVal", value=text, single="1")

    @cached_property
    def is_preprocessed(self) -> bool:
        return any(included_names(text) for text in self.hidden.texts)

    @cached_property
    def _words(self) -> set[str]:
        texts = [text for n in self.root.iter() for text in (n.text, n.get("text"), n.get("name")) if text]
        return set(re.findall(r"\w+", " ".join([*texts, *self.hidden.texts, *self.library.defines]).lower()))

    def fresh_name(self, stem: str, at: Element) -> str:
        stem = re.sub(r"\W", "_", stem, flags=re.A).lstrip("_0123456789")[:_LONGEST_STEM] or "temporary"
        scope = self.scopes.at(at)
        for number in count(1):
            name = (stem + str(number) * (number > 1)).lower()
            known = scope.lookup(name)
            if name not in self._words and (known is None or "maybe" in known.flags):
                self._words.add(name)
                return name.upper() if re.match(r"[A-Z][^a-z_]*(_|$)", stem) and is_upper_case(at) else name
        raise AssertionError("count() does not end")

    def declare(self, names: Sequence[Fresh], at: Element) -> bool:
        return variables.declare(names, self.scopes, at)

    def local_block(self, names: Sequence[Fresh], block: Element, at: Element) -> Element:
        return variables.local_block(names, block, self.scopes.at(at), at)

    def _fresh_label(self, near: str, at: Element) -> str:
        unit = self._unit(at)
        if unit not in self._label_sources:
            self._label_sources[unit] = labels.label_source(unit, self.hidden.texts[1:])
        return self._label_sources[unit](near)

    def landing(self, at: Element) -> tuple[Element, Element]:
        label = self._fresh_label(at.get("elabel", ""), at)
        return node("SgGotoStatement", nlabel=label), node("SgLabelStatement", nlabel=label)

    def relabel(self, block: Element, at: Element) -> None:
        labels.prune_copy(block)
        defined = dict.fromkeys(label for label, _ in labels.definitions([block]))
        names = {name: self.fresh_name(name, at) for name in sorted(labels.construct_names([block]))}
        labels.rename([block], {label: self._fresh_label(label, at) for label in defined}, names)

    def disown(self, loop: Element) -> None:
        for name in ("label", "elabel", "slabel"):
            loop.attrib.pop(name, None)
        loop.set("end", "1")

    def move_label(self, old: Element, new: list[Element]) -> None:
        labels.move_label(old, new)

    def in_kind(self, value: Expr, variable: Expr, at: Element) -> Expr:
        return Arithmetic(self.scopes.at(at), at).in_kind(value, variable)

    def group(self, loop: Loop, size: int, needs: Needs, fresh: FreshNames) -> Grouping | None:
        return Arithmetic(self.scopes.at(loop.element), loop.element).group(loop, size, needs, fresh)

    def write(self) -> bytes:
        return write_source(self.root)
