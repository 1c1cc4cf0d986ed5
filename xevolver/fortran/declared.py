"""Collect what the statements of one scoping unit declare."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from string import ascii_lowercase
from typing import Protocol

from xevolver.fortran.lexical import names_in
from xevolver.fortran.operators import SYNONYMS
from xevolver.fortran.sentinels import conditional_code
from xevolver.tree.cpp import comment_type
from xevolver.tree.regex import regex
from xevolver.tree.symbols import Symbol
from xevolver.tree.vocabulary import (
    AFTER,
    ATTRIBUTE_KEYWORDS,
    COMMENT,
    CPP_OPENERS,
    INTENT_NAMES,
    ORDINAL_MODIFIERS,
    PRAGMA,
    SPECIFICATIONS,
    UNPARSED,
    VERBATIM,
    CommentType,
    Element,
    TypeModifier,
)

_INCLUDE = regex(r"""#\s*include\w*\s*["<]([^">]*)""")
_TYPE_WORD = regex(r"\s*(integer|real|double|complex|logical|character)\b", re.I)
_BLANK = CommentType.BLANK
_NESTING: dict[int, int] = {**dict.fromkeys(CPP_OPENERS, 1), CommentType.ENDIF: -1}
_CLASSES = {
    "SgTypeInt": "integer",
    "SgTypeFloat": "real",
    "SgTypeDouble": "real",
    "SgTypeBool": "logical",
    "SgTypeComplex": "complex",
}
_BIT_NAMES = [(int(bit), name.lower()) for name, bit in TypeModifier.__members__.items() if name != "DEFAULT"]
_MODIFIERS = ("type_modifier", "attributes", *{name for name, _ in ORDINAL_MODIFIERS.values()})
_NOT_EXECUTABLE = SPECIFICATIONS | {COMMENT, PRAGMA, "SgEntryStatement", "SgFortranIncludeLine", VERBATIM}


@dataclass
class Use:
    module: str
    only: bool
    intrinsic: bool
    renames: dict[str, str]
    """From the local name to the module's."""
    is_conditional: bool = False


def type_class(type: Element) -> str:
    """The keyword that, with a kind, can spell this type."""
    return _CLASSES.get(str(type.tag), "")


def generic_name(spelling: str) -> str:
    """`operator(.eq.)` and `operator(==)` are one."""
    return re.sub(r"\.\w+\.", lambda dotted: SYNONYMS.get(dotted[0], dotted[0]), spelling.lower())


def statement_list(unit: Element) -> Element:
    """The element that holds a unit's or construct's statements."""
    for child in unit.iterchildren("SgFunctionDefinition", "SgClassDefinition", "SgBasicBlock", "SgGlobal"):
        return child[0] if child.tag == "SgFunctionDefinition" and len(child) else child
    return unit


def included_name(cpp_line: str) -> str:
    found = _INCLUDE.search(cpp_line)
    return found[1] if found else cpp_line.strip()


def base_name(designator: Element) -> str:
    """`a` in `a(i)%b`, or the text of a name that ROSE keeps as a string."""
    named = next(designator.iter("SgVarRefExp", "SgFunctionRefExp", "SgStringVal"), designator)
    return (named.get("name") or named.get("value") or "").lower()


def attribute_words(declaration: Element) -> frozenset[str]:
    return _words_for(*map(declaration.get, _MODIFIERS))


@cache
def _words_for(bits: str | None, others: str | None, *ordinals: str | None) -> frozenset[str]:
    given = set(zip(_MODIFIERS[2:], ordinals, strict=True))
    words = {word for word, modifier in ORDINAL_MODIFIERS.items() if modifier in given}
    words.update(name for bit, name in _BIT_NAMES if int(bits or 0) & bit)
    return frozenset(words.union(others.split(",")) if others else words)


def unwrap_type(entity: Element) -> tuple[Element | None, Element | None, bool]:
    """A declared entity's scalar type, its dimensions, and whether it is a pointer."""
    type, shape, is_pointer = None, None, False
    for child in entity[:]:
        if (tag := str(child.tag)).startswith("SgType") or tag.endswith("Type"):
            type = child
            break
    while type is not None and type.tag in ("SgPointerType", "SgArrayType"):
        if type.tag == "SgArrayType":
            shape = type[1]
        else:
            is_pointer = True
        type = type[0]
    return type, shape, is_pointer


