"""One file's way from source to output: directives, then stylesheets, then the directives that those emit."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from lxml import etree

from xevolver.engine.apply import Applier, Directive, comment_lines, directives_of, remove_directive
from xevolver.engine.registry import Registry
from xevolver.engine.steps import Planner
from xevolver.engine.xslt import Stylesheet, library_path
from xevolver.fortran.library import Library
from xevolver.fortran.program import FortranProgram
from xevolver.fortran.read.reader import Wanted, everything
from xevolver.fortran.read.source import read_source
from xevolver.fortran.sentinels import sentinel
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.program import Program
from xevolver.tree.vocabulary import COMMENT, PRAGMA, Element

_STYLESHEETS = (".xsl", ".xslt")
_NOT_CODE = re.compile(rb"\s*(?:[!#]|$)|[cC*](?![a-zA-Z])")


def _near_directives(data: bytes) -> Wanted:
    """The procedures that hold a directive, or that one stands before."""
    lines = data.split(b"\n")
    numbers = []
    for number in (number for number, line in enumerate(lines) if b"$" in line and b"$xev" in line.lower()):
        numbers.append(number + 1)
        while number < len(lines) and _NOT_CODE.match(lines[number]):
            number += 1
        numbers.append(number + 1)
    return lambda first, last: any(first <= number <= last for number in numbers)


def _directives(root: Element) -> Iterator[Directive]:
    for block in dict.fromkeys(next(pragma.iterancestors()) for pragma in root.iter(PRAGMA)):
        yield from directives_of(block)


def _surroundings(directive: Directive) -> bytes:
    """What a stylesheet that acts on the directive would change."""
    pragma = directive.element
    following = next((sibling for sibling in pragma.itersiblings() if sibling.tag != PRAGMA), pragma)
    last = directive.closers[-1].element if directive.closers else following
    block = next(pragma.iterancestors())
    span = block[max(0, block.index(pragma) - 1) : block.index(last) + 2]
    return (block.text or "").encode() + b"".join(etree.tostring(element) for element in span)


class Transformer:
    def __init__(
        self, rule_files: Sequence[Path], tags: dict[str, list[str]], library: Library, system: str
    ) -> None:
        for path in rule_files:
            if path.suffix.lower() not in (".py", *_STYLESHEETS):
                raise XevError("a rule file must be Python (.py) or XSLT (.xsl)", Location(str(path)))
        self.registry = Registry(path for path in rule_files if path.suffix.lower() == ".py")
        self.stylesheets = [
            Stylesheet(p, library_path()) for p in rule_files if p.suffix.lower() in _STYLESHEETS
        ]
        self.planner = Planner(self.registry, tags)
        self.library = library
        self.system = system

    def _is_named_by_stylesheet(self, directive: Directive) -> bool:
        """A stylesheet takes a directive by comparing its text, or the start of it, with a string."""
        words = [clause.name for clause in directive.clauses[:2]]
        for literal in (literal for sheet in self.stylesheets for literal in sheet.literals):
            named = re.findall(r"[a-z_][\w.]*", re.sub(r"\(.*", "", literal))
            if named[:1] == ["xev"] and len(named) > 1:
                named = named[1:]
                if named[:2] == words[: len(named)]:
                    return True
            elif (
                named
                and len(named) <= 2
                and named in (words, words[1:])
                and not self.registry.has_module(words[0])
            ):
                return True
        return False

    def _is_left(self, directive: Directive) -> bool:
        is_bound = bool(directive.clauses) and directive.clauses[0].name in self.planner.tags
        return not is_bound and self._is_named_by_stylesheet(directive)

    def transform(self, data: bytes, path: Path, warnings: list[str]) -> bytes:
        wanted = everything if self.stylesheets else _near_directives(data)
        program = self._program(read_source(data, path, self.library, wanted=wanted), path)
        _require_placed_directives(program.root)
        Applier(program, self.planner, self._is_left).run()
        if self.stylesheets:
            program = self._apply_stylesheets(program, path, warnings)
        unbound = {directive.location: directive for directive in _directives(program.root)}
        warnings += (self._unbound(directive).report(str(path), "warning") for directive in unbound.values())
        return program.write()

    def _program(self, root: Element, path: Path) -> Program:
        return FortranProgram(root, path.parent, self.library)

    def _apply_stylesheets(self, program: Program, path: Path, warnings: list[str]) -> Program:
        root = program.root
        known = {pragma[0].get("pragma") for pragma in root.iter(PRAGMA)}
        for stylesheet in self.stylesheets:
            before = {(d.element.get("line"), _surroundings(d)) for d in _directives(root)}
            old_lines = {pragma.get("line") for pragma in root.iter(PRAGMA)}
            root = stylesheet.apply(root)
            warnings += stylesheet.messages
            applied = [
                d
                for d in _directives(root)
                if d.element.get("line") and (d.element.get("line"), _surroundings(d)) not in before
            ]
            for directive in filter(self._is_named_by_stylesheet, applied):
                for part in (directive, *directive.closers):
                    remove_directive(part.element)
            _drop_orphans(root, old_lines - {pragma.get("line") for pragma in root.iter(PRAGMA)})
        program = self._program(root, path)
        texts = (
            text for node in root.iter() if node.tag != COMMENT for text in (node.text, node.tail) if text
        )
        emitted = any(pragma[0].get("pragma") not in known for pragma in root.iter(PRAGMA) if len(pragma))
        if emitted or any("$xev" in text.lower() for text in texts):
            program = self._program(read_source(program.write(), path, self.library), path)
            Applier(program, self.planner, self._is_left).run()
        return program

    def _unbound(self, directive: Directive) -> XevError:
        text = " ".join(map(str, directive.clauses))
        if self._is_named_by_stylesheet(directive):
            return XevError(
                f"no stylesheet acted on `{text}`", directive.location, "stylesheets compare its text exactly"
            )
        who = f"system {self.system} does not bind" if self.system else "no system binds"
        return XevError(
            f"{who} the tag {text}",
            directive.location,
            "bind it under [system.NAME.tags] in xev.toml, and give --system NAME",
        )


def _drop_orphans(root: Element, lines: set[str | None]) -> None:
    """A stylesheet that drops a directive's element means to drop its comment too."""
    for comment in list(root.iter(COMMENT)) if lines - {None} else ():
        if comment.get("line") in lines and _is_directive_line(comment):
            for line in [
                comment,
                *(
                    c
                    for c in comment.itersiblings(COMMENT)
                    if (comment.text or "").rstrip().endswith("&") and _is_directive_line(c)
                ),
            ]:
                next(line.iterancestors()).remove(line) if line.getparent() is not None else None


def _is_directive_line(comment: Element) -> bool:
    found = None if comment.get("trailing") else sentinel(comment.text or "")
    return found is not None and found.name == "xev"


def _require_placed_directives(root: Element) -> None:
    placed = {line for pragma in root.iter(PRAGMA) for line in comment_lines(pragma)}
    for comment in root.iter(COMMENT):
        if comment not in placed and "$" in (comment.text or "") and _is_directive_line(comment):
            raise XevError(
                "a directive cannot stand here", comment, "put it on its own line before a whole statement"
            )
