"""The files that a benchmark runs on."""

from pathlib import Path

from xevolver.fortran.form import is_fortran


def c_files(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.rglob("*.[ch]")) if path.is_file()]


def fortran_files(folder: Path, sample: int | None = None) -> list[Path]:
    """In order of path. `sample` keeps so many, evenly spaced."""
    files = [path for path in sorted(folder.rglob("*")) if is_fortran(path) and path.is_file()]
    if sample is None or sample >= len(files):
        return files
    return [files[number * len(files) // sample] for number in range(sample)]
