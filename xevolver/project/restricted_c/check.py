"""All the findings for some files, in the order of their places."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from xevolver.analysis.pointers.code import Unknowable
from xevolver.analysis.pointers.interpreter import interpreted
from xevolver.analysis.pointers.linker import Linker, reached_from
from xevolver.c.program import CProgram
from xevolver.fortran.library import Library
from xevolver.project.restricted_c import followed, written
from xevolver.project.restricted_c.faults import Fault, Finding
from xevolver.project.whole_program.pointers import files_of
from xevolver.project.whole_program.workspace import SourceFile
from xevolver.tree.diagnostics import Location, locate
from xevolver.tree.views import Procedure
from xevolver.tree.vocabulary import Element

Lines = list[tuple[SourceFile, written.Line]]


def findings(library: Library) -> list[Finding]:
    """Of the library's inputs and the user's own headers. Each fault is named once for a line."""
    files = files_of(library, library.inputs)
    lines = list(_lines(files))
    names = {file.path.resolve(): file.path for file in files if file.is_writable}
    unique: dict[object, Finding] = {}
    for finding in (*_recursion(lines), *_written(lines), *_followed(files)):
        path = names.get(finding.path.resolve()) or Path(os.path.relpath(finding.path))
        unique.setdefault((path, finding.location.line, finding.fault), finding._replace(path=path))
    return sorted(unique.values(), key=lambda finding: (finding.path, finding.location.line or 0))


def _lines(files: Sequence[SourceFile]) -> Iterator[tuple[SourceFile, written.Line]]:
    for file in (file for file in files if file.is_c):
        file.parse()
        assert isinstance(file.program, CProgram)
        yield from ((file, line) for line in written.lines_of(file.program))


def _recursion(lines: Lines) -> Iterator[Finding]:
    """From the calls that the lines have seen, so that no macro is expanded twice."""
    named: dict[str, dict[Element, SourceFile]] = {}
    for file, line in lines:
        if line.function is not None:
            named.setdefault(line.function.get("name", ""), {})[line.function] = file
    calls = []
    callees: dict[Element, list[Element]] = defaultdict(list)
    for file, line in lines:
        for known in (named.get(name, {}) for name in line.calls):
            own = [f for f, home in known.items() if home is file or home.path.resolve() in file.included]
            for callee in own or [function for function in known if not Procedure(function).is_static]:
                if line.function is not None:
                    calls.append((file, line, line.function, callee))
                    callees[line.function].append(callee)
    reached = cache(lambda function: reached_from([function], callees.__getitem__))
    for file, line, caller, callee in calls:
        if caller in reached(callee):
            how = "itself" if callee is caller else f"`{callee.get('name')}`, which leads back to it"
            detail = f"`{caller.get('name')}` calls {how}"
            yield Finding(file.path, locate(line.statement), Fault.RECURSION, detail)


def _written(lines: Lines) -> Iterator[Finding]:
    said = set()
    for file, line in lines:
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
