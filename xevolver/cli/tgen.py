"""The commands for rules by example: xevtgen, xev_modgen, xevparse and xevunparse."""

from pathlib import Path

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

_config_option = click.option("--config", metavar="FILE", help="More sentinels. Default: xevparse.toml.")


def _write(path: Path, data: bytes, *inputs: Path, is_source: bool = False) -> None:
    from xevolver.project.files import write_atomically
    from xevolver.project.languages import require_no_source

    if str(path) == "-":
        click.echo(data, nl=False)
    elif any(path.resolve() == given.resolve() for given in inputs):
        raise click.UsageError(f"{path} is the input, and would be overwritten")
    else:
        if not is_source:
            require_no_source(path)
        write_atomically(path, data, like=path)


@click.command(cls=Command, context_settings=SETTINGS)
@click.argument("rules", type=PATH)
@click.argument("output", metavar="[OUT.xsl]", required=False, type=PATH)
@click.option(
    "--from",
    "before",
    metavar="BEFORE",
    type=PATH,
    help="Draft a rule file from the edit that made RULES out of BEFORE, on standard output by default.",
)
@version_option
def xevtgen(rules: Path, output: Path | None, before: Path | None) -> None:
    """Compile a file of rules by example to a stylesheet, by default beside it."""
    from xevolver.project.by_example.stylesheet import generate

    with reporting(str(rules)):
        if before:
            from xevolver.project.by_example.draft import draft

            _write(output or Path("-"), draft(before, rules), before, rules, is_source=True)
            return
        if output is None:
            output = rules.parent / f"{rules.stem}.xsl"
            if output.is_file() and b"xevExamplesRan" not in output.read_bytes():
                raise click.UsageError(f"xevtgen did not write {output}; to replace it, give it as OUT.xsl")
        _write(output, generate(rules, output.parent), rules)


@click.command("xev_modgen", cls=Command, context_settings=SETTINGS)
@click.argument("rules", type=PATH)
@click.argument("module", metavar="MODULE.xmod", type=PATH)
@version_option
def xev_modgen(rules: Path, module: Path) -> None:
    """Add a file of rules by example to a module, which `!$xev use(MODULE)` then finds."""
    from xevolver.project.by_example.modules import SUFFIX, add_to_module

    if module.suffix != SUFFIX:
        raise click.UsageError(f"a module's name ends in {SUFFIX}")
    with reporting(str(rules)):
        add_to_module(rules, module)


@click.command(cls=Command, context_settings=SETTINGS)
@click.argument("file", type=PATH)
@click.argument("output", metavar="OUT.xml", type=PATH)
@_config_option
@compiler_options
@version_option
def xevparse(file: Path, output: Path, config: str | None, **options: tuple[str, ...]) -> None:
    """Write a source file's tree, with its directives parsed into clauses and blocks."""
    from xevolver.project.by_example.parsed import parse
    from xevolver.project.languages import Source
    from xevolver.tgen.renaming import configured
    from xevolver.tree.xmlio import dump

    with reporting(str(file)):
        source = Source.of_file(file, library_from(options, []))
        _write(output, dump(parse(source, configured(config))), file)


@click.command(cls=Command, context_settings=SETTINGS)
@click.argument("file", metavar="IN.xml", type=PATH)
@click.argument("output", type=PATH)
@_config_option
@version_option
def xevunparse(file: Path, output: Path, config: str | None) -> None:
    """Write the source of a tree from xevparse."""
    from xevolver.engine.source import write_tree
    from xevolver.project.by_example.parsed import unparsed
    from xevolver.tgen.renaming import configured
    from xevolver.tree.diagnostics import file_errors
    from xevolver.tree.xmlio import load

    with reporting(str(file)), file_errors(file):
        root = unparsed(load(file.read_bytes(), str(file)), str(file), configured(config))
        _write(output, write_tree(root), file, is_source=True)
