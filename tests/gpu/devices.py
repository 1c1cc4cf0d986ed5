"""What can be learnt of code for a device without one: run it against shadow copies, and compile it."""

import os
import re
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

from conftest import QUICK_LINK

HERE = Path(__file__).parent
NVPTX = ["-foffload=nvptx-none", "-fcf-protection=none", "-fno-stack-protector"]
_ON_DEVICE = "-foffload-options=-lm -latomic -misa=sm_80"
"""GCC checks its output with NVIDIA's ptxas if it finds one, and new ones lack GCC's default target."""
_WRAPPED = "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free"
_DIRECTIVE = re.compile(
    r"(?im)^(?:[ \t]*!|[c*])\$(?:acc|omp) (?P<f>.*)\n(?:.*\$(?:acc|omp)[^ \n].*\n)*"
    r"|^[ \t]*#pragma (?:acc|omp) (?P<c>(?:.*\\\n)*.*)\n"
)


class Run(NamedTuple):
    printed: bytes
    copied: int
    """Bytes, to and from the device."""


def _marked(found):
    body, is_c = (found["c"] or found["f"]).lower(), bool(found["c"])
    mark = "#pragma xev shadow\n" if is_c else "!$xev shadow\n"
    if re.match(r"end (target )?data", body):
        return found[0] + "      call shadow_close()\n"
    if re.match(r"parallel loop|target teams" + "|(target )?data" * is_c, body):
        return mark + found[0]
    if re.match(r"(target )?(data|enter|exit|update)", body):
        return found[0] + mark + (";\n" if is_c else "      continue\n")
    return found[0]


def _run(*command):
    environment = {**os.environ, "OMP_NUM_THREADS": "2"}
    return subprocess.run(list(map(str, command)), env=environment, capture_output=True, timeout=300)


def printed_on_host(sources, *flags):
    _build(sources, "-foffload=disable", *QUICK_LINK, *flags)
    done = _run("./app")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def _build(sources, *flags):
    compiler = "gcc" if Path(sources[0]).suffix == ".c" else "gfortran"
    text = "".join(Path(source).read_text().lower() for source in sources)
    model = "-fopenmp" if re.search(r"omp (target|parallel|simd)", text) else "-fopenacc"
    done = _run(compiler, "-w", model, "-ffp-contract=off", *sources, *flags, "-lm", "-o", "app")
    assert done.returncode == 0, done.stderr.decode() + text


@cache
def _shadow_object():
    assert _run("gcc", "-O2", "-c", HERE / "shadow.c").returncode == 0
    return Path("shadow.o").read_bytes()


def run_with_shadows(workspace, sources, *flags):
    """What the program prints where the device has memory of its own. If it fails, it prints why."""
    for source in map(Path, sources):
        workspace.write(f"marked/{source.name}", _DIRECTIVE.sub(_marked, source.read_text()).encode())
    result = workspace.drive("shadowed", "-t", "marked", "-r", HERE / "shadow.py")
    assert result.exit_code == 0, result.stderr
    workspace.write("shadow.o", _shadow_object())
    header = ["-include", HERE / "shadow.h"] * (Path(sources[0]).suffix == ".c")
    shadowed = [Path("shadowed", Path(source).name) for source in sources]
    _build(shadowed, "shadow.o", "-foffload=disable", _WRAPPED, *header, *flags)
    done = _run("./app")
    if done.returncode:
        return Run(done.stdout + done.stderr, 0)
    return Run(done.stdout, int(re.search(rb"copied (\d+)", done.stderr)[1]))


def compile_for_nvptx(sources, *flags):
    """The link is what finds a procedure or a variable that the device lacks."""
    _build(sources, "-O1", *NVPTX, _ON_DEVICE, *flags)
    assert b".entry" in Path("app").read_bytes()
