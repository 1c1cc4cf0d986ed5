"""Times over layouts. A layout's median removes noise; what is left between layouts is placement."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from random import Random
from statistics import median, quantiles
from typing import TypeVar

Built = TypeVar("Built")


@dataclass(frozen=True)
class Population:
    runs: list[list[float]]
    """The seconds of each run of each layout."""

    @property
    def medians(self) -> list[float]:
        return [median(seconds) for seconds in self.runs]

    @property
    def quartiles(self) -> list[float]:
        return quantiles(self.medians, method="inclusive")

    @property
    def median(self) -> float:
        return self.quartiles[1]

    def beats(self, other: "Population") -> bool:
        return self.quartiles[2] < other.quartiles[0]


Turn = tuple[int, int]
"""A candidate, and one of its layouts."""


def interleaved(
    candidates: Sequence[Sequence[Built]],
    runs: int,
    seconds: Callable[[Built], float],
    track: Callable[[list[Turn]], Iterable[Turn]] = iter,
    seed: int = 0,
) -> list[Population]:
    """Each round runs every layout of every candidate in a new order, so that drift favours none."""
    populations = [Population([[] for _ in layouts]) for layouts in candidates]
    turns = [(which, layout) for which, layouts in enumerate(candidates) for layout in range(len(layouts))]
    order = Random(seed)
    for which, layout in track([turn for _ in range(runs) for turn in order.sample(turns, len(turns))]):
        populations[which].runs[layout].append(seconds(candidates[which][layout]))
    return populations
