"""Run the system's C preprocessor on a file's cpp lines, and sort what it says by where it came from."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from xevolver.tree.regex import regex
from xevolver.tree.text import decode, encode
from xevolver.tree.watch import asked_again

_DIRECTIVE = regex(r"^#(.*)\n?", re.M)
_MARKER = regex(r' \d+ "(.*)"((?: \d)*)')
_DEFINITION = regex(r"(define|undef) (\w+)(\([^)]*\))?(.*)")
_NOT_FOUND = regex(r"fatal error: '?(.+?)(?:: No such file|' file not found)")
_PATIENCE_SECONDS = 60


@dataclass
class Preprocessed:
    code: list[tuple[str, bool]] = field(default_factory=list)
    """Runs of the headers' expanded text, and whether each is from a system header."""
    system_macros: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Each one's bracketed parameters and its body."""
    missing: list[str] = field(default_factory=list)


@asked_again
def preprocess(
    lines: str, home: Path, include_folders: Sequence[Path], defines: Sequence[str], unfound: Iterable[str]
) -> Preprocessed | None:
    """None without a compiler. `unfound` are the headers that are the system's, or else missing."""
    with TemporaryDirectory() as scratch:
        # A missing header would stop the preprocessor, so each has an empty one last on the search path.
        stand_ins = Path(scratch, "stand-ins")
        for name in unfound:
            _make_empty(stand_ins, name)
        unit = Path(scratch, "unit.c")
        unit.write_bytes(encode(lines + "\n"))
        options = [*(f"-I{folder}" for folder in include_folders), *(f"-D{define}" for define in defines)]
        options += "-iquote", str(home), "-idirafter", str(stand_ins)
        try:
            done = subprocess.run(
                [*shlex.split(os.environ.get("CC") or "cc"), "-E", "-dD", *options, str(unit)],
                capture_output=True,
                stdin=subprocess.DEVNULL,
                env={**os.environ, "LC_ALL": "C"},
                timeout=_PATIENCE_SECONDS,
            )
        except (OSError, ValueError, subprocess.TimeoutExpired):
            return None
    if not done.stdout:
        return None
    found = _sorted(decode(done.stdout), f"{stand_ins}/")
    found.missing += _NOT_FOUND.findall(decode(done.stderr))
    return found


def _make_empty(folder: Path, name: str) -> None:
    path = Path(os.path.normpath(folder / name))
    if folder in path.parents:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        except OSError:
            pass  # No header can have such a name, and the preprocessor says so itself.


def _sorted(output: str, stand_ins: str) -> Preprocessed:
    found = Preprocessed()
    system_files = {"<built-in>"}
    file = ""
    pieces = _DIRECTIVE.split(output)
    for directive, code in zip(pieces[1::2], pieces[2::2], strict=True):
        if marker := _MARKER.fullmatch(directive):
            is_entered = "1" in marker[2]
            if is_entered and marker[1].startswith(stand_ins) and file not in system_files:
                found.missing.append(marker[1].removeprefix(stand_ins))
            file = marker[1]
            if is_entered and "3" in marker[2]:
                system_files.add(file)
        elif (definition := _DEFINITION.match(directive)) and file in system_files:
            found.system_macros.pop(definition[2], None)
            if definition[1] == "define":
                found.system_macros[definition[2]] = definition[3] or "", definition[4]
        if code.strip():
            found.code.append((code, file in system_files))
    return found
