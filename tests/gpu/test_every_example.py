"""Each example, for each built-in system, passes its own check and prints what its source prints.

The turbine has tests of its own.
"""

import shutil
from pathlib import Path

import pytest
from devices import compile_for_nvptx, printed_on_host, run_with_shadows

EXAMPLES = Path(__file__).parents[2] / "examples"
SOURCES = {
    "particles": [f"src/{name}.f90" for name in ("state", "setup", "fields", "motion", "main")],
    "heat": ["heat.f90"],
    "poisson": ["poisson.c"],
}
SHORTER = {
    "particles": [
        ("src/main.f90", "per_side = 64", "per_side = 32"),
        ("src/fields.f90", "sweeps = 60", "sweeps = 20"),
    ],
}
MARKS = {"cpu": "omp parallel", "gpu": "acc parallel", "sx9": "cdir", "aurora": "nec"}


def prepare(example, workspace):
    shutil.copytree(EXAMPLES / example, workspace.folder, dirs_exist_ok=True)
    for name, old, new in SHORTER.get(example, ()):
        workspace.write(name, workspace.read(name).replace(old, new).encode())


def build(example, system, workspace):
    result = workspace.drive(system, "--system", system)
    assert result.exit_code == 0, result.stderr
    assert "warning" not in result.stderr
    return [Path(system, Path(name).name) for name in SOURCES[example]]


@pytest.mark.parametrize("example", SOURCES)
def test_every_system(example, workspace):
    prepare(example, workspace)
    expected = printed_on_host(SOURCES[example])
    for system, mark in MARKS.items():
        outputs = build(example, system, workspace)
        assert any(mark in path.read_text().lower() for path in outputs), system
        assert printed_on_host(outputs) == expected, system
        if system == "gpu":
            assert run_with_shadows(workspace, outputs).printed == expected
            compile_for_nvptx(outputs)


@pytest.mark.parametrize("offload", ["openacc", "openmp"])
@pytest.mark.parametrize("example", ["particles", "poisson"])
def test_a_data_region_saves_transfers(example, offload, workspace):
    prepare(example, workspace)
    config = workspace.read("xev.toml").replace(
        "[system.gpu.tags]", f'[system.gpu]\noffload = "{offload}"\n[system.gpu.tags]'
    )
    runs = []
    for text in (config, config.replace('time_loop = ["acc', 'unused = ["acc')):
        workspace.write("xev.toml", text)
        runs.append(run_with_shadows(workspace, build(example, "gpu", workspace)))
    kept, moved = runs
    assert b"passed" in kept.printed
    assert kept.printed == moved.printed
    assert kept.copied < moved.copied / 3
