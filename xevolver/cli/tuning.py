"""The commands that build and run the program: `xevolver verify` and `xevolver tune`."""

import math
import sys
import time
from contextlib import closing
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from xevolver.cli.common import reporting

if TYPE_CHECKING:
    from xevolver.project.tune.results import Result
    from xevolver.project.tune.sites import Sites
    from xevolver.project.tune.study import Study
    from xevolver.project.tune.tuner import Budget
    from xevolver.project.verify.variants import Generator

_CLOSING_SECONDS = 1.5
"""Of the budget, for starting Python, stopping a run and writing the result."""
_REPORT_SECONDS = 1.5
_INTERRUPTED = 130

_system_option = click.option(
    "--system", metavar="NAME", required=True, help="The system in xev.toml that builds and runs the program."
)
_auto_option = click.option("--auto", is_flag=True, help="Treat each nest as if it had the `kernel` tag.")


def _generator(system: str, auto: bool) -> "Generator":
    from xevolver.project.config import Config
    from xevolver.project.verify.variants import Generator

    config = Config.find(Path.cwd())
    return Generator(config, config.system(system, auto))


def _fail(*messages: str) -> NoReturn:
    click.echo("\n".join(messages), err=True)
    sys.exit(1)


@click.command()
@_system_option
@_auto_option
def verify(system: str, auto: bool) -> None:
    """Run the original and the transformed program, and name the directive at fault if they differ."""
    from xevolver.project.verify import verification

    with reporting():
        generator = _generator(system, auto)
        variant = generator.as_committed()
        for warning in variant.warnings:
            click.echo(warning, err=True)
        if variant.errors:
            _fail(*variant.errors)
        if generator.is_original(variant.tree):
            click.echo(f"xevolver: warning: system {system} changes no source", err=True)
        verification.verify(generator, variant, click.echo)


@click.command()
@_system_option
@_auto_option
@click.option(
    "--budget",
    "seconds",
    type=click.FloatRange(min=1, max=1e8),
    default=300,
    metavar="SECONDS",
    help="For the whole command. Default: 300.",
)
@click.option("--trials", type=click.IntRange(min=0), metavar="N", help="Try at most so many new variants.")
@click.option("--scheduler", metavar="ADDRESS", help="Build and run on the workers of this Dask scheduler.")
@click.option("--storage", metavar="URL", help="Optuna's database. Default: .xev/tune.db beside xev.toml.")
@click.option("--fresh", is_flag=True, help="Forget this program's earlier trials.")
@click.option("--shake", is_flag=True, help="Measure the finalists over many layouts of their code.")
@click.option("--report", type=click.Path(dir_okay=False, path_type=Path), help="Write an HTML page there.")
def tune(
    system: str,
    auto: bool,
    seconds: float,
    trials: int | None,
    scheduler: str | None,
    storage: str | None,
    fresh: bool,
    shake: bool,
    report: Path | None,
) -> None:
    """Search for the fastest choices that verify, and write them to xev.tuned.toml."""
    deadline = time.time() + seconds - min(_CLOSING_SECONDS, seconds / 4)
    deadline -= min(_REPORT_SECONDS, seconds / 4) if report else 0
    if math.isnan(seconds):
        raise click.UsageError("--budget must be a number")
    needed = ["optuna", "scipy", "tomlkit", *["distributed"] * bool(scheduler)]
    needed += ["jinja2", "matplotlib"] * bool(report)
    if missing := [name for name in needed if not find_spec(name)]:
        _fail(f"xevolver: error: tuning needs {', '.join(missing)}", "  hint: pip install 'xevolver[tune]'")
    from xevolver.project.languages import require_no_source
    from xevolver.project.tune.progress import summary
    from xevolver.project.tune.sites import Refused, Sites
    from xevolver.project.tune.study import Study, default_storage
    from xevolver.project.tune.tuner import Budget
    from xevolver.project.tuned_file import write_tuned

    with reporting():
        if report:
            require_no_source(report)
        generator = _generator(system, auto)
        folder = generator.config.folder
        try:
            sites = Sites(generator)
        except Refused as refused:
            _fail(*refused.args)
        for warning in sites.unchanged.warnings:
            click.echo(warning, err=True)
        study = Study(storage or default_storage(folder), system, sites.fingerprint(), fresh)
        result = _tuned(
            sites, study, Budget(seconds, deadline, math.inf if trials is None else trials, shake), scheduler
        )
        path = write_tuned(
            folder, system, sites.settings([own.answers for own in result.sites]), result.speed_up
        )
    click.echo("\n".join([*summary(result), f"wrote {path}"]))
    if report:
        from xevolver.project.report.page import write_report

        with reporting():
            write_report(result, report)
        click.echo(f"wrote {report}")


def _tuned(sites: "Sites", study: "Study", budget: "Budget", scheduler: str | None) -> "Result":
    from xevolver.project.tune.machines import Cluster, Here
    from xevolver.project.tune.progress import Bar
    from xevolver.project.tune.tuner import Tuner
    from xevolver.project.verify.processes import OutOfTime

    place = sites.generator.system.harness, sites.generator.config.folder
    kept = "the trials so far are kept, and the same command goes on from them"
    try:
        machines = Cluster(*place, scheduler, budget.deadline) if scheduler else Here(*place)
        with closing(machines), Bar(budget) as bar:
            tuner = Tuner(sites, study, machines, budget)
            bar.begin(tuner)
            tuner.explore(partial(bar.trial, tuner))
            bar.show("measuring the finalists again")
            try:
                return tuner.decide()
            finally:
                for warning in tuner.warnings:
                    bar.say(warning)
    except OutOfTime:
        _fail(
            "xevolver: error: the budget ends before a variant is measured and checked",
            f"  hint: give a larger --budget; {kept}",
        )
    except KeyboardInterrupt:
        click.echo(f"interrupted: {kept}", err=True)
        sys.exit(_INTERRUPTED)
