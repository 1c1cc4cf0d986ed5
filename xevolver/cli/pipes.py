"""The original Xevolver's filters: src2xml, xml2src, xsltexec and xmlrebuild."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from xevolver.cli.common import (
    PATH,
    SETTINGS,
    Command,
    compiler_options,
    library_from,
    reporting,
    version_option,
)

if TYPE_CHECKING:
    from xevolver.engine.xslt.stylesheet import Stylesheet
    from xevolver.project.languages import Source
    from xevolver.tree.vocabulary import Element

STDIN = "<stdin>"


def _switch(context: click.Context, parameter: click.Parameter, value: str) -> bool:
    """The original's BOOL: true, false or a number."""
    value = value.removeprefix("=")
    return int(value) != 0 if value.isdecimal() else bool(click.BOOL.convert(value, parameter, context))


class _IgnoresRoseOptions(Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, [argument for argument in args if not argument.startswith("-rose:")])


def _put_tree(root: "Element") -> None:
    from xevolver.tree.diagnostics import XevError
    from xevolver.tree.xmlio import dump

    encoding = os.environ.get("XEV_ENCODE") or "UTF-8"
    try:
        click.echo(dump(root, encoding), nl=False)
    except LookupError:
        raise XevError(f"XEV_ENCODE names an unknown encoding, {encoding}") from None


@contextmanager
def _tree_on_stdin() -> Iterator["Element"]:
    """Errors in it are located in the XML, not in the source that it came from."""
    from xevolver.tree.diagnostics import Location, XevError
    from xevolver.tree.vocabulary import Element
    from xevolver.tree.xmlio import load, tidy

    with reporting(STDIN):
        try:
            yield tidy(load(sys.stdin.buffer.read(), STDIN))
        except XevError as error:
            for position, place in enumerate(error.places):
                if isinstance(place, Element):
                    error.message += f" (at {place.getroottree().getpath(place)[-200:]})"
                    error.places[position] = Location(STDIN, place.sourceline or 1, 1)
            raise


def _is_parsed(root: "Element") -> bool:
    """Whether it has the form of xevparse."""
    return root.find("*/xev_pragma") is not None


def _printable(root: "Element") -> "Element":
    if not _is_parsed(root):
        return root
    from xevolver.project.by_example.parsed import unparsed
    from xevolver.tgen.renaming import configured

    return unparsed(root, STDIN, configured(None))


@click.command(cls=_IgnoresRoseOptions, context_settings=SETTINGS)
@click.argument("files", metavar="FILE", nargs=-1, required=True, type=PATH)
@click.option(
    "-F",
    "--check_fortran_pragma",
    default="true",
    metavar="BOOL",
    callback=_switch,
    help="Make elements of !$xev lines. Default: true.",
)
@click.option(
    "-U",
    "--unparse_fortran_pragma",
    default="false",
    metavar="BOOL",
    callback=_switch,
    help="Have those print as !pragma lines. Default: false.",
)
@compiler_options
@version_option
def src2xml(
    files: tuple[Path, ...],
    check_fortran_pragma: bool,
    unparse_fortran_pragma: bool,
    **options: tuple[str, ...],
) -> None:
    """Print a source file's tree as XML. Further files are only searched for the modules that it uses."""
    from xevolver.fortran.read.notes import PragmaOptions
    from xevolver.project.languages import Source

    with reporting(str(files[0])):
        source = Source.of_file(files[0], library_from(options, list(files[1:])))
        _put_tree(source.tree(pragmas=PragmaOptions(check_fortran_pragma, unparse_fortran_pragma)))


@click.command(cls=Command, context_settings=SETTINGS)
@click.argument("outfile", required=False, type=PATH)
@click.option("--reformat", is_flag=True, help="Print from the tree alone, ignoring the source text in it.")
@version_option
def xml2src(outfile: Path | None, reformat: bool) -> None:
    """Print the tree on standard input as source, to OUTFILE or standard output."""
    from xevolver.engine.source import write_tree
    from xevolver.project.files import write_atomically

    with _tree_on_stdin() as root:
        source = write_tree(_printable(root), reformat)
        if outfile is None or str(outfile) == "-":
            click.echo(source, nl=False)
        elif outfile.exists() and not outfile.is_file() and not outfile.is_dir():
            outfile.write_bytes(source)  # A device or a pipe, which must not be replaced.
        else:
            write_atomically(outfile.resolve() if outfile.is_symlink() else outfile, source, like=outfile)


@click.command(cls=Command, context_settings=SETTINGS)
@click.argument("stylesheet", metavar="RULES.xsl", type=PATH)
@click.option(
    "-L", "--libdir", metavar="PATH", help="Folders to seek imports in. Default: $XEVXML_LIBRARY_PATH."
)
@compiler_options
@version_option
def xsltexec(stylesheet: Path, libdir: str | None, **options: tuple[str, ...]) -> None:
    """Apply a stylesheet to the tree on standard input, and print the new tree."""
    from xevolver.engine.xslt.stylesheet import Stylesheet, library_path

    with reporting():
        sheet = Stylesheet(stylesheet, library_path(libdir))
    with _tree_on_stdin() as root:
        for stage in sheet.stages:
            root = _executed(stage, root, options)
        _put_tree(root)


def _executed(sheet: "Stylesheet", root: "Element", options: dict[str, tuple[str, ...]]) -> "Element":
    """A tree from xevparse keeps that form."""
    from xevolver.engine.xslt.requests import REQUEST
    from xevolver.project.languages import Source

    messages: list[str] = []
    result = root
    is_parsed = _is_parsed(root)
    if not sheet.examples:
        with reporting(root.get("file") or STDIN):
            result = sheet.apply(root)
        click.echo("".join(f"{message}\n" for message in sheet.messages), err=True, nl=False)
        if result.find(f".//{REQUEST}") is None:
            return result
    if is_parsed:
        from xevolver.project.by_example.parsed import parsed, plain

        result, root = plain(result, STDIN), plain(root, STDIN)
    source = Source.of_tree(root, library_from(options, []))
    if sheet.examples:
        with reporting(str(source.path)):
            result = sheet.examples.apply(source.rebuilt(root) if is_parsed else root, source, messages)
        click.echo("".join(f"{message}\n" for message in messages), err=True, nl=False)
        if not sheet.examples.has_fired and not is_parsed:
            return result
    with reporting(str(source.path)):
        result = source.rebuilt(_fulfilled(result, source))
        return parsed(result, source) if is_parsed else result


def _fulfilled(result: "Element", source: "Source") -> "Element":
    """With the rules that the library's modes asked for applied."""
    from xevolver.engine.registry import Registry
    from xevolver.engine.steps import Planner
    from xevolver.engine.xslt.fulfil import fulfil

    warnings: list[str] = []
    result = fulfil(result, source, Planner(Registry(), {}), warnings)
    for warning in warnings:
        click.echo(warning, err=True)
    return result


@click.command(cls=Command, context_settings=SETTINGS)
@compiler_options
@version_option
def xmlrebuild(**options: tuple[str, ...]) -> None:
    """Print the tree on standard input and parse it again, which turns raw text into elements."""
    from xevolver.project.languages import Source

    with _tree_on_stdin() as root:
        root = _printable(root)
        source = Source.of_tree(root, library_from(options, []))
    with reporting(f"{source.path} (as rebuilt)"):
        _put_tree(source.rebuilt(root))
