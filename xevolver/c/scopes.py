"""Which declarations a C name refers to."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xevolver.c.hidden import HiddenCode
from xevolver.c.write.printer import spell
from xevolver.tree.expansion import Expansions
from xevolver.tree.expr import child_towards
from xevolver.tree.views import view
from xevolver.tree.vocabulary import BLOCK, CASES, UNPARSED, VERBATIM, Element

_MAY_DECLARE = re.compile(r"(?:\w\s[\s*]*|\w\*+\s*|,[\s*]*)([A-Za-z_]\w*)\s*(?=[=;,\[]|$)")
_FUNCTION_NAME = re.compile(r"(\w+)\s*\(")
_TYPES = ("SgClassDeclaration", "SgEnumDeclaration")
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


class Scopes:
    def __init__(self, root: Element, hidden: HiddenCode) -> None:
        self.root = root
        self.hidden = hidden
        self._tables: dict[Element, dict[str, list[Declared]]] = {}
        self._chain_heads: dict[Element, Element] = {}

    def forget(self, changed: Element) -> None:
        """For when the statements around this one have changed."""
        is_local = next(changed.iterancestors("SgFunctionDefinition"), None) is not None
        file, self._chain_heads = self.root[0], {}
        self._tables = {file: self._tables[file]} if is_local and file in self._tables else {}

    def bindings(self, name: str, at: Element) -> Iterator[Binding]:
        """Innermost first. A tag's name starts with `struct `, `union ` or `enum `."""
        for below, outer in self._around(at):
            found: list[Declared] = []
            if outer.tag == BLOCK and (known := self._table(outer).get(name)):
                inner = at if at is outer else child_towards(below, outer)
                last = len(outer) if inner is outer else outer.index(inner)
                # A declaration in a later #if branch is of the same variable.
                is_top = outer.getparent() is None and inner.tag == "SgFunctionDeclaration"
                found = known if outer.index(known[0].statement) <= last and not is_top else []
            elif outer.tag in ("SgForStatement", "SgFunctionDeclaration") and len(outer):
                found = self._table(outer[0]).get(name, [])
            elif outer.tag == VERBATIM:
                found = self._table(outer).get(name, [])
            if found:
                yield Binding(outer, found)
            if outer.tag in CASES:  # What is declared straight after a case lasts to the end of the switch.
                arms = (arm.find(BLOCK) for arm in outer.itersiblings(*CASES, preceding=True))
                for arm in (arm for arm in arms if arm is not None and name in self._table(arm)):
                    yield Binding(arm, self._table(arm)[name])
        own = self._table(self.root[0]).get(name, [])
        included = [Declared(entity, at) for entity, at in self._included(name)]
        if own or included:
            yield Binding(None, own + included)

    def _around(self, at: Element) -> Iterator[tuple[Element, Element]]:
        """It, and all around it that may declare something, each after a place on the way there."""
        yield at, at
        while (outer := next(at.iterancestors(*_HOLDERS), None)) is not None:
            yield at, outer
            at = self._chain_head(outer)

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

    def _included(self, name: str) -> Iterator[tuple[Element, Element]]:
        for declaration in self.hidden.headers.declarations(name):
            yield from ((entity, declaration) for own, entity in _named(declaration) if own == name)

    def _table(self, holder: Element) -> dict[str, list[Declared]]:
        if holder not in self._tables:
            table = self._tables[holder] = {}
            is_text = holder.tag == VERBATIM
            for statement in [holder] if is_text else holder:
                for name, entity in self._in_header(holder) if is_text else self.declared_by(statement):
                    table.setdefault(name, []).append(Declared(entity, statement))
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
        else:
            yield from _named(statement)

    def _hides_names(self, statement: Element) -> bool:
        if statement.tag == "SgExprStatement":
            first = statement[0][0] if statement[0].tag == "SgFunctionCallExp" else statement[0]
            return first.get("name") in self.hidden.macros.definitions
        if statement.tag in ("SgVariableDeclaration", "SgInitializedName"):
            names = statement.xpath("self::SgInitializedName/@name | SgInitializedName/@name")
            return statement.find(".//XevMacroType") is not None or names[0] in self.hidden.macros.definitions
        return statement.tag == VERBATIM and statement.find(BLOCK) is None

    def _in_text(self, statement: Element) -> Iterator[tuple[str, Element]]:
        code = spell(statement) + ";" * (statement.tag == "SgInitializedName")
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


def _named(statement: Element) -> Iterator[tuple[str, Element]]:
    tag = statement.tag
    if tag in ("SgInitializedName", "SgFunctionDeclaration", "SgTypedefDeclaration"):
        yield statement.get("name", ""), statement
    elif tag == "SgVariableDeclaration":
        yield from (
            (entity.get("name", ""), entity) for entity in statement.iterchildren("SgInitializedName")
        )
    for type in (
        statement.iter(*_TYPES) if tag in (*_TYPES, "SgVariableDeclaration", "SgTypedefDeclaration") else ()
    ):
        if len(type):
            yield tag_name(type), type
        if type.tag == "SgEnumDeclaration":
            yield from ((entity.get("name", ""), entity) for entity in type.iterchildren("SgInitializedName"))


def tag_name(type: Element) -> str:
    keyword = "enum" if "Enum" in str(type.tag) else "union" if type.get("type") == "2" else "struct"
    return f"{keyword} {type.get('name')}"
