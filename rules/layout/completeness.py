"""Whether the sources that are given are the whole program."""

import re
from collections.abc import Iterator
from pathlib import Path

from xevolver.api import Project

_MAIN = re.compile(r"^[ \t]*program\b|\bmain\s*\([^;{]*\{", re.I | re.M)
_FORTRAN_UNIT = re.compile(r"^[^!\n]*?\b(?:module|subroutine|function)[ \t]+(\w+)", re.I | re.M)
_C_FUNCTION = re.compile(r"^(?!static)\w[\w \t*]*?(\w+)\s*\([^;{]*\{", re.M)


def read(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""


def has_main(project: Project) -> bool:
    files = sorted(project.files, key=lambda file: not _MAIN.search(file.text))
    return any(
        found.name == "main" if file.is_c else found.element.tag == "SgProgramHeaderStatement"
        for file in files
        for found in file.procedures("main" if file.is_c else None)
    )


def left_out(project: Project, names: set[str]) -> Iterator[Path]:
    """The files beside the sources that have one of the names, and define what the sources use and lack."""
    given = {file.path.resolve() for file in project.files}
    is_c = project.files[0].is_c
    suffix, units = (r"\.c", _C_FUNCTION) if is_c else (r"\.f(or|tn|\d\d)?", _FORTRAN_UNIT)
    wanted = re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b", 0 if is_c else re.I)
    folders = {file.path.resolve().parent for file in project.files if file.is_writable}
    for path in sorted(path for folder in folders for path in folder.iterdir() if path not in given):
        text = read(path) if re.fullmatch(suffix, path.suffix, re.I) else ""
        if not wanted.search(text) or _MAIN.search(text):
            continue
        for unit in set(units.findall(text)):
            users = [file for file in project.files if file.mentions([unit])]
            modules = (m.get("name", "") for f in users for m in f.program.root.iter("SgModuleStatement"))
            if users and not project.procedures(unit) and unit.lower() not in map(str.lower, modules):
                yield path
