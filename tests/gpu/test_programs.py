"""Each file in programs/ is transformed in both dialects, and must print what it did before.

A comment `expect: TEXT` gives text of the OpenACC output.
The comment `OpenACC only` or `OpenMP only` leaves out the other.
"""

import re
from pathlib import Path

import pytest
from devices import compile_for_nvptx, run_with_shadows

PROGRAMS = sorted((Path(__file__).parent / "programs").iterdir())


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.name)
def test_program(path, workspace):
    expected, outputs = workspace.printed(path), [Path("dst", path.name)]
    assert expected
    only = re.search(r"(OpenACC|OpenMP) only", path.read_text())
    for offload in [only[1].lower()] if only else ["openacc", "openmp"]:
        workspace.write("xev.toml", f'[system.gpu]\noffload = "{offload}"\n')
        result = workspace.drive("dst", "-t", path, "--system", "gpu")
        assert result.exit_code == 0, result.stderr
        output = outputs[0].read_text()
        assert ("omp target" in output.lower()) == (offload == "openmp")
        code = re.sub(r"(?i)expect: .*|(&|\\)?\n\s*(.\$acc&)?|\s", "", output)
        for text in re.findall(r"expect: (.*?)(?: \*/)?$", output, re.M) if offload == "openacc" else ():
            assert text.replace(" ", "") in code, output
        assert workspace.printed(*outputs) == expected, output
        assert run_with_shadows(workspace, outputs).printed == expected, output
        compile_for_nvptx(outputs)
