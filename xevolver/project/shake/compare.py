"""`xevolver shake`: build assembly files or folders in many layouts, time them, and compare."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.progress import Progress

from xevolver.project.harness import Harness
from xevolver.project.shake.assembler import Layout, NothingPadded, shaken
from xevolver.project.shake.population import Population, interleaved
from xevolver.project.verify.workshop import Failure, Run, Workshop
from xevolver.tree.diagnostics import Location, XevError, file_errors


@dataclass(frozen=True)
class Candidate:
    name: str
    source: Path
    """An assembly or source file, or a folder that is copied for each layout."""
    build: str | None


@dataclass(frozen=True)
class Plan:
    run: str | None
    timer: str | None
    layouts: int
    runs: int
    cycle: int


@dataclass(frozen=True)
class _Program:
    """One layout of a candidate."""

    candidate: Candidate
    folder: Path
    app: Path
    workshop: Workshop

    def shell(self, command: str, is_timed: bool, **variables: str) -> Run:
        source = self.folder if self.candidate.source.is_dir() else self.candidate.source.absolute()
        variables |= {"SOURCE": str(source), "APP": str(self.app)}
        try:
            return self.workshop.run(self.folder, command, inf, is_timed, **variables)
        except Failure as failure:
            raise self.error(failure.message) from None

    def seconds(self, plan: Plan) -> float:
        seconds = self.shell(plan.run or 'exec "$APP"', is_timed=True).seconds
        if not seconds:
            raise self.error("the program reports a time of zero", "give it more work")
        return seconds

    def error(self, message: str, hint: str | None = None) -> XevError:
        return XevError(message, at=Location(str(self.candidate.source)), hint=hint)


def measure(candidates: Sequence[Candidate], plan: Plan) -> list[Population]:
    console = Console(stderr=True)
    with (
        TemporaryDirectory(prefix="xev-shake-") as scratch,
        Workshop(Harness(time=plan.timer or ""), Path()) as workshop,
        # A bar that redrew itself would compete with the timed program.
        Progress(console=console, transient=True, auto_refresh=False, disable=not console.is_terminal) as bar,
    ):
        built = [
            [
                _build(
                    candidate,
                    Layout(seed, plan.cycle),
                    Path(scratch, f"{which:03}-{seed:04}"),
                    plan,
                    workshop,
                )
                for seed in bar.track(range(plan.layouts), description="Building")
            ]
            for which, candidate in enumerate(candidates)
        ]
        return interleaved(
            built,
            plan.runs,
            lambda program: program.seconds(plan),
            lambda turns: bar.track(turns, description="Timing"),
        )


def _build(candidate: Candidate, layout: Layout, place: Path, plan: Plan, workshop: Workshop) -> _Program:
    source, is_folder = candidate.source, candidate.source.is_dir()
    program = _Program(candidate, place if is_folder else Path(), place / "app", workshop)
    with file_errors(source):
        if is_folder:
            shutil.copytree(
                source, place, symlinks=True, ignore=shutil.ignore_patterns(".git", place.parent.name)
            )
        else:
            place.mkdir()
        command = candidate.build or ("make" if is_folder else _default_build(source))
    try:
        with shaken(layout) as environment:
            program.shell(command, False, **environment)
    except NothingPadded as error:
        raise program.error(str(error), "if the build was up to date, clean it first") from None
    # A file's build runs in the current folder, where each layout would overwrite the last.
    if not program.app.exists() and not (is_folder and plan.run):
        hint = "or name the program with --run" if is_folder else None
        raise program.error('the build did not write the program to "$APP"', hint)
    return program


def _default_build(source: Path) -> str:
    is_fortran = b"_gfortran_" in source.read_bytes()
    return f'{"${FC:-gfortran}" if is_fortran else "${CC:-cc}"} "$SOURCE" -lm -o "$APP"'


def summary(candidates: Sequence[Candidate], populations: Sequence[Population]) -> Iterator[str]:
    width = max(len(candidate.name) for candidate in candidates)
    yield " " * width + "".join(f"{title:>11}" for title in ("least", "1st qu.", "median", "3rd qu.", "most"))
    for candidate, times in zip(candidates, populations, strict=True):
        figures = [min(times.medians), *times.quartiles, max(times.medians)]
        yield candidate.name.ljust(width) + "".join(f"{seconds:#11.4g}" for seconds in figures)
    first, base = candidates[0].name, populations[0]
    for candidate, times in zip(candidates[1:], populations[1:], strict=True):
        if times.beats(base):
            yield f"{candidate.name} is {base.median / times.median:.3f} times as fast as {first}"
        elif base.beats(times):
            yield f"{first} is {times.median / base.median:.3f} times as fast as {candidate.name}"
        else:
            yield f"{candidate.name} and {first} cannot be told apart: their quartiles overlap"
