"""For each built-in system, the turbine prints what its source prints."""

import re
import shutil
from pathlib import Path

import pytest
from devices import compile_for_nvptx, run_with_shadows

TURBINE = Path(__file__).parents[2] / "examples" / "turbine"
DIRECTIVES = {"cpu": r"!\$omp parallel do", "sx9": "!CDIR NODEP", "aurora": r"!NEC\$ ivdep"}


def sources(folder):
    return sorted(Path(folder).glob("*.f"))


@pytest.fixture
def expected(workspace):
    """What two steps of the source print."""
    shutil.copytree(TURBINE, workspace.folder, dirs_exist_ok=True)
    workspace.write("src/main.f", workspace.read("src/main.f").replace("NSTEP=20", "NSTEP=2").encode())
    printed = workspace.printed(*sources("src"))
    assert b"PASSED" in printed
    return printed


def built(workspace, system):
    result = workspace.drive(system, "--system", system)
    assert result.exit_code == 0, result.stderr
    assert "warning" not in result.stderr
    return "".join(path.read_text() for path in sources(system))


def test_processors_and_vector_machines(workspace, expected):
    for system, directive in DIRECTIVES.items():
        assert len(re.findall(f"(?im)^{directive}", built(workspace, system))) >= 20, system
        assert workspace.printed(*sources(system)) == expected, system


def test_one_short_rule_gives_every_nest_a_form_that_suits_a_device(workspace, expected):
    main = workspace.read("src/main.f").replace("      DO 200 N=", "!$xev acc data\n      DO 200 N=")
    workspace.write("src/main.f", main.encode())
    text = built(workspace, "gpu")
    assert len(workspace.read("gpu_form.f").splitlines()) <= 36
    nests = sum(path.read_text().count("C$XEV KERNEL") for path in sources("src"))
    assert nests >= 20
    assert len(re.findall(r"DO \d+ I=1,INUM\n!\$ACC LOOP SEQ\n +DO \d+ L=", text)) == nests
    assert text.count("!$ACC PARALLEL LOOP GANG VECTOR COLLAPSE(4)") == nests
    assert "COPY(q, q0, w" in workspace.read("gpu/main.f")  # A rule by example makes the callees' kernels.
    assert workspace.printed(*sources("gpu")) == expected
    Path("xev.toml").unlink()  # The shadows' run is no part of the project.
    assert run_with_shadows(workspace, sources("gpu")).printed == expected
    compile_for_nvptx(sources("gpu"))
