"""What the original program gives in one build, against which its variants are judged."""

from dataclasses import dataclass, replace
from math import inf

from xevolver.project.harness import Harness
from xevolver.project.verify.comparison import (
    ROUNDING,
    Output,
    Tolerance,
    first_difference,
    has_content,
    without_lines,
)
from xevolver.project.verify.variants import Tree
from xevolver.project.verify.workshop import Failure, Run, Status, Workshop

_PATIENCE, _SPARE_SECONDS = 10, 10
"""A variant that takes so many times as long as the original, and so much more, is taken to hang."""


@dataclass(frozen=True)
class Phase:
    """One of a system's builds."""

    key: str
    build: str
    run: str
    original_run: str
    tolerance: Tolerance


def main_phase(harness: Harness) -> Phase:
    usual = ROUNDING if harness.check_build else Tolerance()
    tolerance = replace(
        usual,
        relative=usual.relative if harness.tolerance is None else harness.tolerance,
        absolute=usual.absolute if harness.absolute_tolerance is None else harness.absolute_tolerance,
    )
    if harness.tolerance == 0 and harness.absolute_tolerance is None:
        tolerance = Tolerance()
    return Phase("build", harness.build, harness.run, harness.original_run or harness.run, tolerance)


def check_phase(harness: Harness) -> Phase | None:
    if not harness.check_build:
        return None
    run, original_run = (
        harness.check_run or harness.run,
        harness.check_run or harness.original_run or harness.run,
    )
    absolute = (harness.absolute_tolerance or 0.0) if harness.check_tolerance else 0.0
    return Phase(
        "check_build", harness.check_build, run, original_run, Tolerance(harness.check_tolerance, absolute)
    )


class Mismatch(Failure):
    def __init__(self, status: Status, message: str, is_rounding: bool = False) -> None:
        super().__init__(status, message)
        self.args = status, message, is_rounding
        self.is_rounding = is_rounding
        """Only last digits differ, in a build whose compiler may be the cause."""


@dataclass(frozen=True)
class Reference:
    phase: Phase
    harness: Harness
    build_seconds: float
    run: Run

    @staticmethod
    def of(workshop: Workshop, original: Tree, phase: Phase, is_timed: bool = False) -> "Reference":
        """Raises a Failure unless the original runs, and gives something to compare."""
        harness = workshop.harness
        built = workshop.build(original, phase.build)
        run = workshop.run(built.folder, phase.original_run, harness.timeout or inf, is_timed)
        for glob in harness.results:
            if not any(path.is_file() for path in built.folder.glob(glob)):
                raise Failure(Status.WRONG, f"`{phase.original_run}` writes no result file like {glob}")
        output = without_lines(run.output, harness.ignore)
        is_checked_elsewhere = phase.key == "build" and harness.check_build
        if not has_content(output) and not is_checked_elsewhere and not harness.silent:
            raise Failure(Status.WRONG, f"`{phase.original_run}` gives no output to compare")
        return Reference(phase, harness, built.seconds, replace(run, output=output))

    @property
    def build_limit(self) -> float:
        return _PATIENCE * self.build_seconds + 3 * _SPARE_SECONDS

    @property
    def run_limit(self) -> float:
        return self.harness.timeout or _PATIENCE * self.run.wall + _SPARE_SECONDS

    def require_same(self, output: Output) -> None:
        output, tolerance = without_lines(output, self.harness.ignore), self.phase.tolerance
        if difference := first_difference(self.run.output, output, tolerance):
            is_rounding = (
                self.phase.key == "build"
                and not self.harness.check_build
                and not first_difference(self.run.output, output, replace(ROUNDING, skips_binary=False))
            )
            raise Mismatch(Status.WRONG, str(difference), is_rounding)

    def check(self, workshop: Workshop, tree: Tree) -> None:
        """Raises a Failure unless the tree builds, runs and gives the same."""
        built = workshop.build(tree, self.phase.build, self.build_limit)
        self.require_same(workshop.run(built.folder, self.phase.run, self.run_limit).output)
