"""Which variant to try next, when there is time for only a few dozen.

A rule's own guess is usually near the best, so the search changes one or two choices of the fastest variant
so far. It goes first where nothing has been tried, where a change has paid, and to the sites that matter. So
its cost is the sum of the sites' and not their product. With trials enough, Optuna's model has a turn too.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeAlias

from xevolver.engine.choices import Choice, Value, is_same
from xevolver.engine.tuning import Setting
from xevolver.project.tune.results import SWITCH, Answers, Move, Trial
from xevolver.project.verify.workshop import Status

Point: TypeAlias = list[Setting]
"""One setting for each site."""

_NOISE = 0.03
_LOSS = -0.4
"""The gain that stands for a trial with no time. Gains are logarithms of speed-ups."""
_UNKNOWN_WEIGHT, _LEAST_WEIGHT = 0.4, 0.02
"""Of a site: the largest change in time that it has been seen to make."""
_TRIALS_FOR_A_MODEL, _MODEL_EVERY = 24, 4
_PAIR_SHARE = 0.3
_DRAWS = 300
"""So many random changes that lead nowhere new are taken to mean that the space is used up."""


@dataclass(frozen=True)
class Proposal:
    point: Point
    moves: list[Move]
    origin: float | None = None


def _gain(trial: Trial) -> float:
    if trial.status != Status.MEASURED or not trial.seconds:
        return _LOSS
    return math.log(trial.origin / trial.seconds) if trial.origin else 0.0


def _identity(point: Point) -> str:
    return repr([None if setting.is_off else sorted(setting.choices.items()) for setting in point])


def _steps(choice: Choice, value: Value) -> int | None:
    """How far a number lies from the present one among the options, and on which side."""
    if not all(type(option) is int for option in choice.options):
        return None
    ordered = sorted(choice.options, key=int)
    return ordered.index(value) - ordered.index(choice.value)


class Search:
    def __init__(
        self,
        guesses: Sequence[Answers],
        trials: Sequence[Trial],
        unchanged_seconds: float,
        model: Callable[[Sequence[Answers], int], list[Move]],
    ) -> None:
        """`guesses` are the untuned answers. `trials` grows as the caller measures."""
        self.guesses = guesses
        self.trials = trials
        self.unchanged_seconds = unchanged_seconds
        self._model = model
        self._random = Random(len(trials))
        self._proposed = {_identity([Setting(a.departures, a.is_off) for a in t.answers]) for t in trials}
        self._changes = Counter((move.site, move.name) for trial in trials for move in trial.moves)

    @property
    def ranking(self) -> list[Trial]:
        """The verified trials, the fastest first."""
        wrong = {trial.digest for trial in self.trials if trial.status == Status.WRONG}
        right = (trial for trial in self.trials if trial.is_verified and trial.digest not in wrong)
        return sorted(right, key=lambda trial: trial.seconds or math.inf)

    def propose(self, trials_left: float) -> Proposal | None:
        """None once it finds nothing new."""
        best = next(iter(self.ranking), None)
        centre = best.answers if best else [Answers(is_off=True) for _ in self.guesses]
        for moves in self._candidates(centre, best, trials_left):
            point = _moved(centre, moves)
            if moves and _identity(point) not in self._proposed:
                self._proposed.add(_identity(point))
                self._changes.update((move.site, move.name) for move in moves)
                return Proposal(point, moves, best.seconds if best else self.unchanged_seconds)
        return None

    def _candidates(
        self, centre: list[Answers], best: Trial | None, trials_left: float
    ) -> Iterator[list[Move]]:
        scores = dict(self._scored(centre, best))
        ranked = sorted(scores, key=lambda move: -scores[move] * self._random.lognormvariate(0, 0.25))
        fresh = [move for move in ranked if _identity(_moved(centre, [move])) not in self._proposed]
        count = len(self.trials)
        if best and count >= _TRIALS_FOR_A_MODEL and (count % _MODEL_EVERY == 0 or not fresh):
            yield self._model(centre, self._random.randrange(2**32))
        if fresh:
            yield [fresh[0], *self._company(fresh, trials_left)]
            yield fresh[:1]
        for draw in range(_DRAWS if ranked else 0):
            drawn = self._random.choices(ranked, k=2 + draw // 30)
            yield list({(move.site, move.name): move for move in drawn}.values())

    def _company(self, fresh: list[Move], trials_left: float) -> list[Move]:
        """More changes for the same trial, where there is no time to try each on its own."""
        lead = fresh[0]
        tried = {site for site, _ in self._changes}
        unseen = {move.site: move for move in reversed(fresh) if move.site not in tried}
        # Most sites take no time, and one trial can show that of many.
        group = math.ceil(len(unseen) / max(1.0, trials_left / 4))
        if lead.site in unseen and group > 1:
            return [move for move in unseen.values() if move.site != lead.site][: group - 1]
        names = {(move.site, move.name) for move in fresh}
        if len(names) < trials_left or lead.name == SWITCH or self._random.random() > _PAIR_SHARE:
            return []
        return [move for move in fresh if move.name != SWITCH and move[:2] != lead[:2]][:1]

    def _scored(self, centre: list[Answers], best: Trial | None) -> Iterator[tuple[Move, float]]:
        is_losing = not best or (best.seconds or 0) > self.unchanged_seconds * (1 - _NOISE)
        for site, own in enumerate(centre):
            weight = self._weight(site)
            switch = Move(site, SWITCH, not own.is_off)
            yield switch, weight * (2 if is_losing else 0.7) * self._record(switch)
            for name, choice in (self.guesses[site] if own.is_off else own).asked.items():
                others = [option for option in choice.options if not is_same(option, choice.value)]
                for rank, value in enumerate(others, 1):
                    move, steps = Move(site, name, value), _steps(choice, value)
                    nearness = 1 / (1 + abs(steps or rank)) + 1 / (1 + rank)
                    novelty = 1 / (1 + self._changes[site, name])
                    record = self._record(move, is_guessed=name not in own.departures)
                    yield move, weight * nearness * novelty * record * self._trend(move, choice)

    def _weight(self, site: int) -> float:
        seen = [
            abs(_gain(trial)) / len({move.site for move in trial.moves})
            for trial in self.trials
            if trial.status in (Status.MEASURED, Status.CUT_OFF) and any(m.site == site for m in trial.moves)
        ]
        # One change that does nothing says little of a site with many choices.
        return min(1.0, max(_LEAST_WEIGHT, _UNKNOWN_WEIGHT / (1 + len(seen)) ** 2, *seen))

    def _record(self, move: Move, is_guessed: bool = True) -> float:
        """By what the same change has done before: here, or to a lesser degree at another site."""
        factor = 1.0
        for trial in self.trials:
            gain = _gain(trial)
            if move in trial.moves:
                if gain > _NOISE:  # Unless another value has beaten it since, it may add to later gains.
                    factor *= 4 if is_guessed else 0.1
                else:
                    factor *= 0.5 if gain > -_NOISE or len(trial.moves) > 1 else 0.1
            elif move.name != SWITCH and gain > _NOISE and any(m[1:] == move[1:] for m in trial.moves):
                factor *= 2
        return factor

    def _trend(self, move: Move, choice: Choice) -> float:
        """A choice that has paid is worth another value. Beyond a number that has lost lie worse ones."""
        factor, steps = 1.0, _steps(choice, move.value)
        for trial in self.trials:
            for earlier in (m for m in trial.moves if m[:2] == move[:2] and m.value in choice.options):
                their = _steps(choice, earlier.value)
                if _gain(trial) > _NOISE and is_same(earlier.value, choice.value):
                    factor *= 0.3 if is_same(move.value, choice.options[0]) else 4
                elif _gain(trial) < -_NOISE and len(trial.moves) == 1 and steps and their:
                    factor *= 0.2 if steps / their > 1 else 2 if steps / their < 0 else 1
        return factor


def _moved(centre: Sequence[Answers], moves: Sequence[Move]) -> Point:
    """Only departures are carried along, so that the rule's other guesses follow the change."""
    point = [Setting(own.departures, own.is_off) for own in centre]
    for site, name, value in sorted(moves, key=lambda move: move.name == SWITCH):
        choices = dict(point[site].choices)
        if name != SWITCH:
            choices[name] = value
            if name in centre[site].asked and is_same(value, centre[site].asked[name].options[0]):
                del choices[name]
        point[site] = Setting(choices, name == SWITCH and bool(value))
    return point