class Surroundings(Protocol):
    expanded: Callable[[Element], list[list[Element]] | None]
    """The statements that a statement is in each build. None if no macro bears on what it declares."""
    hidden_names: Callable[[str], set[str]]
    """Those that macros may bring into some text."""

    def included(self, name: str) -> Element | None: ...


class Declarations:
    def __init__(self, unit: Element, owner: object, around: Surroundings) -> None:
        self.owner = owner
        self._around = around
        self.has_macro_lines = False
        """Whether it has declarations that the tree keeps as text."""
        self._seen_includes: set[str] = set()
        self.symbols: dict[str, Symbol] = {}
        self.uses: list[Use] = []
        self.listed: set[str] = set()
        """The names in its namelists."""
        self.implicit: dict[str, Element | None] = {}
        self.implicit_none = False
        self.saves_all = False
        self.access: dict[str, bool] = {}
        self.public_by_default = True
        self.missing = ""
        """An included file, or a line, that could declare anything."""
        self.leading_assignments: list[Element] = []
        """Those that may be statement functions."""
        self._components: dict[Symbol, dict[str, Symbol]] = {}
        self._is_conditional = False
        if unit.tag == "SgSourceFile":
            return
        self._header(unit)
        if unit.tag not in ("SgAssociateStatement", "XevSelectType", "XevSelectRank"):
            self._statements(statement_list(unit))
        for assignment in self.leading_assignments:
            symbol = self.symbols.get(base_name(assignment))
            if symbol and symbol.shape is None and not symbol.flags & {"unknown", "dummy"}:
                symbol.flags.add("statement function")
                symbol.value = assignment[0]

    def add(self, declaration: Element) -> None:
        """One of a rule's new variables. If they were added before, this takes the other's place."""
        for entity in declaration.iterchildren("SgInitializedName"):
            self._symbol(entity.get("name")).definition = None
        self._is_conditional = False
        self._variables(declaration)

    def components(self, type: Symbol) -> dict[str, Symbol]:
        if type not in self._components:
            assert type.definition is not None
            self._components[type] = Declarations(type.definition, self.owner, self._around).symbols
        return self._components[type]

    def _symbol(self, name: str | None, *flags: str) -> Symbol:
        name = (name or "").lower()
        symbol = self.symbols.get(name)
        if symbol is None:
            symbol = self.symbols[name] = Symbol(name, owner=self.owner)
        symbol.flags.update(flags)
        return symbol

    def _header(self, unit: Element) -> None:
        if unit.tag == "SgAssociateStatement":
            for name in unit.iterfind("SgVariableDeclaration/SgInitializedName"):
                self._symbol(name.get("name"), "associate").value = name[0][0]
        elif unit.tag in ("XevSelectType", "XevSelectRank"):
            self._symbol(unit.get("name") or base_name(unit[0]), "associate").value = unit[0][0]
        elif unit.tag in ("SgProcedureHeaderStatement", "SgEntryStatement"):
            for dummy in unit.iterfind("SgFunctionParameterList/SgInitializedName"):
                for spelling in (dummy.get("name"), *self._around.hidden_names(dummy.get("name", ""))):
                    self._symbol(spelling, "dummy")
            if unit.get("kind") == "1" or unit.tag == "SgEntryStatement":
                result = self._symbol(unit.get("result") or unit.get("name"), "result")
                if unit.get("typed", "1") == "1" and unit.tag != "SgEntryStatement":
                    result.type = unwrap_type(unit)[0]
            if unit.get("verbatim") or unit.get("kind") == "4":
                self.missing = f"the interface of {unit.get('name')}"

    def _statements(self, block: Element) -> None:
        in_specification = True
        is_included_conditionally, open_branches = self._is_conditional, 0
        for statement in block:
            tag = statement.tag
            after = 0
            if in_specification:
                for line in [statement] if tag == COMMENT else statement.iterchildren(COMMENT):
                    type = comment_type(line)
                    if type <= _BLANK and "$" not in (line.text or ""):
                        continue
                    change = _NESTING.get(type, 0)
                    after += change * (line.get("pos") == AFTER)
                    open_branches += change * (line.get("pos") != AFTER)
                    self._is_conditional = is_included_conditionally or open_branches > 0
                    self._comment(line)
                self._is_conditional = is_included_conditionally or open_branches > 0
                open_branches += after
            if tag in _NOT_EXECUTABLE:
                if in_specification or tag != VERBATIM:
                    self._in_every_build(statement)
            elif tag in ("SgProcedureHeaderStatement", UNPARSED):
                symbol = self._symbol(statement.get("name"), "procedure")
                symbol.flags.update(["conflicting"] if symbol.definition is not None else [])
                symbol.definition = statement
            elif in_specification and self._may_define_function(statement):
                self.leading_assignments.append(statement)
            else:
                in_specification = False

    def _comment(self, line: Element) -> None:
        text = line.text or ""
        if comment_type(line) == CommentType.INCLUDE:
            self._include(included_name(text))
        elif "$" in text and (code := conditional_code(text)):
            if use := re.match(r"\s*use\b[\s,]*(?:\w*\s*::\s*)?(\w+)", code, re.I):
                self.uses.append(Use(use[1].lower(), False, False, {}, is_conditional=True))
            elif "::" in code or _TYPE_WORD.match(code):
                for name in names_in(code.rpartition("::")[2]):
                    self._symbol(name, "conflicting")

    def _may_define_function(self, statement: Element) -> bool:
        if statement.tag != "SgExprStatement" or statement[0].tag != "SgAssignOp":
            return False
        target = statement[0][0]
        if target.tag not in ("SgPntrArrRefExp", "SgFunctionCallExp") or len(target[0]):
            return False
        symbol = self.symbols.get(base_name(target))
        is_array = symbol is not None and symbol.shape is not None
        return not is_array and all(argument.tag == "SgVarRefExp" for argument in target[1])

    def _include(self, name: str) -> None:
        if name not in self._seen_includes:
            self._seen_includes.add(name)
            root = self._around.included(name)
            if root is None:
                self.missing = self.missing or f"'{name}'"
            else:
                self._statements(root[0])

    def _in_every_build(self, statement: Element) -> None:
        builds = self._around.expanded(statement)
        lines = [line for build in builds or () for line in build]
        if not builds or any(line.tag not in SPECIFICATIONS for line in lines):
            self._specification(statement)
            return
        names = {
            tuple(n for line in build for n in line.xpath("SgInitializedName/@name")) for build in builds
        }
        is_partial = len(names) > 1 or (len(builds) > 1 and not all(names))
        before, self._is_conditional = self._is_conditional, self._is_conditional or is_partial
        for line in lines:
            self._specification(line)
        self._is_conditional = before
        self.has_macro_lines |= statement.tag == VERBATIM

    def _specification(self, statement: Element) -> None:
        match statement.tag:
            case "SgVariableDeclaration":
                self._variables(statement)
            case "SgAttributeSpecificationStatement":
                self._attribute_statement(statement)
            case "SgUseStatement":
                pairs = statement.iterchildren("SgRenamePair")
                renames = {pair.get("lname", "").lower(): pair.get("uname", "").lower() for pair in pairs}
                name, only = statement.get("name", "").lower(), statement.get("only") == "1"
                self.uses.append(
                    Use(name, only, statement.get("nature") == "intrinsic", renames, self._is_conditional)
                )
            case "SgImplicitStatement":
                self._implicit(statement)
            case "SgCommonBlock":
                for block in statement.iterchildren("SgCommonBlockObject"):
                    for member in block[0]:
                        self._shaped(member).common = block.get("name", "").lower()
            case "SgEquivalenceStatement":
                for member in statement.iterfind("SgExprListExp/SgExprListExp/*"):
                    self._symbol(base_name(member), "equivalenced")
            case "SgNamelistStatement":
                for group in statement.iterchildren("SgNameGroup"):
                    self._symbol(group.get("group"), "namelist")
                    self.listed.update(group.get("names", "").lower().split(","))
            case "SgDerivedTypeStatement":
                self._declare(
                    statement.get("name"), {"type"} | attribute_words(statement)
                ).definition = statement
            case "SgEnumDeclaration":
                self._statements(statement_list(statement))
            case "SgInterfaceStatement":
                if statement.get("name"):
                    self._symbol(
                        generic_name(statement.get("name", "")), "procedure", "generic"
                    ).specifics += [statement]
                for header in statement.iterfind("SgInterfaceBody/SgProcedureHeaderStatement"):
                    self._symbol(header.get("name"), "procedure").definition = header
            case "XevProcedureDeclaration":
                for binding in statement.iterchildren("XevBinding"):
                    self._declare(binding.get("name"), {"procedure"} | attribute_words(statement))
            case "SgStatementFunctionStatement":
                self._symbol(base_name(statement), "statement function").value = statement[0]
            case "SgEntryStatement":
                self._header(statement)
                for symbol in self.symbols.values():  # All results are one variable.
                    symbol.flags.update(["equivalenced"] * ("result" in symbol.flags))
            case "SgFortranIncludeLine":
                self._include(statement.get("filename", ""))
            case "XevVerbatim":
                self._verbatim(statement)

    def _declare(self, name: str | None, flags: Collection[str]) -> Symbol:
        symbol = self._symbol(name, *flags)
        if "private" in flags or "public" in flags:
            self.access[symbol.name] = "public" in flags
        return symbol

    def _variables(self, declaration: Element) -> None:
        flags = attribute_words(declaration)
        for entity in declaration[:]:
            if entity.tag != "SgInitializedName":
                continue
            symbol = self._declare(entity.get("name"), flags)
            type, shape, is_pointer = unwrap_type(entity)
            if type is not None and type.tag != "SgTypeDefault":
                if symbol.definition is not None and symbol.definition.tag == declaration.tag:
                    # Declared once in each #if branch.
                    is_alike = symbol.type is not None and type_class(symbol.type) == type_class(type) != ""
                    symbol.flags.add(
                        "varies" if is_alike and (symbol.shape is None) == (shape is None) else "conflicting"
                    )
                if self._is_conditional:
                    symbol.flags.add("conditional")
                symbol.type, symbol.definition = type, declaration
            if shape is not None:
                symbol.shape = shape
            if is_pointer:
                symbol.flags.add("pointer")
            if entity.get("prev"):
                self._symbol(entity.get("prev"), "cray")
            if len(entity) > 1 and str(entity[0].tag).endswith("Initializer"):
                if "parameter" in flags:
                    symbol.value = entity[0][0]
                else:
                    symbol.flags.add("save")

    def _shaped(self, item: Element) -> Symbol:
        symbol = self._symbol(base_name(item))
        shape = next(item.iter("SgPntrArrRefExp"), None)
        if shape is not None:
            symbol.shape = shape[1]
        return symbol

    def _attribute_statement(self, statement: Element) -> None:
        keyword = ATTRIBUTE_KEYWORDS.get(statement.get("kind", ""), "")
        items = [child for child in statement if child.tag != COMMENT]
        if keyword in ("private", "public"):
            self.access.update((base_name(item), keyword == "public") for item in items)
            self.public_by_default = self.public_by_default if items else keyword == "public"
        elif keyword == "parameter":
            for item in items:
                symbol = self._symbol(base_name(item), "parameter")
                symbol.flags.update(["varies"] if symbol.value is not None else [])
                symbol.value = item[1]
        elif keyword == "data":
            for item in statement.iterfind("*/SgDataStatementObject/SgExprListExp/*"):
                while item.tag == "SgImpliedDo":
                    item = item[3][0]
                self._symbol(base_name(item), "save")
        else:
            self.saves_all |= keyword == "save" and not items
            for item in items:
                self._shaped(item).flags.add(INTENT_NAMES.get(statement.get("intent", ""), keyword))

    def _implicit(self, statement: Element) -> None:
        ranges = statement.findall("SgInitializedName")
        self.implicit_none |= not ranges and statement.get("none") != "external"
        for entry in ranges:
            letters = entry.get("name", "a").lower()
            for letter in ascii_lowercase:
                if letters[0] <= letter <= letters[-1]:
                    self.implicit[letter] = (
                        None if letter in self.implicit or self._is_conditional else entry[0]
                    )

    def _verbatim(self, statement: Element) -> None:
        code = statement.get("code") or statement.get("text", "")
        if header := re.match(r"\s*subroutine\s*\w+(.*)", code, re.I | re.S):  # Of another #if branch.
            for name in names_in(header[1]):
                self._symbol(name, "dummy")
        elif not re.match(r"\s*(call|do|if|end|else)", code, re.I) or "::" in code:
            origin = f"line {statement.get('line')}, which could not be parsed"
            self.missing = self.missing or origin
            for name in names_in(code):
                self._symbol(name, "unknown").origin = origin
