"""The main job."""

import gc
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import click

from xevolver.cli import YOUNG_OBJECTS
from xevolver.cli.common import (
    PATH,
    SETTINGS,
    Command,
    compiler_options,
    flags_from,
    reporting,
    version_option,
)

_TARGET = ("-t", "--target")


class _SeveralTargets(Command):
    """Lets `-t` take every path up to the next option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spread: list[str] = []
        is_in_targets = False
        for argument in args:
            if argument.startswith("-"):
                is_in_targets = argument.startswith(_TARGET)
            elif is_in_targets and spread[-1] not in _TARGET:
                spread.append("-t")
            spread.append(argument)
        return super().parse_args(ctx, spread)


@click.command(cls=_SeveralTargets, context_settings=SETTINGS)
@click.argument("destination", metavar="DST", type=PATH)
@click.option(
    *_TARGET,
    "targets",
    multiple=True,
    metavar="SRC...",
    type=PATH,
    help="Files and folders. Default: the sources in xev.toml.",
)
@click.option("-r", "--rules", multiple=True, metavar="FILE", type=PATH, help="A file of rules, or a module.")
@click.option("--system", metavar="NAME", help="The system in xev.toml whose tags and rules apply.")
@click.option("--auto", is_flag=True, help="Treat each nest as if it had the `kernel` tag.")
@click.option("--script", metavar="FILE.py", type=PATH, help="Run its transform(file) on each source first.")
@click.option("--trace", metavar="DIR", type=PATH, help="Keep the source after each step in this folder.")
@click.option(
    "--depfile", metavar="FILE", type=PATH, help="List what the outputs depend on, for Make or Ninja."
)
@click.option("--stamp", metavar="FILE", type=PATH, help="Touch it on success. It is the depfile's target.")
@click.option("--diff", is_flag=True, help="Also print what changed.")
@click.option(
    "--full-summary", is_flag=True, envvar="XEV_FULL_SUMMARY", help="List every loop, however many there are."
)
@click.option("--no-cache", is_flag=True, help="Neither use nor keep results, as XEV_CACHE=off has it.")
@click.option(
    "-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="Processes. Default: as many as pay off."
)
@compiler_options
@version_option
def xevdriver(
    destination: Path,
    targets: tuple[Path, ...],
    rules: tuple[Path, ...],
    system: str | None,
    auto: bool,
    script: Path | None,
    trace: Path | None,
    depfile: Path | None,
    stamp: Path | None,
    diff: bool,
    full_summary: bool,
    no_cache: bool,
    jobs: int | None,
    **options: tuple[str, ...],
) -> None:
    """Apply the directives in SRC, and write the result under the folder DST."""
    gc.set_threshold(YOUNG_OBJECTS)
    from xevolver.cli.progress import ProgressBar
    from xevolver.project.cache import Cache, cache_folder
    from xevolver.project.config import Config
    from xevolver.project.driver import Driver
    from xevolver.project.summary import summary

    failed = False
    findings = {}
    bar = ProgressBar()
    with reporting(), ExitStack() as ending:
        ending.callback(bar.hide)
        config = Config.find(Path.cwd())
        if not targets and not config.sources:
            raise click.UsageError("name sources with -t, or under [project] in xev.toml")
        chosen = config.system(system, auto)
        flags = flags_from(options, config.flags(chosen))
        cache = Cache(None if no_cache or script or trace else cache_folder(), lists_files=bool(depfile))
        sources = targets or config.sources
        driver = Driver(destination, sources, config, chosen, rules, flags, script, trace, cache=cache)
        driver.progress = bar.show
        record = None
        if depfile or stamp:
            from xevolver.project.builds.record import Record

            record = Record(driver, sources, depfile, stamp)
        for outcome in ending.enter_context(closing(driver.run(jobs))):
            failed |= outcome.failed
            findings[outcome.job.source] = outcome.findings
            for message in outcome.messages:
                bar.echo(message)
            if diff and outcome.change:
                bar.hide()
                _print_diff(*outcome.change, outcome.job.source, outcome.job.output)
        if record:
            record.finish(not failed)
    if text := summary(findings, full_summary):
        click.echo(text, err=True)
    gc.freeze()  # Spares the interpreter a last collection.
    sys.exit(int(failed))


def _print_diff(before: bytes, after: bytes, source: Path, output: Path) -> None:
    import difflib
    import io
    import os

    old, new = io.BytesIO(before).readlines(), io.BytesIO(after).readlines()
    lines = difflib.diff_bytes(difflib.unified_diff, old, new, os.fsencode(source), os.fsencode(output))
    patch = b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines
    )
    if sys.stdout.isatty():
        from rich.console import Console
        from rich.syntax import Syntax

        Console().print(
            Syntax(
                patch.decode(errors="replace").rstrip(), "diff", background_color="default", word_wrap=True
            )
        )
    else:
        click.echo(patch, nl=False)
