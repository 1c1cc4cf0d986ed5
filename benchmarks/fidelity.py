"""Check that Xevolver keeps the text of every source file in some folders, and that its tree is whole."""

import os
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click
from lxml import etree
from sources import c_files, fortran_files

from xevolver.c.read import source as c_reader
from xevolver.c.write import printer as c_printer
from xevolver.fortran.library import Library
from xevolver.fortran.read import source as fortran_reader
from xevolver.fortran.write import printer as fortran_printer
from xevolver.tree.diagnostics import XevError
from xevolver.tree.vocabulary import COMMENT, LAYOUT, VERBATIM, Element
from xevolver.tree.xmlio import dump, load, tidy

NEW_NAME = "xev_renamed"
# Reformatting puts the comments from inside a continued statement before it.
NOT_MEANING = LAYOUT | {"within", "last_line"}


def meaning(root: Element) -> list[object]:
    return [
        (node.tag, len(node), node.text, {k: v for k, v in node.items() if k not in NOT_MEANING})
        for node in root.iter()
    ]


def c_meaning(root: Element) -> list[object]:
    """Reformatting C moves comments between statements, and changes the names made up from line numbers."""
    root = deepcopy(root)
    etree.strip_elements(root, COMMENT)
    for unnamed in root.iterfind(".//*[@unnamed]"):
        del unnamed.attrib["name"]
    return meaning(root)


class Language(NamedTuple):
    read: Callable[[bytes, Path], Element]
    write: Callable[..., bytes]
    meaning: Callable[[Element], list[object]]
    statements: str
    """The path to what counts as one."""


def shows_renaming(root: Element, write_source: Callable[..., bytes]) -> bool | None:
    """Whether a new name for one variable reaches the output. None if there is no variable."""
    uses = root.xpath("//SgVarRefExp[not(ancestor::*[@text][1][@cause or self::SgProcedureHeaderStatement])]")
    if not uses:
        return None
    use = uses[len(uses) // 2]
    old = use.get("name")
    use.set("name", NEW_NAME)
    shown = NEW_NAME.encode() in write_source(root)
    use.set("name", old)
    return shown


def check_file(path: Path, language: Language, counts: Counter[str]) -> tuple[list[str], bytes]:
    """The checks that it fails, and its reformatted source."""
    read_source, write_source, meaning, statements = language
    data = path.read_bytes()
    root = tidy(load(dump(read_source(data, path)), str(path)))
    counts["statements"] += int(root.xpath(f"count({statements})"))
    counts["verbatim"] += int(root.xpath(f"count(//{VERBATIM} | //@verbatim)"))
    reformatted = write_source(root, reformat=True)
    results = {
        "byte-identical through XML": write_source(root) == data,
        "renaming changes the output": shows_renaming(root, write_source),
        "reformatted gives the same tree": meaning(read_source(reformatted, path)) == meaning(root),
    }
    for check, passed in results.items():
        counts[check] += passed is True
        counts[f"{check} tried"] += passed is not None
    return [check for check, passed in results.items() if passed is False], reformatted


class Compiler:
    """GCC's syntax check. Each source folder has its own modules, and sees the others' after them."""

    def __init__(self, files: list[Path], flags: list[str], scratch: Path) -> None:
        self.flags = flags
        self.modules = {
            folder: scratch / f"modules{number}"
            for number, folder in enumerate(sorted({path.parent for path in files}))
        }
        for folder in self.modules.values():
            folder.mkdir()

    def accepts(self, source: Path, home: Path) -> bool:
        nearest = sorted(self.modules, key=lambda other: -len(os.path.commonpath([other, home])))
        search = [f"-I{folder}" for folder in (home, *(self.modules[other] for other in nearest))]
        is_c = source.suffix in (".c", ".h")
        compiler = ["gcc", f"-I{home}"] if is_c else ["gfortran", f"-J{self.modules[home]}", *search]
        command = [*compiler, "-fsyntax-only", "-w", *self.flags]
        return subprocess.run([*command, source], capture_output=True).returncode == 0

    def rejected(self, copies: dict[Path, Path]) -> list[Path]:
        """The originals whose copies fail, once repeated passes have made all the modules that they can."""
        left = list(copies)
        while True:
            failed = [path for path in left if not self.accepts(copies[path], path.parent)]
            if len(failed) in (0, len(left)):
                return failed
            left = failed


def check_folder(folder: Path, is_c: bool, includes: list[Path], defines: list[str], scratch: Path) -> bool:
    files = c_files(folder) if is_c else fortran_files(folder)
    if is_c:
        language = Language(c_reader.read_source, c_printer.write_source, c_meaning, "//@digest")
    else:
        read = partial(fortran_reader.read_source, library=Library(files, includes, defines))
        lines = "//@text | //@else_text | //@end_text"
        language = Language(read, fortran_printer.write_source, meaning, lines)
    counts: Counter[str] = Counter()
    faults: list[str] = []
    copies: dict[Path, Path] = {}
    for number, path in enumerate(files):
        try:
            failed, reformatted = check_file(path, language, counts)
        except XevError as error:
            faults.append(error.report(str(path)))
            continue
        faults += (f"{path}: fails: {check}" for check in failed)
        copies[path] = scratch / f"{number}_{path.name}"
        copies[path].write_bytes(reformatted)
    compiler = Compiler(files, [*(f"-I{i}" for i in includes), *(f"-D{d}" for d in defines)], scratch)
    rejected = compiler.rejected(copies)
    broken = [path for path in rejected if compiler.accepts(path, path.parent)]
    faults += (f"{path}: compiles, but not once it is reformatted" for path in broken)

    print(*faults, f"{folder}: {len(files)} files, {len(copies)} read", sep="\n")
    for check in (name for name in counts if f"{name} tried" in counts):
        print(f"  {check}: {counts[check]} of {counts[f'{check} tried']}")
    share = counts["verbatim"] / max(1, counts["statements"])
    print(f"  verbatim statements: {counts['verbatim']} of {counts['statements']} ({share:.3%})")
    compiled = len(copies) - len(rejected)
    print(f"  reformatted compiles: {compiled} of {compiled + len(broken)}", end=" ")
    print(f"({len(rejected) - len(broken)} more compile in neither form)", flush=True)
    return not faults


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--c", "is_c", is_flag=True, help="Check the C files, and not the Fortran ones.")
@click.option("-I", "includes", multiple=True, type=Path, metavar="DIR", help="Seek included files here.")
@click.option("-D", "defines", multiple=True, metavar="NAME[=VALUE]", help="Define a macro.")
def main(folders: tuple[Path, ...], is_c: bool, includes: tuple[Path, ...], defines: tuple[str, ...]) -> None:
    passed = True
    for folder in folders:
        with TemporaryDirectory() as scratch:
            passed &= check_folder(folder.resolve(), is_c, list(includes), list(defines), Path(scratch))
    sys.exit(not passed)


if __name__ == "__main__":
    main()
