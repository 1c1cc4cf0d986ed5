import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest
from distributed import LocalCluster
from projects import command, pretending, project  # noqa: F401

from xevolver.project.verify.processes import OutOfTime, execute, machine

pytestmark = pytest.mark.usefixtures("project")

ALONE = "flock -n $XEV_PROJECT/busy sh -c 'sleep 0.1; ./app'"
"""Fails if another run is going on."""


def wait_until(condition):
    end = time.time() + 120
    while not condition():
        assert time.time() < end
        time.sleep(0.02)


def is_free(path):
    return subprocess.run(["flock", "-n", path, "true"], check=False).returncode == 0


@contextmanager
def worker(address, name):
    words = ["worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
    words += ["--dashboard-address", "127.0.0.1:0"]
    environment = {**os.environ, "WORKER": name}
    with subprocess.Popen([sys.executable, "-m", "dask", *words], env=environment) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_cluster_finishes_when_a_worker_is_killed_midway(workspace):
    stall = "if mkdir $XEV_PROJECT/once; then flock $XEV_PROJECT/stalled sh -c '{}; sleep 1000'; fi"
    stall = stall.format("echo $WORKER > $XEV_PROJECT/victim")
    build = f"if grep -q '= 40' main.c; then {stall}; fi; gcc main.c -o app"
    build = f"echo $WORKER >> $XEV_PROJECT/builders; {build}"
    pretending(workspace, "save(tune(10, 20, 30, 40, 5, 15))", build=build, run=ALONE)
    victim = workspace.write("victim", "")
    with ExitStack() as stack:
        cluster = stack.enter_context(
            LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0")
        )
        workers = {name: stack.enter_context(worker(cluster.scheduler_address, name)) for name in "ab"}
        cluster.wait_for_workers(2, timeout=120)

        def kill_the_stalled():
            wait_until(victim.read_text)
            workers[victim.read_text().strip()].kill()

        killing = stack.enter_context(ThreadPoolExecutor(1)).submit(kill_the_stalled)
        said = command(workspace, "tune", "--scheduler", cluster.scheduler_address)
        killing.result()
    assert "trials: 6 measured\n" in said
    assert "saving = 40 (1.67x)" in said
    assert set(workspace.read("builders").split()) == {"a", "b"}
    wait_until(lambda: is_free("stalled"))  # The dead worker's build has not outlived it.


def test_a_scheduler_that_does_not_answer_is_an_error(workspace):
    pretending(workspace, "save(tune(10, 20))")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        said = command(workspace, "tune", "--budget", 2, "--scheduler", address, status=1)
    assert f"{address}: error: cannot reach the scheduler" in said


def test_a_timed_run_keeps_other_processes_out():
    trying = "import time; from xevolver.project.verify.processes import machine\n"
    trying += "with machine({}, time.time() + 0.3): pass"

    def gets_in(is_timed):
        done = subprocess.run(
            [sys.executable, "-c", trying.format(is_timed)], capture_output=True, check=False
        )
        return b"OutOfTime" not in done.stderr and done.returncode == 0

    with machine(is_timed=True):
        assert (gets_in(True), gets_in(False)) == (False, False)
    with machine(is_timed=False):
        assert (gets_in(True), gets_in(False)) == (False, True)


def test_a_run_that_ignores_requests_is_stopped_with_its_children(workspace):
    line = "trap '' TERM; flock held sleep 1000 & sleep 1000"
    with (workspace.folder / "out").open("wb") as out:
        assert execute(line, workspace.folder, {}, (out, out), limit=0.3).status is None
        with pytest.raises(OutOfTime):
            execute(line, workspace.folder, {}, (out, out), deadline=time.time() + 0.3)
    wait_until(lambda: is_free("held"))
