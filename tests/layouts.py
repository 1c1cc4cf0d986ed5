"""Whole programs for the layout rules. In their text, a line `--- name` starts a file."""

import re
import textwrap


def written(workspace, text, **holes):
    text = textwrap.dedent(text)
    for hole, value in holes.items():
        text = text.replace(f"<{hole}>", value)
    parts = re.split(r"^--- (\S+)\n", text, flags=re.M)[1:]
    for name, source in zip(parts[::2], parts[1::2], strict=True):
        workspace.write(f"src/{name}", source.encode())
    return [f"src/{name}" for name in parts[::2]]


def compared(workspace, text, **holes):
    """All the outputs' text, once the program has been seen to print what it did."""
    names = written(workspace, text, **holes)
    result = workspace.drive("dst", "-t", *names)
    assert result.exit_code == 0, result.stderr
    outputs = [name.replace("src/", "dst/") for name in names]
    new = "".join(map(workspace.read, outputs))
    before = workspace.printed_by_original(names)
    try:
        after = workspace.printed(*(name for name in outputs if not name.endswith(".h")))
    except AssertionError as error:
        error.add_note(new)
        raise
    assert before
    assert after == before, new
    return new


def refusal(workspace, text, **holes):
    """The message, which names a place."""
    names = written(workspace, text, **holes)
    result = workspace.drive("dst", "-t", *names)
    outputs = {path.name: path.read_text() for path in workspace.folder.glob("dst/*")}
    assert result.exit_code == 1, "".join(outputs.values())
    assert re.search(r"src/\w+\.\w+:\d+", result.stderr), result.stderr
    assert "the rule raised" not in result.stderr, result.stderr
    return result.stderr
