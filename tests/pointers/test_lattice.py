import shutil
import subprocess
from pathlib import Path

import pytest

FILES = ["main.c", "lattice.c", "step.c"]
AUTO = ["--auto", "--system", "cpu"]
THREADS = "#pragma omp parallel for"


@pytest.fixture(autouse=True)
def example(workspace):
    shutil.copytree(Path(__file__).parents[2] / "examples/lattice", workspace.folder, dirs_exist_ok=True)


def prints_the_same(workspace):
    before, after = ([f"{folder}/{name}" for name in FILES] for folder in ("src", "dst"))
    return workspace.printed(*before) == workspace.printed(*after) != b""


def test_the_step_runs_on_threads(workspace):
    assert not any("restrict" in path.read_text() for path in Path("src").iterdir())
    assert workspace.drive("dst", *AUTO).exit_code == 0
    assert THREADS in workspace.read("dst/step.c")
    assert prints_the_same(workspace)


def test_overlapping_arguments_leave_it_serial(workspace):
    workspace.write("src/main.c", workspace.read("src/main.c").replace("lattice.next", "lattice.cells"))
    assert workspace.drive("dst", *AUTO).exit_code == 0
    assert workspace.read("dst/step.c") == workspace.read("src/step.c")
    assert prints_the_same(workspace)


@pytest.mark.parametrize("given", [["step.c"], ["step.c", "main.c"], ["step.c", "lattice.c"]])
def test_part_of_the_program_is_not_enough(workspace, given):
    Path("xev.toml").unlink()
    assert workspace.drive("dst", "-t", *(f"src/{name}" for name in given), *AUTO).exit_code == 0
    assert "omp parallel" not in workspace.read("dst/step.c")


def test_a_static_namesake_is_no_definition(workspace):
    workspace.write("src/other.c", "static void elsewhere(void) {}\n")
    main = workspace.read("src/main.c").replace(
        "    return 0;", "    void elsewhere(void);\n    elsewhere();"
    )
    workspace.write("src/main.c", main)
    assert workspace.drive("dst", *AUTO).exit_code == 0
    assert "omp parallel" not in workspace.read("dst/step.c")


def test_a_second_program_counts_too(workspace):
    second = workspace.read("src/main.c").replace("lattice.next", "lattice.cells")
    workspace.write("src/in_place.c", second)
    assert workspace.drive("dst", *AUTO).exit_code == 0
    assert "omp parallel" not in workspace.read("dst/step.c")


def test_the_depfile_lists_the_callers(workspace):
    assert workspace.drive("dst", *AUTO, "--depfile", "all.d").exit_code == 0
    rules = workspace.read("all.d").replace("\\\n", "").splitlines()
    assert "src/main.c" in next(rule for rule in rules if rule.startswith("dst/step.c:"))


def test_a_changed_caller_outdates_the_cache(workspace, monkeypatch):
    monkeypatch.setenv("XEV_CACHE", str(workspace.folder / "cache"))
    for is_parallel in (True, False):
        subprocess.run(["xevdriver", "dst", *AUTO], check=True, capture_output=True)
        assert (THREADS in workspace.read("dst/step.c")) == is_parallel
        workspace.write("src/main.c", workspace.read("src/main.c").replace("lattice.next", "lattice.cells"))


def test_a_file_that_asks_nothing_depends_on_no_other(workspace):
    loop = "void clear(double *a)\n{\n#pragma xev loop unroll(2)\nfor (int i = 0; i < 8; i++) a[i] = 0;\n}\n"
    workspace.write("src/clear.c", loop)
    assert workspace.drive("dst", "--depfile", "all.d").exit_code == 0
    assert "dst/clear.c: \\\n src/clear.c \\\n xev.toml\n" in workspace.read("all.d").replace(
        f"{Path.cwd()}/", ""
    )


@pytest.mark.parametrize("is_tracked", [True, False])
def test_the_wrapper_trusts_other_files_only_with_a_depfile(workspace, is_tracked):
    command = ["xevcc", *AUTO, "gcc", "-fopenmp", "-S", "src/step.c", *["-MMD"] * is_tracked]
    subprocess.run(command, check=True, capture_output=True)
    assert ("GOMP_parallel" in workspace.read("step.s")) == is_tracked
    assert not is_tracked or "src/main.c" in workspace.read("step.d")
