"""`xevolver tune`: run the original, search, race the finalists and check the winner, within a budget."""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from statistics import median

from xevolver.engine.tuning import Setting
from xevolver.project.shake import LAYOUTS, RUNS
from xevolver.project.tune.layouts import ENOUGH_LAYOUTS, LEAST_SHAKEN_GAIN, shaken_race
from xevolver.project.tune.machines import Machines, patience
from xevolver.project.tune.measuring import (
    LEAST_GAIN,
    MOST_ROUNDS,
    Limits,
    Measurement,
    is_faster,
    measure,
    race,
)
from xevolver.project.tune.results import Finalist, Result, SiteResult, Trial
from xevolver.project.tune.search import Proposal, Search
from xevolver.project.tune.sites import Sites
from xevolver.project.tune.study import Study
from xevolver.project.verify.processes import OutOfTime
from xevolver.project.verify.reference import Mismatch, Phase, Reference, check_phase, main_phase
from xevolver.project.verify.variants import Tree, Variant
from xevolver.project.verify.verification import ROUNDING_HINT, original_fails
from xevolver.project.verify.workshop import Failure, Status
from xevolver.tree.diagnostics import XevError

_FINALISTS = 3
_CONTENDER = 1.08
"""A variant that takes at most so many times as long as the best may yet win, and so is verified."""
_CLEARLY_SLOWER, _FIRST_PATIENCE = 1.5, 3.0
"""A run is cut off at so many times the best variant's time, or while there is none, the original's."""
_FAR_BEHIND = 2.0
_MARGIN, _JITTER_SECONDS = 1.3, 1.0
"""On a time that was seen once, and is needed again."""
_FINALS_SHARE, _SITES_SHARE, _BUILD_SHARE, _CHEAP_SHARE = 0.2, 0.1, 0.15, 0.005
"""Of the budget, at most: for the race, the sites' speed-ups, a slow build, and a repeated run."""
_SHAKEN_FINALS_SHARE = 0.5
_SHAKING_SECONDS = 0.25
"""What padding adds to a build, with its share of the probe for the cycle length."""
_REPEATS = 40
"""So many proposals in a row that give known text end the search."""


@dataclass(frozen=True)
class Budget:
    seconds: float
    deadline: float
    """By `time.time`."""
    trials: float = math.inf
    """For this command, besides those that the study has."""
    shakes: bool = False
    """Whether the finalists are measured over layouts, which takes more of it."""


