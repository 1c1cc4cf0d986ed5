"""A reference page in Markdown, from the rules' own signatures and docstrings."""

from collections.abc import Sequence
from itertools import groupby

from xevolver.engine.rule import Rule

_OPENING = """# Rule reference

Write `!$xev RULE` in Fortran, or `#pragma xev RULE` in C. `xevolver rules --markdown` makes this page
from the rules themselves."""


def reference_page(rules: Sequence[Rule]) -> str:
    parts = [_OPENING]
    for module, members in groupby(rules, key=lambda rule: rule.name.split()[0]):
        parts.append(f"## {module}")
        for rule in members:
            summary, _, rest = rule.documentation.partition("\n\n")
            scope = "; may change any file" * rule.is_whole_program
            parts += f"### `{rule.usage}`", f"{summary}\n\n*Target: {rule.target.description}{scope}.*"
            parts += [f"```text\n{rest}\n```"] * bool(rest)
    return "\n\n".join(parts)
