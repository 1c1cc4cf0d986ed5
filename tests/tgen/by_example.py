"""Short ways to write rule files and the programs that they apply to."""

import textwrap
from pathlib import Path


def program(text):
    """A line that starts with `@` is a `tgen` directive."""
    lines = textwrap.dedent(text).strip("\n").split("\n")
    body = "".join(f"!$xev tgen {line[1:]}\n" if line.startswith("@") else f"{line}\n" for line in lines)
    return f"program p\n{body}end program p\n"


def rule(source, destination, options=""):
    return f"@src {options} begin\n{source}\n@end dst begin\n{destination}\n@end\n"


def swap(source, destination, options=""):
    return f"@trans exp src(`{source}`) dst(`{destination}`) {options}\n"


def squeezed(text):
    return [line for line in ("".join(line.split()) for line in text.split("\n")) if line]


def applied(workspace, rules, code):
    """The lines of the rewritten program's body, without blanks."""
    workspace.write("rule.f90", program(rules))
    workspace.write("a.f90", program(code))
    result = workspace.drive("dst", "-r", "rule.f90", "-t", "a.f90")
    assert result.exit_code == 0, result.stderr
    return squeezed(workspace.read("dst/a.f90"))[1:-1]


LOOP_INV = (Path(__file__).parents[2] / "examples/by_example/loop_inv.f90").read_text()