class Tuner:
    def __init__(self, sites: Sites, study: Study, machines: Machines, budget: Budget) -> None:
        """Runs the original."""
        self.sites, self.study, self.machines, self.budget = sites, study, machines, budget
        self.warnings: list[str] = []
        harness = sites.generator.system.harness
        self._reference = self._original(main_phase(harness), is_timed=True)
        self.unchanged = self._unchanged()
        check = check_phase(harness)
        self._check = self._original(check, is_timed=False) if check else None
        self.search = Search(sites.guesses, study.trials, self.unchanged.seconds, study.suggestion)
        self._trees: dict[str, Tree] = {}
        self._rounded = 0
        self._cycle: int | None = None

    def _original(self, phase: Phase, is_timed: bool) -> Reference:
        generator = self.sites.generator
        work = partial(Reference.of, original=generator.original, phase=phase, is_timed=is_timed)
        try:
            return self.machines.call(work, self.budget.deadline)
        except Failure as failure:
            raise original_fails(generator, phase, failure) from None
        except OutOfTime:
            hint = "give a larger --budget, or a smaller problem; on a cluster, see that it has workers"
            raise XevError(
                f"the budget ends before the original has run under {phase.key}", hint=hint
            ) from None

    def _unchanged(self) -> Measurement:
        """Directives with nothing to tune apply to every variant, and so to what a variant must beat."""
        reference, tree = self._reference, self.sites.baseline
        if tree == self.sites.generator.original and reference.phase.run == reference.phase.original_run:
            return Measurement(max(reference.run.seconds, 1e-9), reference.run.wall, None)
        limits = Limits(reference.build_limit, reference.run_limit, contender=math.inf)
        try:
            found = self.machines.call(partial(measure, tree=tree, limits=limits), self.budget.deadline)
            reference.require_same(found.output or {})
        except Failure as failure:
            hint = f"`xevolver verify --system {self.sites.generator.system.name}` finds the cause"
            raise XevError(
                f"the program fails before anything is tuned: {failure.message}", hint=hint
            ) from None
        return found

    @property
    def _lead(self) -> Measurement:
        """The best variant so far, or else the original."""
        best = next(iter(self.search.ranking), None)
        return Measurement(best.seconds or 0, best.wall, None) if best else self.unchanged

    def _limits(self) -> Limits:
        """The program's own time may be a small part of its run."""
        lead, is_first = self._lead, not self.search.ranking
        slower = _FIRST_PATIENCE if is_first else _CLEARLY_SLOWER
        measured = lead.seconds if 0 < lead.seconds <= lead.wall else lead.wall
        run = _MARGIN * (lead.wall - measured) + slower * measured + _JITTER_SECONDS
        build = max(_BUILD_SHARE * self.budget.seconds, _FIRST_PATIENCE * self._reference.build_seconds)
        contender = math.inf if is_first else _CONTENDER * lead.seconds
        return Limits(
            min(build, self._reference.build_limit), run, contender, _CHEAP_SHARE * self.budget.seconds
        )

    @property
    def _check_seconds(self) -> float:
        return _MARGIN * (self._check.build_seconds + self._check.run.wall) + 1 if self._check else 0

    @property
    def _sites_seconds(self) -> float:
        count, each = len(self.sites.visits), self._reference.build_seconds + self.unchanged.wall
        return min(_SITES_SHARE * self.budget.seconds, _MARGIN * count * each) if count > 1 else 0

    @property
    def _races_original(self) -> bool:
        """A slow one that is far behind is not worth the trials that another run of it would cost."""
        is_far_behind = self.unchanged.seconds > _FAR_BEHIND * self._lead.seconds
        is_slow = self.unchanged.wall > _FINALS_SHARE * self.budget.seconds / _FINALISTS
        return self.budget.shakes or not (is_far_behind and is_slow)

    @property
    def _search_deadline(self) -> float:
        round = _FINALISTS * (self._lead.wall + self._reference.build_seconds / MOST_ROUNDS)
        round += self.unchanged.wall if self._races_original else 0
        finals = min(_FINALS_SHARE * self.budget.seconds, MOST_ROUNDS * round + 1)
        if self.budget.shakes:
            layout = RUNS * round + (_FINALISTS + 1) * (self._reference.build_seconds + _SHAKING_SECONDS)
            finals = min(_SHAKEN_FINALS_SHARE * self.budget.seconds, LAYOUTS * layout)
        return self.budget.deadline - self._check_seconds - self._sites_seconds - finals

    def _proposals(self, started: float, before: int) -> Iterator[Proposal | None]:
        # However short the search, its winner must not replace choices that it has not tried.
        if committed := self.sites.committed():
            yield Proposal(committed, [])
        yield Proposal([Setting()] * len(self.sites.visits), [])
        while True:
            done = len(self.study.trials) - before
            each = (time.time() - started + self._reference.build_seconds + self._lead.wall) / (done + 1)
            yield self.search.propose(
                min((self._search_deadline - time.time()) / each, self.budget.trials - done)
            )

    def explore(self, report: Callable[[Trial], None]) -> None:
        """Until the time or the trials are spent, or nothing new is found."""
        before, repeats = len(self.study.trials), 0
        proposals = self._proposals(time.time(), before)
        seen = {self.sites.unchanged.tree.digest, *(trial.digest for trial in self.study.trials)}
        under_way: dict[Future[Measurement], Trial] = {}
        while True:
            # Without a first trial, the time that is kept for the finals is of no use.
            deadline = (
                self._search_deadline if self.study.trials else self.budget.deadline - self._check_seconds
            )
            has_time = time.time() + self._lead.wall * bool(self.study.trials) < deadline
            has_trials = len(self.study.trials) + len(under_way) - before < self.budget.trials
            is_open = has_time and has_trials and repeats < _REPEATS and len(under_way) < self.machines.slots
            if proposal := next(proposals) if is_open else None:
                trial, variant = self._drafted(proposal)
                repeats = repeats + 1 if trial.digest in seen else 0
                if not repeats and variant.errors:
                    report(self._recorded(trial))
                elif not repeats:
                    self._trees[trial.digest] = variant.tree
                    work = partial(measure, tree=variant.tree, limits=self._limits())
                    under_way[self.machines.start(work, deadline)] = trial
                seen.add(trial.digest)
                continue
            done, _ = wait(under_way, patience(deadline), FIRST_COMPLETED) if under_way else (set(), None)
            if not done:
                return
            for future in done:
                with suppress(OutOfTime):
                    report(self._recorded(self._judged(under_way.pop(future), future)))

    def _drafted(self, proposal: Proposal) -> tuple[Trial, Variant]:
        variant = self.sites.variant(proposal.point)
        answers = self.sites.answers(variant)
        message = variant.errors[0].partition("\n")[0] if variant.errors else ""
        digest = f"refused {[own.setting for own in answers]}" if message else variant.tree.digest
        moves, origin = proposal.moves, proposal.origin
        return Trial(0, answers, digest, Status.REFUSED, message=message, moves=moves, origin=origin), variant

    def _judged(self, trial: Trial, future: "Future[Measurement]") -> Trial:
        try:
            found = future.result()
            if found.output is not None:
                self._reference.require_same(found.output)
        except Failure as failure:
            self._rounded += isinstance(failure, Mismatch) and failure.is_rounding
            return replace(trial, status=failure.status, message=failure.message)
        is_verified = found.output is not None
        return replace(
            trial, status=Status.MEASURED, seconds=found.seconds, wall=found.wall, is_verified=is_verified
        )

    def _recorded(self, trial: Trial) -> Trial:
        self.study.add(replace(trial, number=len(self.study.trials)))
        return self.study.trials[-1]

    def _tree(self, trial: Trial) -> Tree | None:
        """None if the rules no longer give what an earlier command has measured."""
        tree = self._trees.get(trial.digest) or self.sites.variant([a.setting for a in trial.answers]).tree
        self._trees[tree.digest] = tree
        return tree if tree.digest == trial.digest else None

    def decide(self) -> Result:
        if not self.study.trials and self.sites.untuned.tree != self.sites.unchanged.tree:
            raise OutOfTime
        if self._rounded:
            cause = f"{self._rounded} of the variants differ only in their last digits, and were not kept"
            self.warnings.append(XevError(cause, hint=ROUNDING_HINT).report(severity="warning"))
        raced: set[int | None] = set()
        while True:
            original, *others = finalists = self._raced(raced)
            gain = LEAST_SHAKEN_GAIN if self._cycle else LEAST_GAIN
            faster = [own for own in others if is_faster(own.samples, original.samples, gain)]
            winner = next(filter(self._is_right, sorted(faster, key=lambda own: own.seconds)), original)
            raced |= {own.trial for own in others}
            if winner is not original or not faster:
                break
        if winner.trial is None:
            tree, answers = self.sites.baseline, self.sites.answers(self.sites.unchanged)
        else:
            trial = self.study.trials[winner.trial]
            tree, answers = self._trees[trial.digest], trial.answers
        point = [own.setting for own in answers]
        sites = [
            SiteResult(visit.key, visit.location.line, answers[n], self._speed_up(n, point, original, winner))
            for n, visit in enumerate(self.sites.visits)
        ]
        system = self.sites.generator.system.name
        result = Result(
            system, sites, list(self.study.trials), finalists, winner, self.sites.diff(tree), self._cycle
        )
        self.study.keep(result)
        return result

    def _raced(self, passed_over: set[int | None]) -> list[Finalist]:
        """The original, then the best variants. The search has picked those by times that may be lucky."""
        ranking = [trial for trial in self.search.ranking if trial.number not in passed_over]
        near = [t for t in ranking if (t.seconds or 0) <= _CLEARLY_SLOWER * (ranking[0].seconds or 0)]
        trials = [trial for trial in near[:_FINALISTS] if self._tree(trial)]
        trees = [*(self._trees[trial.digest] for trial in trials), self.sites.baseline]
        walls = [*(trial.wall for trial in trials), self.unchanged.wall if self._races_original else math.inf]
        limits = Limits(self._reference.build_limit, self._reference.run_limit)
        found: list[list[float] | Failure] = [[] for _ in trees]
        self._cycle = None
        with suppress(OutOfTime):
            deadline = self.budget.deadline - self._check_seconds - self._sites_seconds
            if trials and self.budget.shakes:
                found = self._shaken(trees, walls, limits, deadline)
            elif trials:
                found = self.machines.call(partial(race, trees=trees, walls=walls, limits=limits), deadline)
        if isinstance(found[-1], Failure):
            raise original_fails(self.sites.generator, self._reference.phase, found[-1])
        finalists = [_finalist(None, found[-1], self.unchanged.seconds)]
        for trial, samples in zip(trials, found, strict=False):
            if isinstance(samples, Failure):
                self._disqualify(trial, samples)
            else:
                finalists.append(_finalist(trial.number, samples, trial.seconds or 0))
        return finalists

    def _shaken(
        self, trees: list[Tree], walls: list[float], limits: Limits, deadline: float
    ) -> list[list[float] | Failure]:
        work = partial(shaken_race, trees=trees, walls=walls, limits=limits)
        cycle, found = self.machines.call(work, deadline)
        count = max((len(own) for own in found if not isinstance(own, Failure)), default=0)
        if count >= ENOUGH_LAYOUTS:
            self._cycle = cycle
        else:
            cause = f"there was time for {count} layouts of the finalists, so they count as not shaken"
            self.warnings.append(XevError(cause, hint="give a larger --budget").report(severity="warning"))
        return found

    def _disqualify(self, trial: Trial, failure: Failure) -> None:
        self._recorded(Trial(0, trial.answers, trial.digest, Status.WRONG, message=failure.message))
        cause = f"trial {trial.number + 1} is fast, but fails a second look: {failure.message}"
        self.warnings.append(XevError(cause).report(severity="warning"))

    def _is_right(self, finalist: Finalist) -> bool:
        """Raises OutOfTime rather than keep the original for want of a check."""
        trial = self.study.trials[finalist.trial or 0]
        try:
            if self._check:
                work = partial(self._check.check, tree=self._trees[trial.digest])
                self.machines.call(work, self.budget.deadline)
        except Failure as failure:
            self._disqualify(trial, failure)
            return False
        return True

    def _speed_up(
        self, site: int, point: list[Setting], original: Finalist, winner: Finalist
    ) -> float | None:
        if point[site].is_off or winner is original:
            return 1.0
        if time.time() > self.budget.deadline and len(point) > 1:
            return None
        without = [Setting(is_off=True) if n == site else own for n, own in enumerate(point)]
        if all(own.is_off for own in without):
            return original.seconds / winner.seconds
        variant = self.sites.variant(without)
        known = [t.seconds for t in self.study.trials if t.digest == variant.tree.digest and t.seconds]
        if known or variant.errors:
            return median(known) / winner.seconds if known else None
        limits = Limits(
            self._reference.build_limit, self._reference.run_limit, math.inf, self._limits().cheap
        )
        with suppress(Failure, OutOfTime):
            work = partial(measure, tree=variant.tree, limits=limits)
            return self.machines.call(work, self.budget.deadline).seconds / winner.seconds
        return None


def _finalist(trial: int | None, samples: list[float], in_search: float) -> Finalist:
    return Finalist(trial, samples if len(samples) > 1 else [*samples, in_search])
