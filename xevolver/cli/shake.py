"""`xevolver shake`."""

import re
from pathlib import Path

import click

from xevolver.cli.common import PATH, SETTINGS, reporting
from xevolver.project.shake import LAYOUTS, RUNS

FORMAT_VERSION = 1


def _timer(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    try:
        pattern = None if text is None else re.compile(text.encode())
    except re.error as error:
        raise click.BadParameter(str(error)) from None
    if pattern and pattern.groups != 1:
        raise click.BadParameter(r"it needs one group, as in 'seconds: (\S+)'")
    return text


@click.command(context_settings=SETTINGS)
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
@click.option(
    "--build",
    "builds",
    multiple=True,
    metavar="COMMAND",
    help='Makes "$APP" from "$SOURCE". Give one for all, or one for each. Default: a link, or make.',
)
@click.option("--run", metavar="COMMAND", help='What is timed. Default: "$APP".')
@click.option(
    "--time", "timer", metavar="REGEX", callback=_timer, help="Finds the seconds in the program's output."
)
@click.option(
    "--layouts", type=click.IntRange(3), default=LAYOUTS, show_default=True, help="Layouts of each."
)
@click.option("--runs", type=click.IntRange(1), default=RUNS, show_default=True, help="Runs of each layout.")
@click.option("--cycle", type=click.IntRange(8, 65536), metavar="BYTES", help="Default: estimated here.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every run's time.")
def shake(
    paths: tuple[Path, ...],
    builds: tuple[str, ...],
    run: str | None,
    timer: str | None,
    layouts: int,
    runs: int,
    cycle: int | None,
    as_json: bool,
) -> None:
    """Compare assembly files or builds, each timed over many layouts of its code."""
    import json

    from xevolver.project.shake.compare import Candidate, Plan, measure, summary
    from xevolver.project.shake.cycle import CACHE_LINE, measured_cycle

    if len(paths) > 1 and len(builds) not in (0, 1, len(paths)):
        raise click.UsageError(f"give one --build, or one for each of the {len(paths)} paths")
    count = max(len(paths), len(builds))
    candidates = []
    for number in range(count):
        path, build = paths[number % len(paths)], builds[number % len(builds)] if builds else None
        name = str(path) if len(set(paths)) == count else f"{path} #{number + 1}"
        candidates.append(Candidate(name, path, build))
    with reporting():
        origin = "as given" if cycle else "measured" if measured_cycle() else "assumed, as none showed"
        plan = Plan(run, timer, layouts, runs, cycle or measured_cycle() or CACHE_LINE)
        populations = measure(candidates, plan)
    if as_json:
        results = [
            {"name": candidate.name, "quartiles": times.quartiles, "layouts": times.runs}
            for candidate, times in zip(candidates, populations, strict=True)
        ]
        click.echo(json.dumps({"format": FORMAT_VERSION, "cycle": plan.cycle, "results": results}))
    else:
        click.echo(f"Seconds over {layouts} layouts, with a cycle of {plan.cycle} bytes ({origin}):")
        click.echo("\n".join(summary(candidates, populations)))
