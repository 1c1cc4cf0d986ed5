"""Which declarations a C name refers to."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from xevolver.c.declared import Declarations, Names, named
from xevolver.c.hidden import HiddenCode
from xevolver.tree.expr import child_towards
from xevolver.tree.memory import Memory, Survey, until_change
from xevolver.tree.views import view
from xevolver.tree.vocabulary import BLOCK, CASES, VERBATIM, Element

_HOLDERS = (BLOCK, "SgForStatement", "SgFunctionDeclaration", VERBATIM, *CASES)


class Declared(NamedTuple):
    entity: Element
    """What has the name. For text that may declare it, that statement."""
    statement: Element
    """Where it stands in the tree, even if a macro declares it."""


class Binding(NamedTuple):
    home: Element | None
    """The block, loop or function. None at file scope."""
    declarations: list[Declared]
    """Several if #if branches or macros give a choice."""


class _Table(Survey):
    """What the statements of one block, or the parts of one header, declare."""

    def __init__(self, holder: Element, declared_by: Callable[[Element], Names]) -> None:
        self._holder, self._declared_by = holder, declared_by
        self.names: dict[str, list[Declared]] = {}
        for statement in [holder] if holder.tag == VERBATIM else holder:
            for name, entity in declared_by(statement):
                self.names.setdefault(name, []).append(Declared(entity, statement))

    def enter(self, old: Sequence[Element], new: Sequence[Element]) -> bool:
        for statement in (statement for statement in new if statement.getparent() is self._holder):
            for name, entity in self._declared_by(statement):
                if name in self.names:
                    return False
                self.names[name] = [Declared(entity, statement)]
        return True


class Scopes:
    def __init__(self, root: Element, hidden: HiddenCode, memory: Memory) -> None:
        self.root = root
        self.hidden = hidden
        self.memory = memory
        self._declarations = Declarations(hidden, self._is_type)
        self._tables: dict[Element, dict[str, list[Declared]]] = {}
        self._chain_heads: dict[Element, Element] = {}
        self._in_arms: dict[Element, dict[str, list[Element]]] = {}
        self._in_headers: dict[str, list[Declared]] = {}

    def forget(self, changed: Element) -> None:
        """For when the statements around this one have changed."""
        is_local = next(changed.iterancestors("SgFunctionDefinition"), None) is not None
        file, self._chain_heads, self._in_arms = self.root[0], {}, {}
        self._tables = {file: self._tables[file]} if is_local and file in self._tables else {}

    @until_change
    def binding(self, name: str, at: Element) -> Binding | None:
        return next(self.bindings(name, at), None)

    def bindings(self, name: str, at: Element) -> Iterator[Binding]:
        """Innermost first. A tag's name starts with `struct `, `union ` or `enum `."""
        for below, outer in self._around(at):
            found: list[Declared] = []
            if outer.tag == BLOCK and (known := self._table(outer).get(name)):
                inner = at if at is outer else child_towards(below, outer)
                # A declaration in a later #if branch is of the same variable.
                is_top = outer.getparent() is None and inner.tag == "SgFunctionDeclaration"
                found = (
                    known
                    if not is_top and (inner is outer or self._has_come(known[0].statement, inner))
                    else []
                )
            elif outer.tag in ("SgForStatement", "SgFunctionDeclaration") and len(outer):
                found = self._table(outer[0]).get(name, [])
                if not found and outer.tag != "SgForStatement" and name in self._unlisted(outer):
                    found = [Declared(outer[0], outer[0])]
            elif outer.tag == VERBATIM:
                found = self._table(outer).get(name, [])
            if found:
                yield Binding(outer, found)
            if outer.tag in CASES:  # What is declared straight after a case lasts to the end of the switch.
                for arm in reversed(self._arms_declaring(next(outer.iterancestors(), outer)).get(name, [])):
                    if (case := next(arm.iterancestors())) is not outer and self._has_come(case, outer):
                        yield Binding(arm, self._table(arm)[name])
        own = self._table(self.root[0]).get(name, [])
        included = self._included(name)
        if own or included:
            yield Binding(None, own + included)

    def _arms_declaring(self, cases: Element) -> dict[str, list[Element]]:
        if cases not in self._in_arms:
            found = self._in_arms[cases] = {}
            for arm in (arm for case in cases.iterchildren(*CASES) for arm in case.iterchildren(BLOCK)):
                for name in self._table(arm):
                    found.setdefault(name, []).append(arm)
        return self._in_arms[cases]

    @until_change
    def _has_come(self, declaration: Element, statement: Element) -> bool:
        """Whether it is that statement, or an earlier one of the same block."""
        block = next(statement.iterancestors())
        return block.index(declaration) <= block.index(statement)

    def _around(self, at: Element) -> Iterator[tuple[Element, Element]]:
        """It, and all around it that may declare something, each after a place on the way there."""
        yield at, at
        while (outer := self._holder_of(at)) is not None:
            yield at, outer
            at = self._chain_head(outer)

    @until_change
    def _holder_of(self, inner: Element) -> Element | None:
        parent = inner.getparent()
        return (
            parent if parent is None or parent.tag in _HOLDERS else next(inner.iterancestors(*_HOLDERS), None)
        )

    def _chain_head(self, block: Element) -> Element:
        """The outermost of the blocks around it that lead to it by IFs, and declare nothing."""
        passed = []
        while block not in self._chain_heads and (branch := block.getparent()) is not None:
            outer = branch.getparent() if branch.tag == "SgIfStmt" else None
            if outer is None or outer.tag != BLOCK or self._table(outer):
                break
            passed.append(block)
            block = outer
        head = self._chain_heads.get(block, block)
        self._chain_heads.update(dict.fromkeys(passed, head))
        return head

    def _included(self, name: str) -> list[Declared]:
        if name not in self._in_headers:
            declarations = self.hidden.headers.declarations(name)
            found = [Declared(entity, at) for at in declarations for own, entity in named(at) if own == name]
            self._in_headers[name] = found
        return self._in_headers[name]

    def _table(self, holder: Element) -> dict[str, list[Declared]]:
        if holder not in self._tables:
            declared_by = (
                self._declarations.of_header if holder.tag == VERBATIM else self._declarations.of_statement
            )
            self._tables[holder] = self.memory.survey(
                holder, _Table, lambda: _Table(holder, declared_by)
            ).names
        return self._tables[holder]

    def declares(self, statement: Element) -> bool:
        """Whether later statements may use something that it, or a macro in it, declares."""
        is_plain = statement.tag != VERBATIM or self.hidden.of_statement(statement) is None
        return (is_plain and view(statement).declares) or any(self._declarations.of_statement(statement))

    def _is_type(self, name: str, at: Element) -> bool:
        """Asked while a block's table is made, so it cannot use `binding`."""
        return name in self.hidden.headers.typedef_names or (
            name in self._typedef_names
            and bool(at.xpath("ancestor::*/SgTypedefDeclaration[@name = $name]", name=name))
        )

    @cached_property
    def _typedef_names(self) -> set[str]:
        return {typedef.get("name", "") for typedef in self.root.iter("SgTypedefDeclaration")}

    @until_change
    def _unlisted(self, function: Element) -> set[str]:
        return self._declarations.unlisted_parameters(function)
