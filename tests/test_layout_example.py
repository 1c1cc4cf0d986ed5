"""The particle code, with its data laid out in other ways."""

import shutil
from pathlib import Path

import pytest

FILES = ["state.f90", "setup.f90", "fields.f90", "motion.f90", "main.f90"]


@pytest.mark.parametrize("system", ["cpu_layout", "gpu_layout"])
def test_the_particles_move_alike(workspace, system):
    shutil.copytree(Path(__file__).parents[1] / "examples" / "particles", ".", dirs_exist_ok=True)
    for name, old, new in [("main", "per_side = 64", "per_side = 32"), ("fields", "= 60", "= 20")]:
        workspace.write(f"src/{name}.f90", workspace.read(f"src/{name}.f90").replace(old, new).encode())
    result = workspace.drive("dst", "--system", system)
    assert result.exit_code == 0, result.stderr
    before, after = (workspace.printed(*(f"{top}/{name}" for name in FILES)) for top in ("src", "dst"))
    assert b"passed" in before
    assert after == before
    assert "p_vx(k) + dt*ex" in workspace.read("dst/motion.f90")
    assert "allocate (grid%e(0:nx - 1, 0:ny - 1, 2))" in workspace.read("dst/setup.f90")
