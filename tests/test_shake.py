"""`xevolver shake`, on programs that print a time of their own choosing, so that no test is timed."""

import json
import subprocess
from pathlib import Path

import pytest

from xevolver.cli.xevolver import xevolver

# Its "time" is the distance between two functions, which only padding changes.
PLACED = """
#include <stdio.h>
void first(void) { puts(""); }
void second(void) { puts("2"); }
int main(void) { printf("seconds: %ld\\n", BASE + ((char *)second - (char *)first)); }
"""
QUICK = ["--layouts", 4, "--runs", 1, "--cycle", 64, "--time", r"seconds: *(\S+)"]


@pytest.fixture(autouse=True)
def own_lock(tmp_path, monkeypatch):
    monkeypatch.setenv("XEV_TIMING_LOCK", str(tmp_path / "lock"))


def shake(workspace, *arguments, status=0):
    result = workspace.invoke(xevolver, "shake", *QUICK, *arguments)
    assert result.exit_code == status, result.output
    return result.stderr if status else result.stdout


def assembly(workspace, name, base, compiler="gcc"):
    source = workspace.write("placed.c", PLACED)
    subprocess.run([compiler, "-S", f"-DBASE={base}", source, "-o", name], check=True)
    return name


def test_assembly_files_are_compared(workspace):
    files = [("a.s", 9000), ("b $(c).s", 3000, "clang"), ("same.s", 9000), ("slow.s", 90000)]
    printed = shake(workspace, *(assembly(workspace, *file) for file in files))
    assert "b $(c).s is 2.9" in printed
    assert "same.s and a.s cannot be told apart" in printed
    assert "a.s is 9.9" in printed


@pytest.mark.parametrize("compiler", ["gcc", "gcc -pipe", "gcc -flto", "clang -Werror"])
def test_a_build_is_laid_out_afresh_in_copies_of_its_folder(workspace, compiler):
    workspace.write("code/placed.c", PLACED)
    workspace.write("code/Makefile", f"placed: placed.c\n\t{compiler} -DBASE=1000 $< -o $@\n".encode())
    (result,) = json.loads(shake(workspace, "code", "--run", "./placed", "--json"))["results"]
    distances = {seconds for (seconds,) in result["layouts"]}
    assert len(distances) > 1
    assert max(distances) - min(distances) < 64
    assert not Path("code/placed").exists()


def test_two_builds_of_one_fortran_file(workspace):
    workspace.write("a.F90", "print *, 'seconds:', TIME\nend\n")
    builds = [f'--build=gfortran -DTIME={time} "$SOURCE" -o "$APP"' for time in (3, 2)]
    assert "a.F90 #2 is 1.500 times as fast as a.F90 #1" in shake(workspace, "a.F90", *builds)


def test_the_cycle_is_estimated_and_the_wall_clock_read_by_default(workspace):
    result = workspace.invoke(xevolver, "shake", assembly(workspace, "a.s", 1), "--layouts=3", "--json")
    measured = json.loads(result.stdout)
    assert measured["cycle"] in (16, 32, 64, 128, 256, 512)
    assert [len(runs) for runs in measured["results"][0]["layouts"]] == [3, 3, 3]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["none.s"], 1, "none.s: error: no such file"),
        (["a.s", "--build", "echo why; exit 3"], 1, "exits with 3\n  why"),
        (["a.s", "--build", 'touch "$APP"'], 1, "nothing was moved"),
        (["a.s", "--build", "gcc a.s", "--run", "./a.out"], 1, 'did not write the program to "$APP"'),
        (["a.s", "--run", "echo seconds: soon"], 1, "prints no time"),
        (["a.s", "--time", "seconds"], 2, "one group"),
        (["a.s", "a.s", "--build=a", "--build=b", "--build=c"], 2, "one for each"),
    ],
)
def test_what_cannot_be_measured_is_reported(workspace, arguments, status, message):
    assembly(workspace, "a.s", 1)
    assert message in shake(workspace, *arguments, status=status)
