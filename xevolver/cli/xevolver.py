"""The `xevolver` command: listing rules, querying source and explaining loops."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from xevolver.cli import pipes, tgen
from xevolver.cli.check import check
from xevolver.cli.common import (
    PATH,
    SETTINGS,
    Command,
    compiler_options,
    library_from,
    reporting,
    version_option,
)
from xevolver.cli.shake import shake
from xevolver.cli.tuning import tune, verify
from xevolver.cli.xevdriver import xevdriver
from xevolver.cli.xsltgen import xsltgen

if TYPE_CHECKING:
    from xevolver.project.languages import Source

_STANDALONE = (xevdriver, pipes.src2xml, pipes.xml2src, pipes.xsltexec, xsltgen, pipes.xmlrebuild)
_BY_EXAMPLE = (tgen.xevtgen, tgen.xev_modgen, tgen.xevparse, tgen.xevunparse)


class _ListsStandalone(Command, click.Group):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands of their own"):
            formatter.write_dl(
                [
                    (command.name or "", command.get_short_help_str(80))
                    for command in (*_STANDALONE, *_BY_EXAMPLE)
                ]
                + [("xevfc, xevcc", "Stand before the compiler's name in a build.")]
            )


@click.group(cls=_ListsStandalone, context_settings=SETTINGS)
@version_option
def xevolver() -> None:
    """Keep one clean source, and move system-specific optimisation into rules."""


xevolver.add_command(check)
xevolver.add_command(shake)


xevolver.add_command(verify)
xevolver.add_command(tune)


@xevolver.command()
def init() -> None:
    """Write a starter xev.toml that fits the current folder."""
    from xevolver.project.starter import write_starter

    with reporting():
        click.echo(write_starter(Path()))


@xevolver.command("cmake-dir")
def cmake_dir() -> None:
    """Print the folder for CMake's Xevolver_DIR."""
    click.echo(Path(__file__).parents[1] / "cmake")


@xevolver.command()
@click.argument("words", metavar="[NAME]", nargs=-1)
@click.option(
    "-r",
    "--rules",
    "files",
    multiple=True,
    metavar="FILE",
    type=PATH,
    help="Also list this Python file's rules.",
)
@click.option("--system", metavar="NAME", help="Also list this system's rules.")
@click.option("--markdown", is_flag=True, help="Print a reference page.")
def rules(words: tuple[str, ...], files: tuple[Path, ...], system: str | None, markdown: bool) -> None:
    """List the rules, or those with NAME in theirs, each with its code before and after."""
    from textwrap import indent

    from xevolver.engine.registry import Registry
    from xevolver.project.config import Config

    with reporting():
        paths = (*Config.find(Path.cwd()).system(system).rules, *files)
        registry = Registry(path for path in paths if path.suffix.lower() == ".py")
        name = " ".join(words).lower()
        found = [rule for rule in registry.all() if name in rule.name]
        if not found:
            raise registry.unknown(name)
        if markdown:
            from xevolver.project.reference import reference_page

            click.echo(reference_page(found))
            return
        click.echo(
            "\n\n".join(
                f"{click.style(rule.usage, bold=True)}\n{indent(rule.documentation, '    ')}"
                for rule in found
            )
        )


@xevolver.command()
@click.argument("xpath")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=PATH)
@compiler_options
def query(xpath: str, files: tuple[Path, ...], **options: tuple[str, ...]) -> None:
    """Print `file:line:` and the source of each match of XPATH, in files and folders."""
    from xevolver.project.files import files_in
    from xevolver.project.languages import Source, is_source
    from xevolver.project.query import Query
    from xevolver.tree.diagnostics import XevError
    from xevolver.tree.text import encode

    failed = False
    with reporting():
        search = Query(xpath)
        paths = files_in(files, is_source)
        library = library_from(options, paths)
        for path in paths:
            try:
                root = Source.of_file(path, library).tree()
            except XevError as error:
                click.echo(error.report(str(path)), err=True)
                failed = True
                continue
            click.echo(encode("".join(f"{path}:{line}\n" for line in search.lines(root))), nl=False)
    sys.exit(int(failed))


@xevolver.command()
@click.argument("place", metavar="FILE[:LINE]")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--dot", is_flag=True, help="Instead, draw each procedure's task graph, for Graphviz.")
@click.option(
    "-r",
    "--rules",
    "files",
    multiple=True,
    metavar="FILE",
    type=PATH,
    help="Instead, say where the patterns of these rules by example match, or stop matching.",
)
@compiler_options
def explain(
    place: str, as_json: bool, dot: bool, files: tuple[Path, ...], **options: tuple[str, ...]
) -> None:
    """Report each loop's dependences, parallelism and strides, and which rules would apply or why not."""
    import json
    from dataclasses import asdict

    from xevolver.project.explain import loops as reports
    from xevolver.project.explain.text import nest_lines
    from xevolver.project.languages import Source
    from xevolver.tree.text import encode

    name, _, number = place.rpartition(":")
    path, line = (Path(name), int(number)) if name and number.isdecimal() else (Path(place), None)
    if dot and (as_json or files):
        raise click.UsageError("--dot cannot go with --json or -r")
    with reporting(str(path)):
        source = Source.of_file(path, library_from(options, _program_of(path)))
        if dot:
            from xevolver.project.explain import task_graphs

            click.echo(encode(task_graphs.dot(source.program(source.tree()), line)))
            return
        if files:
            _explain_patterns(source, files, line, as_json)
            return
        nests = reports.explain(source.program(source.tree()), line)
    if as_json:
        whole = {"format": reports.FORMAT_VERSION, "file": str(path), "nests": list(map(asdict, nests))}
        click.echo(json.dumps(whole, indent=2))
    else:
        text = "\n".join(line for nest in nests for line in nest_lines(nest, str(path)))
        click.echo(encode(text or f"{path}: no loops\n"), nl=False)


def _program_of(path: Path) -> list[Path]:
    """The project's sources if the file is among them, as for `xevdriver`."""
    from xevolver.project.config import Config
    from xevolver.project.files import files_in

    known = files_in(Config.find(Path.cwd()).sources)
    others = [file for file in known if file.resolve() != path.resolve() and file.is_file()]
    return [path, *others] if any(file.resolve() == path.resolve() for file in known) else [path]


def _explain_patterns(source: "Source", files: tuple[Path, ...], line: int | None, as_json: bool) -> None:
    from xevolver.project.by_example.passes import pattern_reports
    from xevolver.tree.text import encode

    if as_json:
        raise click.UsageError("--json reports on loops, and cannot go with -r")
    lines = pattern_reports(source, files, line) or [f"{source.path}: nothing here starts like a pattern"]
    click.echo(encode("\n".join(lines)))


@xevolver.command("test")
@click.argument("rule", type=PATH)
@compiler_options
def run_cases(rule: Path, **options: tuple[str, ...]) -> None:
    """Run the cases in the folder RULE.cases: NAME.before.f90 must become NAME.after.f90, or else stay."""
    from xevolver.project.cases import results
    from xevolver.tree.text import encode

    failures = 0
    with reporting():
        for case, problem in results(rule, library_from(options, [])):
            click.echo(encode(f"{case}: FAILED\n{problem}" if problem else f"{case}: ok"))
            failures += bool(problem)
    sys.exit(int(failures > 0))
