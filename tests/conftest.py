import os
import re
import shutil
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner

from xevolver.cli.xevdriver import xevdriver

os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
for inherited in ("MAKEFLAGS", "MAKELEVEL", "MFLAGS"):  # `make test` would make the tests' Make a sub-make.
    os.environ.pop(inherited, None)
# A test that runs a command twice means both runs to do the work. The cache's own tests turn it on.
os.environ.setdefault("XEV_CACHE", "off")
os.environ["OMP_WAIT_POLICY"] = "passive"  # Threads that spin take the cores of other tests.

QUICK_LINK = ["-fuse-ld=gold"] if shutil.which("ld.gold") else []
"""Linking is half the cost of building a small program."""
CHECKED = ["-O0", "-w", "-fopenmp", "-fopenacc", "-foffload=disable", "-ffp-contract=off", *QUICK_LINK]
FORTRAN = ["gfortran", *CHECKED, "-fcheck=all", "-ftrapv"]
C = ["gcc", *CHECKED, "-fsanitize=undefined", "-fno-sanitize-recover", "-lm"]
_ORIGINALS = {}


@dataclass
class Workspace:
    """A scratch folder in which to run the commands, and to compile and run programs."""

    folder: Path

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
        return path

    def read(self, name):
        return (self.folder / name).read_text()

    def invoke(self, command, *arguments, stdin=None):
        return CliRunner().invoke(command, list(map(str, arguments)), stdin, catch_exceptions=False)

    def drive(self, *arguments):
        return self.invoke(xevdriver, *arguments)

    def printed(self, *sources_and_flags, arguments=()):
        """What the program prints, built with every run-time check."""
        environment = {**os.environ, "OMP_NUM_THREADS": "3"}
        words = list(map(str, sources_and_flags))
        compiler, *options = C if words[0].endswith(".c") else FORTRAN
        for command in ([compiler, *words, *options, "-o", "app"], ["./app", *arguments]):
            done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, timeout=60)
            assert done.returncode == 0, done.stderr.decode(errors="replace")
        return done.stdout

    def printed_by_original(self, names, *flags):
        """Many tests give one program other directives. It is built once, if these are all of its files."""
        paths = list(map(Path, names))
        codes = [re.sub(rb"(?m)^ *(!\$|#pragma )xev .*", b"", path.read_bytes()) for path in paths]
        included = re.findall(rb"(?i)include *([^ <].*)", b"\n".join(codes))
        is_whole = set(included) <= {b'"%s"' % os.fsencode(path.name) for path in paths}
        key = *paths, *codes, *flags
        if key not in _ORIGINALS or not is_whole:
            _ORIGINALS[key] = self.printed(*(path for path in paths if path.suffix != ".h"), *flags)
        return _ORIGINALS[key]

    def transformed(self, name, *options, builds=((),)):
        """The output's text, once it has been seen to print what the source prints."""
        result = self.drive("dst", "-t", name, *options)
        assert result.exit_code == 0, result.stderr
        return self.compared(name, builds)

    def compared(self, name, builds=((),)):
        """The same, for a source that has been transformed into dst/."""
        output = Path("dst", Path(name).name)
        for flags in builds:
            expected = self.printed_by_original([name], *flags)
            assert expected
            assert self.printed(output, *flags) == expected, output.read_text(errors="replace")
        return output.read_text(errors="replace")

    def failure(self, *arguments):
        """The one message of a run that must fail."""
        result = self.drive(*arguments)
        assert result.exit_code == 1, result.output
        assert result.stderr.count(": error: ") == 1, result.stderr
        return result.stderr


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Workspace(tmp_path)
