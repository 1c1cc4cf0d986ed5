"""What tuning finds: each trial, and the outcome. All of it is kept in the study, as JSON."""

from dataclasses import dataclass, field, replace
from statistics import median
from typing import Any, NamedTuple

from xevolver.engine.choices import Choice, Value, is_same
from xevolver.engine.tuning import Setting, SiteKey
from xevolver.project.verify.workshop import Status

SWITCH = ""
"""In a move, the name for whether the site is left as written."""


class Move(NamedTuple):
    """One change to the best variant so far."""

    site: int
    name: str
    value: Value


@dataclass(frozen=True)
class Answers:
    """What one site was asked in one variant, and what it was told."""

    asked: dict[str, Choice] = field(default_factory=dict)
    is_off: bool = False

    @property
    def setting(self) -> Setting:
        return Setting({name: choice.value for name, choice in self.asked.items()}, self.is_off)

    @property
    def departures(self) -> dict[str, Value]:
        """The answers that are not the rule's own guess."""
        return {name: c.value for name, c in self.asked.items() if not is_same(c.value, c.options[0])}

    def __str__(self) -> str:
        listed = ", ".join(f"{name} = {choice.value}" for name, choice in self.asked.items())
        return "unchanged" if self.is_off else listed

    @staticmethod
    def read(data: dict[str, Any]) -> "Answers":
        asked = {name: Choice(tuple(c["options"]), c["value"]) for name, c in data["asked"].items()}
        return Answers(asked, data["is_off"])


@dataclass(frozen=True)
class Trial:
    number: int
    answers: list[Answers]
    """One for each site."""
    digest: str
    """Of the generated text."""
    status: Status
    seconds: float | None = None
    wall: float = 0.0
    """Of one run."""
    is_verified: bool = False
    """Losers' outputs are not compared."""
    message: str = ""
    moves: list[Move] = field(default_factory=list)
    origin: float | None = None
    """The time of the variant that the moves started from."""

    @staticmethod
    def read(data: dict[str, Any]) -> "Trial":
        answers, moves = list(map(Answers.read, data["answers"])), [Move(*move) for move in data["moves"]]
        return replace(Trial(**data), answers=answers, status=Status(data["status"]), moves=moves)


@dataclass(frozen=True)
class Finalist:
    trial: int | None
    """None for the original."""
    samples: list[float]
    """The times of its interleaved runs, and its time in the search if those are too few."""

    @property
    def seconds(self) -> float:
        return median(self.samples)

    def __str__(self) -> str:
        return "original" if self.trial is None else f"trial {self.trial + 1}"


@dataclass(frozen=True)
class SiteResult:
    key: SiteKey
    line: int | None
    answers: Answers
    speed_up: float | None
    """Of the whole winner, over the winner with this site unchanged. None if there was no time to see."""


@dataclass(frozen=True)
class Result:
    system: str
    sites: list[SiteResult]
    trials: list[Trial]
    finalists: list[Finalist]
    """The original comes first."""
    winner: Finalist
    diff: str
    """From the sources to the winner, unified."""
    cycle: int | None = None
    """If the finalists were shaken, so that their samples are the medians of layouts."""

    @property
    def speed_up(self) -> float:
        return self.finalists[0].seconds / self.winner.seconds

    @staticmethod
    def read(data: dict[str, Any]) -> "Result":
        sites = [
            SiteResult(SiteKey(*s["key"]), s["line"], Answers.read(s["answers"]), s["speed_up"])
            for s in data["sites"]
        ]
        trials, finalists = list(map(Trial.read, data["trials"])), [Finalist(**f) for f in data["finalists"]]
        winner = Finalist(**data["winner"])
        return Result(data["system"], sites, trials, finalists, winner, data["diff"], data.get("cycle"))
