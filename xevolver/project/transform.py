"""One file's way from source to output: directives, then stylesheets, then the directives that those emit."""

from collections.abc import Sequence
from pathlib import Path

from xevolver.engine.apply import Applier
from xevolver.engine.placed import Directive, comment_lines, directives_in
from xevolver.engine.registry import Registry
from xevolver.engine.steps import Planner
from xevolver.engine.stylesheets import Stylesheets, has_new_directives
from xevolver.engine.xslt import Stylesheet, library_path
from xevolver.fortran.library import Library
from xevolver.fortran.program import FortranProgram, near_directives
from xevolver.fortran.read.reader import everything
from xevolver.fortran.read.source import read_source
from xevolver.fortran.sentinels import sentinel
from xevolver.project.config import System
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.program import Program
from xevolver.tree.vocabulary import COMMENT, PRAGMA, Element

_STYLESHEETS = (".xsl", ".xslt")


class Transformer:
    def __init__(self, rule_files: Sequence[Path], system: System, library: Library) -> None:
        for path in rule_files:
            if path.suffix.lower() not in (".py", *_STYLESHEETS):
                raise XevError("a rule file must be Python (.py) or XSLT (.xsl)", Location(str(path)))
        registry = Registry(path for path in rule_files if path.suffix.lower() == ".py")
        sheets = [Stylesheet(p, library_path()) for p in rule_files if p.suffix.lower() in _STYLESHEETS]
        self.stylesheets = Stylesheets(sheets, registry)
        self.planner = Planner(registry, system.tags)
        self.library = library
        self.system = system

    def transform(self, data: bytes, path: Path, warnings: list[str]) -> bytes:
        wanted = everything if self.stylesheets.sheets else near_directives(data)
        program = self._applied(read_source(data, path, self.library, wanted=wanted), path)
        if self.stylesheets.sheets:
            program = FortranProgram(
                self.stylesheets.apply(program.root, warnings), path.parent, self.library
            )
            if has_new_directives(program.root):
                program = self._applied(read_source(program.writer.source(data), path, self.library), path)
        unbound = {directive.location: directive for directive in directives_in(program.root)}
        warnings += (self._unbound(directive).report(str(path), "warning") for directive in unbound.values())
        return program.writer.source(data)

    def _applied(self, root: Element, path: Path) -> Program:
        _require_placed_directives(root)
        program = FortranProgram(root, path.parent, self.library)
        Applier(program, self.planner, self._is_for_stylesheet).run()
        return program

    def _is_for_stylesheet(self, directive: Directive) -> bool:
        is_bound = any(clause.name in self.planner.tags for clause in directive.clauses[:1])
        return not is_bound and self.stylesheets.take(directive)

    def _unbound(self, directive: Directive) -> XevError:
        if self.stylesheets.take(directive):
            hint = "a stylesheet compares a directive's text exactly"
            return XevError(f"no stylesheet acted on `{directive}`", directive.location, hint)
        who = f"system {self.system.name} does not bind" if self.system.name else "no system binds"
        hint = "bind it under [system.NAME.tags] in xev.toml, and give --system NAME"
        return XevError(f"{who} the tag {directive}", directive.location, hint)


def _require_placed_directives(root: Element) -> None:
    placed = {line for pragma in root.iter(PRAGMA) for line in comment_lines(pragma)}
    for comment in root.iter(COMMENT):
        found = "$" in (comment.text or "") and comment not in placed and sentinel(comment.text or "")
        if found and found.name == "xev":
            hint = "put it on a line of its own, before a whole statement"
            raise XevError("a directive cannot stand here", comment, hint)
