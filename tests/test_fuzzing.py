"""A short run of tests/fuzz_trials.py, and what longer ones have found."""

from collections import Counter

import pytest
from fuzz_trials import KINDS, trial


@pytest.mark.parametrize("kind", KINDS)
def test_damaged_examples(kind):
    outcomes = Counter(trial(kind, seed) for seed in range(60))
    assert set(outcomes) == {"accepted", "refused"}, "\n".join(outcomes)


@pytest.mark.parametrize("rule", ["acc data", "acc deepcopy(x)", "mpi stencil", "loop auto", "skip"])
def test_a_region_outside_any_procedure(rule, workspace):
    workspace.write("a.c", f"#pragma xev {rule}\nint x[9];\n")
    workspace.write("b.f90", f"module m\n!$xev {rule}\nreal x(9)\nend\n")
    assert "the rule raised" not in workspace.drive("dst", "-t", "a.c", "b.f90").stderr


def test_an_index_that_is_declared_in_its_own_loop(workspace):
    workspace.write("a.f90", "!$xev loop unroll(3)\ndo i = 1, 9\ninteger :: i\nprint *, i\nend do\nend\n")
    assert "a.f90:3:1: error: cannot apply" in workspace.failure("dst", "-t", "a.f90")
