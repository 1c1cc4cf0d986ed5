"""Pad whatever a build assembles, without knowing the build.

GCC and Clang seek `as` in COMPILER_PATH first. Ours pads its input and hands it to the real one, so
Make, CMake, MPI wrappers and link-time optimisation are all served alike.
"""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from xevolver.project.shake.padding import instruction_set, padded
from xevolver.tree.regex import regex

_PADDED = "padded"
_CLANG_ONLY = regex(r"^\s*\.addrsig.*", re.MULTILINE)
"""A hint to the linker that the GNU assembler does not know."""


class Layout(NamedTuple):
    seed: int
    cycle: int


class NothingPadded(Exception):
    def __str__(self) -> str:
        return "the build assembled no x86-64 or AArch64 code through GCC or Clang, so nothing was moved"


@contextmanager
def shaken(layout: Layout) -> Iterator[dict[str, str]]:
    """The environment variables under which a build gets this layout."""
    with TemporaryDirectory(prefix="xev-as-") as folder:
        shim = Path(folder, "as")
        words = [sys.executable, "-P", "-m", __name__, folder, *map(str, layout)]
        shim.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
        shim.chmod(0o755)
        yield {
            "COMPILER_PATH": os.pathsep.join(filter(None, [folder, os.environ.get("COMPILER_PATH")])),
            "CCC_OVERRIDE_OPTIONS": "# +-fno-integrated-as +-Qunused-arguments",
            "CCACHE_DISABLE": "1",
        }
        if not Path(folder, _PADDED).exists():
            raise NothingPadded


def _assemble(folder: Path, layout: Layout, words: list[str]) -> int:
    # On macOS `as` is Clang, which must not come back here.
    environment = {k: v for k, v in os.environ.items() if k not in ("COMPILER_PATH", "CCC_OVERRIDE_OPTIONS")}
    if "--version" in words:
        return subprocess.call(["as", *words], env=environment)
    # Compilers name the input last, or with -pipe not at all.
    is_named = bool(words) and words[-2:-1] != ["-o"] and os.path.isfile(words[-1])
    text = (Path(words[-1]).read_bytes() if is_named else sys.stdin.buffer.read()).decode("latin-1")
    if instruction_set(text):
        (folder / _PADDED).touch()
    text = padded(_CLANG_ONLY.sub("", text), layout.cycle, Random(f"{layout.seed} {text}"))
    options = words[:-1] if is_named or words[-1:] == ["-"] else words
    return subprocess.run(["as", *options, "-"], input=text.encode("latin-1"), env=environment).returncode


if __name__ == "__main__":
    sys.exit(_assemble(Path(sys.argv[1]), Layout(int(sys.argv[2]), int(sys.argv[3])), sys.argv[4:]))
