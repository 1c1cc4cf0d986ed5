"""`xevolver check`."""

import sys
from pathlib import Path

import click

from xevolver.cli.common import PATH, compiler_options, library_from, reporting


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=PATH)
@click.option("--restricted-c", is_flag=True, help="Report what defeats the pointer analysis of C.")
@compiler_options
def check(files: tuple[Path, ...], restricted_c: bool, **options: tuple[str, ...]) -> None:
    """Report what keeps rules from a program's loops, in files and folders, with the rewrite that helps."""
    if not restricted_c:
        raise click.UsageError("say what to check: --restricted-c")
    from xevolver.project.files import files_in
    from xevolver.project.languages import is_c, is_source
    from xevolver.project.restricted_c.check import findings
    from xevolver.tree.diagnostics import Location, XevError, file_errors

    with reporting():
        paths = files_in(files, is_source)
        for path in paths:
            with file_errors(path):
                path.open().close()
        if not any(is_c(path) and is_source(path) for path in paths):
            raise XevError("there is no C source to check", Location(str(files[0])))
        found = findings(library_from(options, paths))
    for finding in found:
        click.echo(finding.report(), err=True)
    counts = {kind: sum(f.fault.severity == kind for f in found) for kind in ("error", "warning")}
    click.echo(", ".join(f"{count} {kind}{'s' * (count != 1)}" for kind, count in counts.items()))
    sys.exit(int(counts["error"] > 0))
