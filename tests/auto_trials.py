"""Random nests under `loop auto`, with random answers to its choices and tiles that fit the small bounds.

For a long run: python tests/auto_trials.py LANGUAGE FIRST_SEED COUNT
"""

import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest.mock import patch

from nest_languages import LANGUAGES, Span
from nest_trials import Trials
from nests import Nest
from xevolver.rules.schedule import shapes

from xevolver.engine.choices import Choices


class AutoNest(Nest):
    """Most are affine and imperfect, as the planner likes them. The rest are the other rules' wild ones."""

    answers = Random(0)

    def __init__(self, seed, language):
        super().__init__(seed, language)
        self.answers.seed(seed)
        self.is_wild = self.sometimes(0.2)
        self.depth = self.pick([2, 3, 3])
        self.carrier = self.language.cell("w", "1") if seed % 3 == 1 else "t"
        self.is_stencil = self.sometimes(0.25)

    def chain(self):
        return [self.language.directive("auto")]

    def step(self, rule, depth):
        return "auto"

    def span(self, outer):
        if self.is_wild:
            return super().span(outer)
        low = self.pick(["1", "1", "1", "0", "m", *([f"{self.pick(outer)} + 1"] if outer else [])])
        high = self.pick(["n", "n", "n", "n", "n - 1", "7", self.language.least("n", "8"), *outer])
        step = self.pick(["1"] * 12 + ["2"] + ["-1"] * 2 * (not self.is_natural))
        return Span(low, high, step)

    def element(self, indices, arrays):
        names = (
            indices[1:][::-1]
            if self.is_stencil and len(indices) > 1
            else self.chance.sample(indices, len(indices))
        )
        shifts = ["", "", " + 1", " - 1"] + [""] * 12 * (not self.is_stencil)
        subscripts = [name + self.pick(shifts) for name in names[:2]]
        if len(subscripts) == 1 or self.sometimes(0.15):
            return self.language.cell("c" if arrays != "b" else "d", subscripts[0])
        return self.language.cell(self.pick(arrays), *subscripts)

    def update(self, target, indices, *terms):
        operands = [self.element(indices, self.pick(["b", "b", "ab"])) for _ in range(self.pick([1, 2]))]
        total = " + ".join([*terms, *operands, self.pick([*indices, "50"]), "50"])
        return self.language.assignment(target, self.language.remainder(total, 1009))

    def store(self, indices, *terms):
        target = self.element(indices, "aaab" if self.is_stencil else "a")
        statement = self.update(target, indices, f"3*{target}", *terms)
        return self.language.branch(f"{indices[-1]} > 2", [statement]) if self.sometimes(0.08) else statement

    def loop(self, outer, span=None, index="", carries=False):
        if self.is_wild:
            return super().loop(outer, span, index)
        indices = [*outer, "kji"[len(outer)]]
        span = span or self.span(outer)
        self.language.open(indices[-1])
        starts = not carries and self.sometimes(0.3)
        body = [self.update(self.carrier, indices)] * starts
        carries |= starts
        for _ in range(self.pick([1, 1, 1, 2])):
            if len(indices) < self.depth:
                body += [self.store(indices)] * self.sometimes(0.15)
                body.append(self.loop(indices, carries=carries))
            elif carries and self.sometimes(0.6):
                body.append(self.update(self.carrier, indices, f"3*{self.carrier}"))
            else:
                body.append(self.store(indices, *[self.carrier] * carries))
        body += [self.store(indices, self.carrier)] * starts
        return self.language.loop(indices[-1], span, body)

    def procedure(self, name):
        shown = self.pick([[], [], [], [], ["i", "j", "k"], ["t"]])
        return self.language.procedure(name, [*self.chain(), self.loop([])], shown)


def _answer(choices, name, options):
    return options[0] if AutoNest.answers.random() < 0.6 else AutoNest.answers.choice(options)


class AutoTrials(Trials):
    planned = 0

    def faults(self, seeds):
        tiles = {"_LONG_TILES": (4, 8, 6), "_SHORT_TILES": (4, 6, 2), "_FACTORS": (2, 3, 4, 1)}
        with patch.multiple(shapes, **tiles), patch.object(Choices, "choose", _answer):
            return super().faults(seeds)

    def _differences(self, pairs):
        planned = {name: pair for name, pair in pairs.items() if "_at" in pair[1]}
        self.planned += len(planned)
        return super()._differences(planned)


def main(language, first, count):
    seeds = range(int(first), int(first) + int(count))
    with TemporaryDirectory() as folder:
        trials = AutoTrials(LANGUAGES[language], Path(folder), nests=AutoNest)
        faults = [
            fault for start in range(0, len(seeds), 40) for fault in trials.faults(seeds[start : start + 40])
        ]
    print(*faults, f"{trials.planned} of {len(seeds)} rewritten; {len(faults)} faults", sep=f"\n{'=' * 80}\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
