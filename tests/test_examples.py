import shutil
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def example(workspace):
    return lambda name: shutil.copytree(EXAMPLES / name, workspace.folder, dirs_exist_ok=True)


def test_each_system_gets_its_own_triple_loop(workspace, example):
    example("triple_loop")
    jam = workspace.transformed("triple_loop.f90", "--system", "jam")
    wide = workspace.transformed("triple_loop.f90", "--system", "wide")
    assert f"points computed: {138**3}".encode() in workspace.printed("dst/triple_loop.f90")
    assert "b(i + 1, j, k + 3) =" in jam
    assert "b(i + 7, j, k) =" in wide
    assert "k + 3" not in wide


def test_python_rule(workspace, example):
    example("python_rule")
    output = workspace.transformed("series.f90", "-r", "timing.py")
    assert "  real :: start, finish\n" in output
    assert "  call cpu_time(start)\n  do i = 1, 1000000\n" in output
    assert len(workspace.read("timing.py").splitlines()) <= 10


def test_xslt_rule(workspace, example):
    example("xslt_rule")
    output = workspace.transformed("squares.f90", "-r", "threads.xsl")
    assert "  end do\n!$omp end parallel do\n" in output
    assert "$xev" not in output


@pytest.mark.parametrize("stylesheet", ["as_text.xsl", "as_elements.xsl"])
def test_calls_go_around_each_c_loop_nest(workspace, example, stylesheet):
    example("loop_nests")
    assert workspace.drive("dst", "-t", "stencil.c", "-r", stylesheet).exit_code == 0
    marks = b"nest 1 begins\nnest 1 ends\nnest 2 begins\nnest 2 ends\n"
    assert workspace.printed("dst/stencil.c") == marks + workspace.printed("stencil.c")
    assert "    if (sum > 0) {\n" in workspace.read("dst/stencil.c")
