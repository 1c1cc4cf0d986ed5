"""Small projects for `xevolver verify` and `xevolver tune`."""

import json

import pytest

from xevolver.cli.xevolver import xevolver


@pytest.fixture
def project(workspace, monkeypatch):
    """With a lock of its own, so that tests wait neither for each other nor for a real measurement."""
    monkeypatch.setenv("XEV_TIMING_LOCK", str(workspace.folder / "lock"))
    return workspace


def configure(project, tags="", **keys):
    keys = {"build": "gcc -w main.c -o app", "run": "./app", **keys}
    lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
    project.write("xev.toml", f'[project]\nsources = ["src"]\n[system.s]\n{lines}[system.s.tags]\n{tags}')


def command(project, name, *options, status=0):
    result = project.invoke(xevolver, name, "--system", "s", *options)
    assert result.exit_code == status, result.output
    return result.output


KNOBS = '''
from xevolver.api import Refusal, Site, Statement, rule

FAULTS = {"wrong": "sum += 1;", "crash": "*(volatile int *)0 = 1;", "hang": "for (;;);", "junk": "no;"}


@rule("knob")
def knob(target: Statement, best: int, site: Site):
    """Saves the most of the pretended time at this size, and more if `deep`, which opens a further choice."""
    size = site.choose("size", [8, 1, 2, 4, 16, 32])
    saving = 30 - 5 * abs(size.bit_length() - best.bit_length())
    if site.choose("deep", [False, True]):
        saving += {"a": 3, "b": 12}[site.choose("style", ["a", "b"])]
    site.choose("idle", [1, 2, 3])
    return site.statements("{target}\\ncost -= {saving};", target=target, saving=saving)


@rule("save")
def save(target: Statement, saving: int, site: Site):
    return site.statements("{target}\\ncost -= {saving};", target=target, saving=saving)


@rule("fault")
def fault(target: Statement, kind: str, site: Site):
    if kind == "refuse":
        raise Refusal("not like that", target)
    code = f"{FAULTS[kind]} cost -= 90;" if kind in FAULTS else "cost -= 20;"
    return site.statements("{target}\\n" + code, target=target)
'''


def pretending(project, *directives, **keys):
    """Its reported time follows from the choices alone, so that no test depends on a clock."""
    sites = "".join(f"#pragma xev {text}\n  sum += {n};\n" for n, text in enumerate(directives, 1))
    start = f"#include <stdio.h>\nint main(void) {{\n  int sum = 0, cost = {100 * len(directives)};\n"
    project.write("src/main.c", start + sites + '  printf("sum %d took %d\\n", sum, cost);\n  return 0;\n}\n')
    project.write("knobs.py", KNOBS)
    configure(project, **{"rules": ["knobs.py"], "time": r"took (\d+)", **keys})
