"""Which declarations a C name refers to."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from xevolver.c.blocks import is_unbraced
from xevolver.c.hidden import HiddenCode
from xevolver.c.read.digest import TAGGED
from xevolver.c.types import tag_name
from xevolver.c.write.printer import spell
from xevolver.tree.expansion import Expansions
from xevolver.tree.expr import child_towards
from xevolver.tree.memory import Memory, Survey, until_change
from xevolver.tree.views import view
from xevolver.tree.vocabulary import BLOCK, CALL, CASES, UNPARSED, VERBATIM, Element

_MAY_DECLARE = re.compile(r"(?:\w\s[\s*]*|^\w+\(.*?\)[\s*]*|\w\*+\s*|,[\s*]*)([A-Za-z_]\w*)\s*(?=[=;,\[]|$)")
_FUNCTION_NAME = re.compile(r"(\w+)\s*\(")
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

    def __init__(
        self, holder: Element, declared_by: Callable[[Element], Iterator[tuple[str, Element]]]
    ) -> None:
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

    def _in_header(self, text: Element) -> Iterator[tuple[str, Element]]:
        """What a macro such as `FOR(i, n)` declares for its body."""
        expansions = self.hidden.of_statement(text)
        for line in expansions.lines if isinstance(expansions, Expansions) else ():
            for declaration in line.iterfind("SgForInitStatement/*"):
                yield from _named(declaration)

    def _included(self, name: str) -> list[Declared]:
        if name not in self._in_headers:
            declarations = self.hidden.headers.declarations(name)
            found = [Declared(entity, at) for at in declarations for own, entity in _named(at) if own == name]
            self._in_headers[name] = found
        return self._in_headers[name]

    def _table(self, holder: Element) -> dict[str, list[Declared]]:
        if holder not in self._tables:
            declared_by = self._in_header if holder.tag == VERBATIM else self.declared_by
            self._tables[holder] = self.memory.survey(
                holder, _Table, lambda: _Table(holder, declared_by)
            ).names
        return self._tables[holder]

    def declares(self, statement: Element) -> bool:
        """Whether later statements may use something that it, or a macro in it, declares."""
        is_plain = statement.tag != VERBATIM or self.hidden.of_statement(statement) is None
        return (is_plain and view(statement).declares) or any(self.declared_by(statement))

    def declared_by(self, statement: Element) -> Iterator[tuple[str, Element]]:
        """With what its macros declare."""
        if statement.tag == UNPARSED:
            header = statement.get("text", "").partition("{")[0]
            yield from ((name, statement) for name in set(_FUNCTION_NAME.findall(header)))
        elif self._hides_names(statement):
            yield from self._in_text(statement)
        elif statement.tag == "SgExprStatement" and statement.getparent() is not self.root[0]:
            yield from self._in_brackets(statement)
        else:
            yield from _named(statement)

    def _in_brackets(self, statement: Element) -> Iterator[tuple[str, Element]]:
        """`row (p) = q;` is read as a call, since a macro may have a type's name."""
        head = _first_leaf(statement)
        call, name = next(head.iterancestors()), head.get("name", "")
        if call.tag == CALL and name not in self.hidden.headers.macros.definitions:
            known = self._table(self.root[0]).get(name, ())
            if name in self.hidden.headers.typedef_names or any(
                own.entity.tag == "SgTypedefDeclaration" for own in known
            ):
                yield _first_leaf(call[1]).get("name", ""), statement

    def _hides_names(self, statement: Element) -> bool:
        if statement.tag == "SgExprStatement":
            return (
                _first_leaf(statement).get("name") in self.hidden.macros.definitions
            )  # As `DECLARE(x) = 0;`.
        if statement.tag in ("SgVariableDeclaration", "SgInitializedName"):
            names = statement.xpath("self::SgInitializedName/@name | SgInitializedName/@name")
            return statement.find(".//XevMacroType") is not None or names[0] in self.hidden.macros.definitions
        return statement.tag == VERBATIM and (
            statement.find(BLOCK) is None or bool(_declarator_after(statement))
        )

    def _in_text(self, statement: Element) -> Iterator[tuple[str, Element]]:
        code = spell(statement) + ";" * (statement.tag == "SgInitializedName") + _declarator_after(statement)
        texts = self.hidden.texts(code)
        for text in texts or [code]:
            parsed = self.hidden.statements(text) if texts else None
            if parsed is None:
                is_declaration = statement.tag in ("SgVariableDeclaration", "SgInitializedName")
                names = (
                    re.findall(r"[(,]\s*(\w+)", text)[:1] if is_declaration else _MAY_DECLARE.findall(text)
                )
                yield from ((name, statement) for name in names)
            for inner in parsed or ():
                yield from _named(inner)


def _first_leaf(code: Element) -> Element:
    return next(part for part in code.iter() if not len(part))


def _declarator_after(statement: Element) -> str:
    """`VECTOR(int) v = w;` is read as `FOR(i, n) v = w;` is: as a header and its body."""
    body = statement.find(BLOCK) if statement.tag == VERBATIM else None
    is_simple = body is not None and is_unbraced(body) and body[0].tag in ("SgExprStatement", VERBATIM)
    return f" {spell(body[0])}" if body is not None and is_simple else ""


def _named(statement: Element) -> Iterator[tuple[str, Element]]:
    tag = statement.tag
    if tag in ("SgInitializedName", "SgFunctionDeclaration", "SgTypedefDeclaration"):
        yield statement.get("name", ""), statement
    elif tag == "SgVariableDeclaration":
        yield from (
            (entity.get("name", ""), entity) for entity in statement.iterchildren("SgInitializedName")
        )
    for type in (
        statement.iter(*TAGGED) if tag in (*TAGGED, "SgVariableDeclaration", "SgTypedefDeclaration") else ()
    ):
        if len(type):
            yield tag_name(type), type
        if type.tag == "SgEnumDeclaration":
            yield from ((entity.get("name", ""), entity) for entity in type.iterchildren("SgInitializedName"))
