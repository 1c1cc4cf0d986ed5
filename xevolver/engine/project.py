"""The files of the whole program, as rules see them. Nothing is parsed until a name leads to it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from xevolver.engine.call_graph import CallGraph
from xevolver.engine.edits import Request
from xevolver.tree.diagnostics import Location, Place, locate
from xevolver.tree.expr import Expr, node
from xevolver.tree.program import Program, Purity
from xevolver.tree.views import Procedure, Statement, statement_of, view
from xevolver.tree.vocabulary import PROCEDURES, UNPARSED, Element


class File(ABC):
    path: Path
    is_c: bool
    is_writable: bool
    """False for one that is only found through `-I` or beside the sources, and so gets no output."""
    is_edited = False
    root: Element | None = None
    """None until it is read."""
    _parsed_root: Element | None = None

    @property
    @abstractmethod
    def text(self) -> str: ...

    @property
    @abstractmethod
    def program(self) -> Program:
        """Procedures that nothing has led to are still text in its tree."""

    @property
    @abstractmethod
    def included(self) -> list[Path]:
        """Directly or not, under any #if."""

    @abstractmethod
    def mentions(self, names: Iterable[str], text: str | None = None) -> bool:
        """Whether it, or this part of it, may use a name: itself, or by a macro or included file."""

    @property
    def code(self) -> Statement:
        return Statement(self.program.root[0])

    def parse(self, names: Sequence[str] | None = None) -> None:
        """The procedures that mention these names, or all."""
        root = self.program.root
        if root is self._parsed_root:
            return
        unparsed = list(root.iter(UNPARSED))
        wanted = [text for text in unparsed if names is None or self.mentions(names, text.get("text", ""))]
        for element in wanted:
            self.program.parse(element)
        if len(wanted) == len(unparsed):
            self._parsed_root = root

    def procedures(self, name: str | None = None) -> list[Procedure]:
        """Those with a body, a main program included."""
        self.parse(None if name is None else [name])
        key = self.program.key
        found = (Procedure(element) for element in self.program.root.iter(*PROCEDURES))
        return [p for p in found if p.has_body and (name is None or key(p.name) == key(name))]

    def modules(self, name: str) -> list[Procedure]:
        key = self.program.key
        found = map(Procedure, self.program.root.iter("SgModuleStatement"))
        return [module for module in found if key(module.name) == key(name)]

    def users_of(self, name: str) -> list[Procedure]:
        """The procedures that may use a name."""
        self.parse([name])
        found = (Procedure(element) for element in self.program.root.iter(*PROCEDURES))
        texts = ((p, " ".join(p.element.xpath(".//@name | .//@code"))) for p in found if p.has_body)
        return [procedure for procedure, text in texts if self.mentions([name], text)]


class CallSite(NamedTuple):
    call: Expr
    callees: list[Procedure]
    """Several if #if branches or files give a choice. Empty if it is indirect, or has no source."""


class Project:
    """It lasts for one call of a rule, in which no tree changes but by being parsed."""

    def __init__(self, files: Sequence[File], is_c: bool, requests: list[Request]) -> None:
        self.files = [file for file in files if file.is_c == is_c]
        """Those in the rule's language."""
        self.foreign = [file for file in files if file.is_c != is_c]
        self.requests = requests
        """The engine puts those of a rule that has succeeded here."""
        self._definitions: dict[str, list[Procedure]] = {}
        self._knows_all = False

    def file_of(self, code: Expr | Statement) -> File | None:
        """None for new code, and for that of a Fortran included file."""
        root = code.element.getroottree().getroot()
        return next((file for file in self.files if file.root is root), None)

    def mentioning(self, *names: str) -> list[File]:
        """The files that may use any of these names, with the procedures that do so parsed."""
        found = [file for file in self.files if file.mentions(names)]
        for file in found:
            file.parse(names)
        return found

    def procedures(self, name: str) -> list[Procedure]:
        """Every definition that has this name."""
        if self._knows_all:
            return list(self._definitions.get(self.files[0].program.key(name), ()))
        if name not in self._definitions:
            files = (file for file in self.files if file.mentions([name]))
            self._definitions[name] = [found for file in files for found in file.procedures(name)]
        return list(self._definitions[name])

    def callees(self, call: Expr, within: Statement | None = None) -> list[Procedure] | None:
        """As in a CallSite. None for an intrinsic, and for an array element that looks like a call.

        A call from a macro's expansion needs the statement that it is `within`.
        """
        file = self.file_of(within or call)
        assert file, "the call must stand in a file's tree"
        program, at = file.program, call.element
        callee = program.callee(at, within.element if within else at)
        if callee is None or callee.purity in (Purity.INTRINSIC, Purity.INQUIRY):
            return None
        if callee.has_body and callee.header is not None:
            known = Procedure(callee.header)
            if self.file_of(known):
                return [known]
            return [found for found in self.procedures(known.name) if found.full_name == known.full_name]
        if callee.formula is not None or not program.is_external(at, within.element if within else at):
            return []
        return [found for found in self.procedures(callee.name) if self._is_linked(found, file)]

    def procedures_meant(self, name: str, within: Statement) -> list[Procedure]:
        """The definitions that a name stands for in a statement. None if it is a variable's."""
        file = self.file_of(within)
        assert file, "the statement must stand in a file's tree"
        symbol = file.program.symbol(name, within.element)
        kinds = {"parameter", "unknown"} if file.is_c else {"procedure", "external"}
        if not symbol.flags & kinds:
            return []
        head = node("SgFunctionRefExp", name=name, kind="2")
        return self.callees(Expr(node("SgFunctionCallExp", head, node("SgExprListExp"))), within) or []

    def call_graph(self) -> CallGraph:
        """It parses every file."""
        self._definitions, self._knows_all = {}, True
        for file in self.files:
            for procedure in file.procedures():
                self._definitions.setdefault(file.program.key(procedure.name), []).append(procedure)
        return CallGraph(self)

    def _is_linked(self, procedure: Procedure, caller: File) -> bool:
        home = self.file_of(procedure)
        is_seen = home is caller or (home is not None and home.path.resolve() in caller.included)
        return procedure.host is None and (is_seen or not procedure.is_static)

    def calls(self, code: Statement) -> list[CallSite]:
        """Those that are written in it, but for intrinsics."""
        heads = code.element.iter("SgFunctionCallExp", "SgPntrArrRefExp")
        calls = (Expr(e) for e in heads if e.tag == "SgFunctionCallExp" or self.may_be_call(e))
        return [CallSite(call, found) for call in calls if (found := self.callees(call)) is not None]

    def may_be_call(self, reference: Element) -> bool:
        """In Fortran, `f(x)` stays an array element while a module without source might declare it."""
        parent = next(reference.iterancestors())
        is_stored = parent.tag == "SgAssignOp" and parent[0] is reference
        is_declared = view(statement_of(reference)).declares
        return not (self.files[0].is_c or parent.tag == "SgDotExp" or is_stored or is_declared)

    def located(self, place: Place) -> Location:
        """With the path of its file."""
        if isinstance(place, Location):
            return place
        file = self.file_of(Expr(place if isinstance(place, Element) else place.element))
        found = locate(place)
        return Location(str(file.path) if file else None, found.line, found.column, found.source)
