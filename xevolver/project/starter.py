"""A first `xev.toml`, made from what a folder holds."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from xevolver.fortran.form import is_fortran
from xevolver.fortran.library import read_quietly
from xevolver.project.builds.dependencies import INCLUDE
from xevolver.project.config import FILE_NAME, VERSION
from xevolver.project.files import write_atomically
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.regex import regex

_BUILD_FOLDER = regex(r"\..*|_?build([-_].*)?|CMakeFiles")
_TAG = regex(rb"(?im)^[ \t]*(?:[!c*]\$xev|#[ \t]*pragma[ \t]+xev)[ \t]+(\w+)[ \t]*(?:[!/].*)?\r?$")
_COMPILER = regex(
    r"(?m)^(\w+)[ \t]*[:?]?=[ \t]*(g?cc|clang|flang|(?:g|nv)fortran|nvc|i(?:fort|fx|cx|cc)|n(?:fort|cc)|ftn"
    r"|mpi(?:cc|fort|f90|f77|ifort|icc))[ \t\r]*$"
)
_NOT_TAGS = {"kernel", "skip", "begin", "end"}


def write_starter(folder: Path) -> str:
    """Returns what to tell the user."""
    path = folder / FILE_NAME
    if os.path.lexists(path):
        raise XevError("it exists already", Location(str(path)), "edit it, or move it away to start again")
    files = list(_files(folder))
    texts = {file: read_quietly(folder / file) for file in files if is_fortran(file) or file.suffix == ".c"}
    tags = {tag.decode().lower() for text in texts.values() for tag in _TAG.findall(text)} - _NOT_TAGS
    tops = sorted({file.parts[0] if file.parent.parts else "." for file in texts})
    lines = [
        f"version = {VERSION}",
        "",
        "[project]",
        f"sources = {_listed(['.'] if '.' in tops or not tops else tops)}",
        f"flags = {_listed(f'-I{place}' for place in _include_folders(texts, files))}",
        "",
        "[system.mine]",
        'extends = "cpu"  # or gpu, sx9, aurora',
        "# auto = true  # also take the loop nests that have no directive",
        '# rules = ["rules/local.py"]',
        "",
        "[system.mine.tags]  # `xevolver rules` lists the steps",
        *([f"{tag} = []" for tag in sorted(tags)] or ['# loop_tag = ["loop unroll(4)"]']),
    ]
    write_atomically(path, "\n".join([*lines, ""]).encode(errors="replace"))
    count = f"{len(texts)} source file{'s' * (len(texts) != 1)}"
    return f"Wrote {path}, for {count}. {_next_step(folder, files, texts)}"


def _files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(
            name
            for name in folders
            if not _BUILD_FOLDER.fullmatch(name) and not Path(parent, name, "CMakeCache.txt").exists()
        )
        yield from (Path(parent, name).relative_to(folder) for name in sorted(names))


def _include_folders(texts: dict[Path, bytes], files: list[Path]) -> list[str]:
    """Those that alone hold a file which a source includes and does not have beside it."""
    known = set(files)
    holders: dict[str, list[Path]] = {}
    for file in files:
        for parent in file.parents:
            holders.setdefault(str(file.relative_to(parent)), []).append(parent)
    names = {
        name
        for source, text in texts.items()
        for found in INCLUDE.finditer(text)
        if source.parent / (name := os.fsdecode(found["name"])) not in known
    }
    return sorted({str(holders[name][0]) for name in names if len(holders.get(name, ())) == 1})


def _next_step(folder: Path, files: list[Path], sources: Iterable[Path]) -> str:
    names = {str(file).lower(): file for file in files}
    if "cmakelists.txt" in names:
        return (
            "Add these lines to CMakeLists.txt, and give cmake -DXevolver_DIR=$(xevolver cmake-dir):\n"
            "  find_package(Xevolver REQUIRED)\n  xevolver_transform(<target> SYSTEM mine)"
        )
    for name in names.keys() & {"makefile", "gnumakefile"}:
        own = _COMPILER.findall(read_quietly(folder / names[name]).decode(errors="replace"))
        usual = [("FC", "gfortran") if is_fortran(file) else ("CC", "gcc") for file in sources]
        settings = (
            f'{variable}="{"xevcc" if re.search("cc|clang|icx|nvc$", compiler) else "xevfc"} {compiler}"'
            for variable, compiler in sorted(dict(own or usual).items())
        )
        return f"Build with:\n  XEV_SYSTEM=mine make {' '.join(settings)}"
    return "Generate the sources with:\n  xevdriver build --system mine"


def _listed(strings: Iterable[str]) -> str:
    return json.dumps(list(strings), ensure_ascii=False)
