"""Each file in cases/ is a whole program with a directive.

An `apply_` case must be transformed and print what the original prints, in each build that its macros
select. A `refuse_` case is a trap: it must be refused at a line, or else also print the same. One with a
comment `refused: TEXT` must be refused with that text in the message.
"""

import re
from pathlib import Path

import pytest

CASES = sorted((Path(__file__).parent / "cases").iterdir())


def code_of(text):
    return re.sub(r"(?im)^\s*(#\s*pragma\s+|[!c*]\$)xev.*|\s", "", text).lower()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, workspace):
    source = case.read_text(errors="replace")
    expected = re.search(r"refused: (.*?)(?: \*/)?$", source, re.M)
    result = workspace.drive("dst", "-t", case)
    if case.name.startswith("refuse_") and (expected or result.exit_code):
        assert result.exit_code == 1
        assert re.search(rf"{re.escape(case.name)}:\d+:\d+: error: cannot apply ", result.stderr)
        assert not expected or expected[1] in result.stderr
        assert not Path("dst", case.name).exists()
        return
    assert result.exit_code == 0, result.stderr
    macros = sorted(set(re.findall(r"#\s*if(?:n?def\s+|\s+!?defined\W+)(\w+)", source)))
    output = workspace.compared(case, builds=[(), *((f"-D{macro}",) for macro in macros)])
    assert code_of(output) != code_of(source)
    assert not re.search(r"(?im)^\s*(#\s*pragma\s+|[!c*]\$)xev", output)
