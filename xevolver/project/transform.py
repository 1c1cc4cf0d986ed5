"""One file's way from source to output: directives, then stylesheets, then the directives that those emit."""

from collections.abc import Sequence
from pathlib import Path

from xevolver.engine.apply import Applier
from xevolver.engine.fulfil import FrontEnd, fulfil
from xevolver.engine.placed import Directive, comment_lines, directives_in
from xevolver.engine.registry import Registry
from xevolver.engine.steps import Planner
from xevolver.engine.stylesheets import Stylesheets
from xevolver.engine.xslt import SUFFIXES, Stylesheet, library_path
from xevolver.fortran.library import Library
from xevolver.project.config import System
from xevolver.project.languages import Source
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.program import Program
from xevolver.tree.vocabulary import COMMENT, PRAGMA, Element


class Transformer:
    def __init__(self, rule_files: Sequence[Path], system: System, library: Library) -> None:
        for path in rule_files:
            if path.suffix.lower() not in (".py", *SUFFIXES):
                raise XevError("a rule file must be Python (.py) or XSLT (.xsl, .json)", Location(str(path)))
        registry = Registry(path for path in rule_files if path.suffix.lower() == ".py")
        sheets = [Stylesheet(p, library_path()) for p in rule_files if p.suffix.lower() in SUFFIXES]
        self.stylesheets = Stylesheets(sheets, registry)
        self.planner = Planner(registry, system.tags)
        self.library = library
        self.system = system

    def transform(self, data: bytes, path: Path, warnings: list[str]) -> bytes:
        source = Source.of(data, path, self.library)
        program = self._applied(source.tree(lazily=not self.stylesheets.sheets), source)
        if self.stylesheets.sheets:
            front = FrontEnd(source.program, source.rebuilt)
            root, has_new_directives = self.stylesheets.apply(
                program.public_tree(),
                warnings,
                lambda root: fulfil(root, front, self.planner, str(path), warnings),
            )
            program = self._applied(front.reread(root), source) if has_new_directives else front.program(root)
        unbound = {directive.location: directive for directive in directives_in(program.root)}
        warnings += (self._unbound(directive).report(str(path), "warning") for directive in unbound.values())
        return program.writer.source(data)

    def _applied(self, root: Element, source: Source) -> Program:
        _require_placed_directives(root, source)
        program = source.program(root)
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


def _require_placed_directives(root: Element, source: Source) -> None:
    placed = {line for pragma in root.iter(PRAGMA) for line in comment_lines(pragma)}
    for comment in root.iter(COMMENT):
        if comment not in placed and source.is_directive(comment):
            hint = "put it on a line of its own, before a whole statement"
            raise XevError("a directive cannot stand here", comment, hint)
