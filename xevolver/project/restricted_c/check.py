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
from xevolver.project.pointers import files_of
from xevolver.project.restricted_c import followed, written
from xevolver.project.restricted_c.faults import Fault, Finding
from xevolver.project.workspace import SourceFile
from xevolver.tree.diagnostics import Location, locate


def findings(library: Library) -> list[Finding]:
    """Of the library's inputs and the user's own headers. Each fault is named once for a line."""
    files = files_of(library, library.inputs)
    project = Project(files, True, [])
    names = {file.path.resolve(): file.path for file in files if file.is_writable}
    unique: dict[object, Finding] = {}
    for finding in (*_recursion(project), *_written(project), *_followed(files)):
        path = names.get(finding.path.resolve()) or Path(os.path.relpath(finding.path))
        unique.setdefault((path, finding.location.line, finding.fault), finding._replace(path=path))
    return sorted(unique.values(), key=lambda finding: (finding.path, finding.location.line or 0))


def _recursion(project: Project) -> Iterator[Finding]:
    graph = project.call_graph()
    for component in graph.components:
        for edge in (edge for procedure in component for edge in graph.calls_from(procedure)):
            file = project.file_of(edge.statement)
            for callee in (callee for callee in edge.callees if callee in component):
                assert file and edge.caller
                how = "itself" if callee == edge.caller else f"`{callee.name}`, which leads back to it"
                detail = f"`{edge.caller.name}` calls {how}"
                yield Finding(file.path, locate(edge.statement), Fault.RECURSION, detail)


def _written(project: Project) -> Iterator[Finding]:
    for file in project.files:
        file.parse()
        assert isinstance(file.program, CProgram)
        said = set()
        for statement, fault, detail in written.faults_in(file.program):
            # An array is named once for a function, and not at each subscript.
            key = next(statement.iterancestors("SgFunctionDeclaration"), statement), detail
            if fault not in (Fault.ARRAY_OF_POINTERS, Fault.ARRAY_MEMBER) or key not in said:
                said.add(key)
                yield Finding(file.path, locate(statement), fault, detail)


def _followed(files: Sequence[SourceFile]) -> Iterator[Finding]:
    try:
        yield from followed.faults_in(interpreted(Linker(files)))
    except Unknowable as error:
        first = next(file.path for file in files if file.is_writable and file.is_c)
        yield Finding(error.path or first, Location(line=error.line), Fault.NOT_FOLLOWED, error.why)
