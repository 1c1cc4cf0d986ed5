"""The files that a benchmark runs on."""

from collections.abc import Iterator
from pathlib import Path

from xevolver.fortran.form import is_fortran
from xevolver.fortran.library import Library
from xevolver.project.languages import Source, is_c


def c_files(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.rglob("*.[ch]")) if path.is_file()]


def with_one_directive(path: Path, library: Library) -> Iterator[tuple[int, bytes]]:
    """For each innermost loop, its line and the file's text with an unroll directive on it."""
    lines = path.read_bytes().splitlines(keepends=True)
    tag, sentinel = ("SgForStatement", b"#pragma ") if is_c(path) else ("SgFortranDo", b"!$")
    for line in map(int, Source.of_file(path, library).tree().xpath(f"//{tag}[not(.//{tag})]/@line")):
        yield line, b"".join([*lines[: line - 1], sentinel, b"xev loop unroll(4)\n", *lines[line - 1 :]])


def fortran_files(folder: Path, sample: int | None = None) -> list[Path]:
    """In order of path. `sample` keeps so many, evenly spaced."""
    files = [path for path in sorted(folder.rglob("*")) if is_fortran(path) and path.is_file()]
    if sample is None or sample >= len(files):
        return files
    return [files[number * len(files) // sample] for number in range(sample)]
