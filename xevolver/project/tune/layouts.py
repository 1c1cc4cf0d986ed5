"""The finals of `xevolver tune --shake`, where a finalist is a population of layouts and not one binary."""

import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from math import inf
from pathlib import Path

from xevolver.project.shake import LAYOUTS, RUNS
from xevolver.project.shake.assembler import Layout, NothingPadded, shaken
from xevolver.project.shake.cycle import CACHE_LINE, measured_cycle
from xevolver.project.shake.population import interleaved
from xevolver.project.tune.measuring import TICK, Limits
from xevolver.project.verify.processes import OutOfTime
from xevolver.project.verify.variants import Tree
from xevolver.project.verify.workshop import Failure, Workshop
from xevolver.tree.diagnostics import XevError

ENOUGH_LAYOUTS = 5
LEAST_SHAKEN_GAIN = 1.01
"""Placement is part of the samples, so a gain need not exceed it."""


def shaken_race(
    workshop: Workshop, trees: Sequence[Tree], walls: Sequence[float], limits: Limits
) -> tuple[int, list[list[float] | Failure]]:
    """The cycle length here, and each tree's median for as many layouts as there is time for."""
    cycle = measured_cycle() or CACHE_LINE
    # More layouts tell more than repeats of a few.
    runs = RUNS if time.time() + 2 * ENOUGH_LAYOUTS * RUNS * sum(walls) < workshop.deadline else 1
    medians: list[list[float]] = [[] for _ in trees]
    failures: dict[int, Failure] = {}

    def seconds(built: tuple[int, Path]) -> float:
        one, folder = built
        try:
            return max(workshop.run(folder, workshop.harness.run, limits.run, is_timed=True).seconds, TICK)
        except Failure as failure:
            failures[one] = failure
            return inf

    with suppress(OutOfTime):
        for seed in range(LAYOUTS):
            folders: dict[int, Path] = {}
            for one in (one for one in range(len(trees)) if one not in failures):
                try:
                    folders[one] = _built(workshop, trees[one], Layout(seed, cycle), limits)
                except Failure as failure:
                    failures[one] = failure
            populations = interleaved([[built] for built in folders.items()], runs, seconds, seed=seed)
            for (one, folder), population in zip(folders.items(), populations, strict=True):
                medians[one] += population.medians
                shutil.rmtree(folder, ignore_errors=True)
    return cycle, [failures.get(one, own) for one, own in enumerate(medians)]


def _built(workshop: Workshop, tree: Tree, layout: Layout, limits: Limits) -> Path:
    try:
        with shaken(layout) as variables:
            return workshop.build_afresh(tree, workshop.harness.build, limits.build, variables).folder
    except NothingPadded as error:
        raise XevError(str(error), hint="tune without --shake, which goes on from these trials") from None
