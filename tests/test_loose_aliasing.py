"""With -fno-strict-aliasing, a pointer to integers may lead to reals."""

import json

import pytest
from builds import run

FLAG = "-fno-strict-aliasing"
SHIFT = """
    void shift(float *x, int *bits) {
    #pragma xev loop reverse
      for (int i = 0; i < 9; i++) x[i + 1] = bits[i] & 1;
    }
"""


@pytest.mark.parametrize("place", ["option", "settings", "database", "wrapper"])
def test_the_flag_is_heeded(place, workspace):
    workspace.write("a.c", SHIFT)
    assert workspace.drive("dst", "-t", "a.c").exit_code == 0
    if place == "settings":
        workspace.write("xev.toml", f'[project]\nflags = ["{FLAG}"]')
    if place == "database":
        entry = {"directory": ".", "file": "a.c", "command": f"cc {FLAG} -c a.c"}
        workspace.write("compile_commands.json", json.dumps([entry]))
    if place == "wrapper":
        message = run("xevcc", "gcc", FLAG, "-c", "a.c", status=1)
    else:
        message = workspace.failure("dst", "-t", "a.c", *[FLAG] * (place == "option"))
    assert "cannot apply loop reverse" in message
