"""The work that happens on the measuring machine, which may be a cluster's worker."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

from xevolver.project.verify.comparison import Output
from xevolver.project.verify.processes import OutOfTime
from xevolver.project.verify.variants import Tree
from xevolver.project.verify.workshop import Failure, Run, Workshop

LEAST_GAIN = 1.03
"""Equivalent programs differ by about this much from where their code lies."""
_SURE_GAP = 0.3
"""No test is needed where one's best run is slower than the other's worst by this, over their number."""
_SIGNIFICANCE = 0.015
_RUNS_OF_A_CONTENDER = 3
_LEAST_ROUNDS, MOST_ROUNDS = 3, 9
TICK = 1e-9
"""A program may report no time at all."""


@dataclass(frozen=True)
class Limits:
    build: float
    run: float
    contender: float = 0.0
    """A variant that takes no longer is run again if that is cheap, and its output is wanted."""
    cheap: float = 0.0
    """The wall time of a cheap run."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    wall: float
    output: Output | None


def _timed(workshop: Workshop, tree: Tree, limits: Limits) -> Run:
    built = workshop.build(tree, workshop.harness.build, limits.build)
    run = workshop.run(built.folder, workshop.harness.run, limits.run, is_timed=True)
    return replace(run, seconds=max(run.seconds, TICK))


def measure(workshop: Workshop, tree: Tree, limits: Limits) -> Measurement:
    """Raises a Failure if the variant does not build or run within the limits."""
    is_kept = False
    try:
        runs = [_timed(workshop, tree, limits)]
        is_kept = runs[0].seconds <= limits.contender
        if is_kept and runs[0].wall <= limits.cheap and time.time() + 3 * runs[0].wall < workshop.deadline:
            patient = replace(limits, run=3 * limits.run)
            runs += (_timed(workshop, tree, patient) for _ in range(_RUNS_OF_A_CONTENDER - 1))
    finally:
        if not is_kept:
            workshop.discard(tree)
    seconds, wall = median(run.seconds for run in runs), median(run.wall for run in runs)
    return Measurement(seconds, wall, runs[0].output if is_kept else None)


def is_faster(ones: Sequence[float], others: Sequence[float], least_gain: float = LEAST_GAIN) -> bool:
    """Significantly, and by enough to matter."""
    count = min(len(ones), len(others))
    if not count or median(ones) * least_gain > median(others):
        return False
    if max(ones) * (1 + _SURE_GAP / count) < min(others):
        return True
    if count < _LEAST_ROUNDS:
        return False
    from scipy.stats import mannwhitneyu

    return bool(mannwhitneyu(ones, others, alternative="less").pvalue <= _SIGNIFICANCE)


def race(
    workshop: Workshop, trees: Sequence[Tree], walls: Sequence[float], limits: Limits
) -> list[list[float] | Failure]:
    """Each tree's times, from runs in turn until one leads or the deadline is near. `walls` are estimates."""
    samples: list[list[float]] = [[] for _ in trees]
    failures: dict[int, Failure] = {}
    cheap = (workshop.deadline - time.time()) / (2 * _LEAST_ROUNDS * len(trees))
    running = list(range(len(trees)))
    try:
        for round in range(MOST_ROUNDS):
            # Each has another place in each round, and so another one before it.
            for one in running[round % len(running) :] + running[: round % len(running)]:
                try:
                    if time.time() + walls[one] < workshop.deadline:
                        samples[one].append(_timed(workshop, trees[one], limits).seconds)
                except Failure as failure:
                    failures[one] = failure
            running = [one for one in running if one not in failures]
            running = [
                one
                for one in running
                if (round + 1 < _LEAST_ROUNDS and walls[one] < cheap)
                or not any(is_faster(samples[other], samples[one]) for other in running)
            ]
            if not running or (len(running) == 1 and round + 1 >= _LEAST_ROUNDS):
                break
    except OutOfTime:
        pass
    return [failures.get(one, own) for one, own in enumerate(samples)]
