import re
import shutil
from pathlib import Path

import pytest

TURBINE = Path(__file__).parents[2] / "examples" / "turbine"


def sources(folder):
    return sorted(Path(folder).glob("*.f"))


@pytest.fixture
def built(workspace):
    """The text that a system makes of the solver, once it has printed what the source prints."""

    def run(system):
        shutil.copytree(TURBINE, workspace.folder, dirs_exist_ok=True)
        workspace.write("src/main.f", workspace.read("src/main.f").replace("NSTEP=20", "NSTEP=2").encode())
        result = workspace.drive("build", "--system", system)
        assert result.exit_code == 0, result.stderr
        assert "warning" not in result.stderr
        expected = workspace.printed(*sources("src"))
        assert b"PASSED" in expected
        assert workspace.printed(*sources("build")) == expected
        return "".join(path.read_text() for path in sources("build"))

    return run


@pytest.mark.parametrize(
    ("system", "directive"),
    [("cpu", r"!\$omp parallel do"), ("sx9", "!CDIR NODEP"), ("aurora", r"!NEC\$ ivdep")],
)
def test_built_in_systems(built, system, directive):
    assert len(re.findall(f"(?im)^{directive}", built(system))) >= 20


def test_one_short_rule_gives_every_nest_its_gpu_form(built, workspace):
    text = built("gpu")
    assert len(workspace.read("gpu_form.f").splitlines()) <= 36
    nests = sum(path.read_text().count("C$XEV KERNEL") for path in sources("src"))
    assert nests >= 20
    assert len(re.findall(r"DO \d+ I=1,INUM\n!\$ACC LOOP SEQ\n +DO \d+ L=", text)) == nests
    assert text.count("!$ACC PARALLEL LOOP GANG VECTOR COLLAPSE(4)") == nests
