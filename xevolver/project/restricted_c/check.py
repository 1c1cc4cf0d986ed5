"""All the findings for some files, in the order of their places."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from xevolver.analysis.pointers.code import Unknowable
from xevolver.analysis.pointers.interpreter import interpreted
from xevolver.analysis.pointers.linker import Linker
from xevolver.c.program import CProgram
from xevolver.engine.project import Project
from xevolver.fortran.library import Library
from xevolver.project.restricted_c import followed, written
from xevolver.project.restricted_c.faults import Fault, Finding
from xevolver.project.whole_program.pointers import files_of
from xevolver.project.whole_program.workspace import SourceFile
from xevolver.tree.diagnostics import Location, locate


def findings(library: Library) -> list[Finding]:
    """Of the library's inputs and the user's own headers. Each fault is named once for a line."""
    files = files_of(library, library.inputs)
    names = {file.path.resolve(): file.path for file in files if file.is_writable}
    unique: dict[object, Finding] = {}
    for finding in (*_recursion(files), *_written(files), *_followed(files)):
        path = names.get(finding.path.resolve()) or Path(os.path.relpath(finding.path))
        unique.setdefault((path, finding.location.line, finding.fault), finding._replace(path=path))
    return sorted(unique.values(), key=lambda finding: (finding.path, finding.location.line or 0))


def _recursion(files: Sequence[SourceFile]) -> Iterator[Finding]:
    project = Project(files, is_c=True, requests=[])
    graph = project.call_graph()
    circle = {member: number for number, members in enumerate(graph.components) for member in members}
    for edge in graph.edges:
        for callee in edge.callees:
            if edge.caller and circle[edge.caller] == circle[callee]:
                how = "itself" if callee == edge.caller else f"`{callee.name}`, which leads back to it"
                place = project.located(edge.statement)
                yield Finding(
                    Path(place.path or ""),
                    locate(edge.statement),
                    Fault.RECURSION,
                    f"`{edge.caller.name}` calls {how}",
                )


def _lines(files: Sequence[SourceFile]) -> Iterator[tuple[SourceFile, written.Line]]:
    for file in (file for file in files if file.is_c):
        file.parse()
        assert isinstance(file.program, CProgram)
        yield from ((file, line) for line in written.lines_of(file.program))


def _written(files: Sequence[SourceFile]) -> Iterator[Finding]:
    said = set()
    for file, line in _lines(files):
        for fault, detail in line.faults:
            # An array is named once for a function, and not at each subscript.
            key = line.statement if line.function is None else line.function, detail
            if fault not in (Fault.ARRAY_OF_POINTERS, Fault.ARRAY_MEMBER) or key not in said:
                said.add(key)
                yield Finding(file.path, locate(line.statement), fault, detail)


def _followed(files: Sequence[SourceFile]) -> Iterator[Finding]:
    try:
        yield from followed.faults_in(interpreted(Linker(files)))
    except Unknowable as error:
        first = next(file.path for file in files if file.is_writable and file.is_c)
        yield Finding(error.path or first, Location(line=error.line), Fault.NOT_FOLLOWED, error.why)
