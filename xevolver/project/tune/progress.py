"""What the user sees while tuning goes on, and once it has ended."""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from statistics import quantiles

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from xevolver.project.tune.results import SWITCH, Answers, Result, Trial
from xevolver.project.tune.tuner import Budget, Tuner

_LISTED_CHOICES = 4


class Bar:
    """A line for each trial on standard error, and on a terminal a bar below them."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._console = Console(file=sys.stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)
        columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
        # Drawing takes time from the program that is being timed.
        self._bar = Progress(
            *columns,
            console=self._console,
            transient=True,
            refresh_per_second=1,
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task("running the original", total=budget.seconds)

    def __enter__(self) -> "Bar":
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def show(self, text: str) -> None:
        spent = self._budget.seconds - (self._budget.deadline - time.time())
        self._bar.update(self._task, completed=spent, description=text)

    def say(self, text: str) -> None:
        self._console.print(text)

    def begin(self, tuner: Tuner) -> None:
        earlier = len(tuner.study.trials)
        self.say(
            f"original: {tuner.unchanged.seconds:.4g} s" + f"; going on after trial {earlier}" * bool(earlier)
        )
        self.show(_best(tuner))

    def trial(self, tuner: Tuner, trial: Trial) -> None:
        sites = [f"{visit.key.file}:{visit.location.line} " for visit in tuner.sites.visits]
        changes = ", ".join(
            sites[site] * (len(sites) > 1)
            + (f"{name} = {value}" if name != SWITCH else "unchanged" if value else "applied")
            for site, name, value in trial.moves
        )
        start = "as committed" if any(own.departures or own.is_off for own in trial.answers) else "untuned"
        outcome = f"{trial.seconds:.4g} s" if trial.seconds else f"{trial.status}: {trial.message}"
        self.say(f"trial {trial.number + 1} ({changes or start}): {outcome.splitlines()[0]}")
        self.show(_best(tuner))


def _best(tuner: Tuner) -> str:
    seconds = min([tuner.unchanged.seconds, *(trial.seconds or 0 for trial in tuner.search.ranking[:1])])
    return (
        f"{len(tuner.study.trials)} trials, best {seconds:.4g} s ({tuner.unchanged.seconds / seconds:.2f}x)"
    )


def _brief(answers: Answers) -> str:
    if len(answers.asked) <= _LISTED_CHOICES:
        return str(answers)
    changed = "".join(f"{name} = {value}, " for name, value in answers.departures.items())
    return f"{changed}otherwise as untuned" if changed else "as untuned"


def summary(result: Result) -> Iterator[str]:
    counts = ", ".join(f"{n} {status}" for status, n in Counter(t.status for t in result.trials).items())
    yield f"trials: {counts or 'none, as no choice changes the code'}"
    for site in result.sites:
        share = f" ({site.speed_up:.2f}x)" if site.speed_up and not site.answers.is_off else ""
        yield f"{site.key.file}:{site.line}: {site.key.directive}: {_brief(site.answers)}{share}"
    for finalist in result.finalists if result.cycle else ():
        quartiles = ", ".join(f"{seconds:.4g}" for seconds in quantiles(finalist.samples, method="inclusive"))
        yield f"{finalist}: quartiles of {quartiles} s over {len(finalist.samples)} layouts"
    original = result.finalists[0].seconds
    if result.winner.trial is None:
        yield f"the original wins at {original:.4g} s: no variant that verifies is significantly faster"
    else:
        times = f"from {original:.4g} s to {result.winner.seconds:.4g} s"
        yield f"trial {result.winner.trial + 1} wins: {result.speed_up:.2f}x, {times}"
