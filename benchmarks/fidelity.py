"""Check that Xevolver keeps the text of every Fortran file in some folders, and that its tree is whole."""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from sources import fortran_files

from xevolver.fortran.library import Library
from xevolver.fortran.read.source import read_source
from xevolver.fortran.write.printer import write_source
from xevolver.tree.diagnostics import XevError
from xevolver.tree.vocabulary import LAYOUT, VERBATIM, Element
from xevolver.tree.xmlio import dump, load, tidy

NEW_NAME = "xev_renamed"
# Reformatting puts the comments from inside a continued statement before it.
NOT_MEANING = LAYOUT | {"within", "last_line"}


def meaning(root: Element) -> list[object]:
    return [
        (node.tag, len(node), node.text, {k: v for k, v in node.items() if k not in NOT_MEANING})
        for node in root.iter()
    ]


def shows_renaming(root: Element) -> bool | None:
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


def check_file(path: Path, library: Library, counts: Counter[str]) -> tuple[list[str], bytes]:
    """The checks that it fails, and its reformatted source."""
    data = path.read_bytes()
    root = tidy(load(dump(read_source(data, path, library)), str(path)))
    counts["statements"] += int(root.xpath("count(//@text | //@else_text | //@end_text)"))
    counts["verbatim"] += int(root.xpath(f"count(//{VERBATIM} | //@verbatim)"))
    reformatted = write_source(root, reformat=True)
    results = {
        "byte-identical through XML": write_source(root) == data,
        "renaming changes the output": shows_renaming(root),
        "reformatted gives the same tree": meaning(read_source(reformatted, path, library)) == meaning(root),
    }
    for check, passed in results.items():
        counts[check] += passed is True
        counts[f"{check} tried"] += passed is not None
    return [check for check, passed in results.items() if passed is False], reformatted


class Compiler:
    """gfortran's syntax check. Each source folder has its own modules, and sees the others' after them."""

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
        command = ["gfortran", "-fsyntax-only", "-w", f"-J{self.modules[home]}", *search, *self.flags]
        return subprocess.run([*command, source], capture_output=True).returncode == 0

    def rejected(self, copies: dict[Path, Path]) -> list[Path]:
        """The originals whose copies fail, once repeated passes have made all the modules that they can."""
        left = list(copies)
        while True:
            failed = [path for path in left if not self.accepts(copies[path], path.parent)]
            if len(failed) in (0, len(left)):
                return failed
            left = failed


def check_folder(folder: Path, includes: list[Path], defines: list[str], scratch: Path) -> bool:
    files = fortran_files(folder)
    library = Library(files, includes, defines)
    counts: Counter[str] = Counter()
    faults: list[str] = []
    copies: dict[Path, Path] = {}
    for number, path in enumerate(files):
        try:
            failed, reformatted = check_file(path, library, counts)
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
@click.option("-I", "includes", multiple=True, type=Path, metavar="DIR", help="Seek included files here.")
@click.option("-D", "defines", multiple=True, metavar="NAME[=VALUE]", help="Define a macro.")
def main(folders: tuple[Path, ...], includes: tuple[Path, ...], defines: tuple[str, ...]) -> None:
    passed = True
    for folder in folders:
        with TemporaryDirectory() as scratch:
            passed &= check_folder(folder.resolve(), list(includes), list(defines), Path(scratch))
    sys.exit(not passed)


if __name__ == "__main__":
    main()
