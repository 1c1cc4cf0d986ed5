"""What the commands share: options, and how errors end them."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from xevolver import __version__

if TYPE_CHECKING:
    from xevolver.fortran.library import Library
    from xevolver.project.flags import Flags

Function = TypeVar("Function", bound=Callable[..., Any])
SETTINGS: dict[str, Any] = {"help_option_names": ["-h", "--help"]}
PATH = click.Path(path_type=Path, readable=False)
"""The shell completes it. What is wrong with a file is reported when it is opened."""
version_option = click.version_option(__version__, "-v", "--version", message="Xevolver %(version)s")


class Command(click.Command):
    """It ends with a message, and no traceback, when the system fails it: above all, on a full disk."""

    def main(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().main(*arguments, **options)
        except OSError as error:
            click.echo(
                f"{error.filename or self.name}: error: {(error.strerror or str(error)).lower()}", err=True
            )
            with suppress(OSError):  # Python would try again to print what is left.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(1)


def compiler_options(command: Function) -> Function:
    for option in (
        click.option(
            "-f",
            "forms",
            multiple=True,
            metavar="FLAG",
            help="-ffixed-form, -ffree-form, -ffixed-line-length-N, -ffree-line-length-N, "
            "-fno-automatic or -fno-strict-aliasing.",
        ),
        click.option(
            "-D", "defines", multiple=True, metavar="NAME[=TEXT]", help="A macro, as for the compiler."
        ),
        click.option(
            "-I",
            "includes",
            multiple=True,
            metavar="DIR",
            help="Where included files and modules' sources are.",
        ),
    ):
        command = option(command)
    return command


def flags_from(options: dict[str, tuple[str, ...]], base: "Flags | None" = None) -> "Flags":
    from xevolver.project.flags import Flags

    letters = {"includes": "-I", "defines": "-D", "forms": "-f"}
    try:
        return (base or Flags()).extended(
            letters[name] + value for name in letters for value in options[name]
        )
    except ValueError as error:
        raise click.UsageError(str(error)) from None


def library_from(options: dict[str, tuple[str, ...]], inputs: list[Path]) -> "Library":
    from xevolver.fortran.library import Library

    flags = flags_from(options)
    return Library(inputs, flags.include_folders, flags.defines, flags.forms)


@contextmanager
def reporting(path: str | None = None) -> Iterator[None]:
    """End the command with a located message and status 1."""
    from xevolver.tree.diagnostics import XevError, resource_errors

    try:
        with resource_errors():
            yield
    except XevError as error:
        click.echo(error.report(path), err=True)
        sys.exit(1)
