import shutil
from pathlib import Path

from devices import compile_for_nvptx, run_with_shadows

TURBINE = Path(__file__).parents[2] / "examples" / "turbine"


def test_the_gpu_form_suits_a_device(workspace):
    shutil.copytree(TURBINE, workspace.folder, dirs_exist_ok=True)
    main = workspace.read("src/main.f").replace("NSTEP=20", "NSTEP=1")
    workspace.write("src/main.f", main.replace("      DO 200 N=", "!$xev acc data\n      DO 200 N=").encode())
    result = workspace.drive("build", "--system", "gpu")
    assert result.exit_code == 0, result.stderr
    assert "COPY(q, q0, w" in workspace.read("build/main.f")  # A rule by example makes the callees' kernels.
    Path("xev.toml").unlink()  # The shadows' run is no part of the project.
    sources = sorted(Path("build").glob("*.f"))
    assert run_with_shadows(workspace, sources).printed == workspace.printed(*sorted(Path("src").glob("*.f")))
    compile_for_nvptx(sources)
