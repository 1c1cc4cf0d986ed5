"""A full disk, Ctrl-C or `kill -9` leaves no partial output and no process."""

import os
import pty
import resource
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
from builds import run
from programs import squares

from xevolver.cli.pipes import src2xml
from xevolver.project import files

ENVIRONMENT = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
EXAMPLE = """
    program rule
    !$xev tgen src begin
      x = 1
    !$xev end tgen src
    !$xev tgen dst begin
      x = 2
    !$xev end tgen dst
    end
"""
WAITING = """
    import os, time
    from pathlib import Path
    from xevolver.api import Loop, rule

    @rule("my wait")
    def wait(loop: Loop):
        Path(f"{os.getpid()}.pid").touch()
        time.sleep(float(os.environ["SECONDS"]))
        return [loop]
"""


def listing():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def fill_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))


def heed_ctrl_c():
    """A shell has its background jobs ignore it, `make test &` among them."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def fails_cleanly(words, **options):
    done = subprocess.run(words.split(), env=ENVIRONMENT, stderr=subprocess.PIPE, text=True, **options)
    assert (done.returncode, done.stderr.count("error: ")) == (1, 1), done.stderr
    assert "Traceback" not in done.stderr and "Exception" not in done.stderr


@pytest.fixture
def inputs(workspace):
    workspace.write("a.f90", squares())
    workspace.write("rule.f90", EXAMPLE)
    workspace.write("a.xml", workspace.invoke(src2xml, "a.f90").stdout)
    workspace.write(
        "rule.xsl",
        '<stylesheet xmlns="http://www.w3.org/1999/XSL/Transform" version="1.0">'
        '<import href="identity.xsl"/></stylesheet>',
    )


@pytest.mark.parametrize(
    "words",
    [
        "xevdriver dst -t a.f90 --stamp stamp",
        "xevdriver dst -t a.f90 --trace steps",
        "xevfc gfortran -c a.f90",
        "xevfc --generate gen gfortran a.f90",
        "xevolver init",
        "xml2src out.f90",
        "xevtgen rule.f90 out.xsl",
        "xevparse a.f90 out.xml",
        "xevunparse a.xml out.f90",
        "xev_modgen rule.f90 out.xmod",
    ],
)
def test_a_full_disk_leaves_no_file(inputs, words):
    before = listing()
    with open("a.xml") as tree:
        fails_cleanly(words, stdin=tree, preexec_fn=fill_disk)
    assert listing() == before


@pytest.mark.parametrize(
    "words",
    ["src2xml a.f90", "xml2src", "xsltexec rule.xsl", "xevdriver dst -t a.f90 --diff", "xevolver rules"],
)
def test_a_full_disk_behind_standard_output_is_an_error(inputs, words):
    with open("a.xml") as tree, open("/dev/full", "w") as full:
        fails_cleanly(words, stdin=tree, stdout=full)


@pytest.mark.parametrize("command", ["verify", "tune"])
def test_a_full_disk_stops_a_check_or_a_search(workspace, command):
    workspace.write("src/a.f90", squares("loop unroll"))
    system = "[system.mine]\nbuild = 'gfortran a.f90'\nrun = './a.out'\n"
    workspace.write("xev.toml", f"[project]\nsources = ['src']\n{system}")
    before = listing()
    fails_cleanly(f"xevolver {command} --system mine", preexec_fn=fill_disk)
    assert {path: data for path, data in listing().items() if ".xev" not in path.parts} == before


def test_ctrl_c_during_a_write_keeps_the_old_file(workspace, monkeypatch):
    def interrupted(path, data):
        path.write_text("half")
        raise KeyboardInterrupt

    workspace.write("out", "old")
    monkeypatch.setattr(Path, "write_bytes", interrupted)
    with pytest.raises(KeyboardInterrupt):
        files.write_atomically(Path("out"), b"new text")
    assert listing() == {Path("out"): b"old"}


def test_ctrl_c_leaves_no_old_output_among_new_ones_that_need_it(workspace, monkeypatch):
    workspace.write("src/a.c", "double a[2][3];\nint main(void) { return a[0][1]; }\n")
    workspace.write("src/b.c", "extern double a[2][3];\nvoid f(void) { a[0][1] = 1; }\n")
    assert workspace.drive("dst", "-t", "src").exit_code == 0
    workspace.write("src/a.c", "#pragma xev layout permute(a, 2, 1)\n" + workspace.read("src/a.c"))
    replace = Path.replace

    def interrupted(path, target):
        written.append(target)
        if len(written) > 1:
            raise KeyboardInterrupt
        return replace(path, target)

    written = []
    monkeypatch.setattr(Path, "replace", interrupted)
    assert workspace.drive("dst", "-t", "src").exit_code == 1
    [left] = Path("dst").iterdir()
    assert "a[1][0]" in left.read_text()


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    raise TimeoutError


def is_running(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


@pytest.fixture
def waiting(workspace):
    for name in "abc":
        workspace.write(f"src/{name}.f90", squares("my wait"))
    workspace.write("rule.py", WAITING)
    return ["xevdriver", "dst", "-t", "src", "-r", "rule.py", "-j2"]


@pytest.mark.parametrize("how", ["Ctrl-C", "kill", "kill a worker"])
def test_workers_end_with_the_run(waiting, how):
    variables = {**ENVIRONMENT, "SECONDS": "100", "XEV_CACHE": "cache"}
    with subprocess.Popen(
        waiting, env=variables, stderr=subprocess.PIPE, start_new_session=True, preexec_fn=heed_ctrl_c
    ) as process:
        wait_until(lambda: len(list(Path().glob("*.pid"))) == 2)
        workers = [int(path.stem) for path in Path().glob("*.pid")]
        if how == "Ctrl-C":
            os.killpg(process.pid, signal.SIGINT)
        else:
            os.kill(process.pid if how == "kill" else workers[0], signal.SIGKILL)
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    wait_until(lambda: not any(map(is_running, workers)))
    assert process.returncode != 0
    assert not Path("dst").exists()
    run(*waiting, SECONDS="0", XEV_CACHE="cache")
    assert len(list(Path("dst").iterdir())) == 3


def test_a_long_run_shows_its_progress_on_a_terminal_only(waiting):
    ours, theirs = pty.openpty()
    subprocess.run(waiting, env={**ENVIRONMENT, "SECONDS": "0.5", "TERM": "xterm"}, stderr=theirs, check=True)
    os.close(theirs)
    assert b"1/3" in os.read(ours, 65536)
    os.close(ours)
    assert run(*waiting, SECONDS="0.3") == ""
