"""A rule file's own test cases."""

import difflib
from collections.abc import Iterator
from pathlib import Path

from xevolver.engine.source import write_tree
from xevolver.fortran.library import Library
from xevolver.project.config import Config
from xevolver.project.languages import Source
from xevolver.project.transform import Transformer
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.text import decode


def results(rule: Path, library: Library) -> Iterator[tuple[Path, str]]:
    """Each case, and what is wrong with it."""
    transformer = Transformer([rule], Config.find(Path.cwd()).system(None), library)
    folder = rule.with_suffix(".cases")
    cases = sorted(folder.glob("*.before.*"))
    if not cases:
        hint = f"put NAME.before.f90 in {folder}, with NAME.after.f90 unless the rule must leave it alone"
        raise XevError("this rule has no cases", Location(str(rule)), hint)
    for before in cases:
        after = before.with_name(".after.".join(before.name.rsplit(".before.", 1)))
        try:
            source = Source.of_file(before, library)
            wanted = Source.of_file(after, library) if after.exists() else source
            got = Source.of(transformer.transform(source.data, before, []), before, library)
            lines = difflib.unified_diff(_lines(wanted), _lines(got), str(wanted.path), "result", lineterm="")
            yield before, "\n".join(lines)
        except XevError as error:
            yield before, error.report(str(before))


def _lines(source: Source) -> list[str]:
    """Layout does not count."""
    lines = decode(write_tree(source.tree(), reformat=True)).splitlines()
    return [line.strip() for line in lines if line.strip()]
