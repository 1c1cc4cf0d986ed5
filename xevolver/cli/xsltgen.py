"""The original Xevolver's `xsltgen` filter."""

import sys

import click

from xevolver.cli.common import SETTINGS, Command, version_option
from xevolver.cli.pipes import STDIN


@click.command(cls=Command, context_settings=SETTINGS)
@version_option
def xsltgen() -> None:
    """Print the stylesheet for the JSON definitions on standard input."""
    from xevolver.engine.xslt.xsltgen import NotAnObject, generate
    from xevolver.tree.diagnostics import XevError

    try:
        click.echo(generate(sys.stdin.buffer.read(), STDIN), nl=False)
    except XevError as error:
        click.echo(error.report(), err=True)
        sys.exit(2 if isinstance(error, NotAnObject) else 1)
