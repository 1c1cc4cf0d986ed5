"""Each file in programs/ is transformed in both dialects, and must print what it did before.

A comment `expect: TEXT` gives text of the OpenACC output, and `OpenACC only` leaves out OpenMP.
"""

import re
from pathlib import Path

import pytest
from devices import compile_for_nvptx, run_with_shadows

PROGRAMS = [
    pytest.param(path, offload, id=f"{path.name}-{offload}")
    for path in sorted((Path(__file__).parent / "programs").iterdir())
    for offload in ("openacc", "openmp")
    if offload == "openacc" or "OpenACC only" not in path.read_text()
]


@pytest.mark.parametrize(("path", "offload"), PROGRAMS)
def test_program(path, offload, workspace):
    workspace.write("xev.toml", f'[system.gpu]\noffload = "{offload}"\n')
    output = workspace.transformed(path, "--system", "gpu")
    assert ("omp target" in output.lower()) == (offload == "openmp")
    code = re.sub(r"(?i)expect: .*|(&|\\)?\n\s*(.\$acc&)?|\s", "", output)
    for text in re.findall(r"expect: (.*?)(?: \*/)?$", output, re.M) if offload == "openacc" else ():
        assert text.replace(" ", "") in code, output
    sources = [Path("dst", path.name)]
    assert run_with_shadows(workspace, sources).printed == workspace.printed(path), output
    compile_for_nvptx(sources)
