"""Random loop nests and chains of rules: whatever is applied must print what the original prints.

Many nests go into one program, since compiling costs more than transforming. Set XEV_PROGRAMS for a longer run.
"""

import os
import random
import re
from pathlib import Path

import pytest

from xevolver.fortran.library import Library
from xevolver.project.config import System
from xevolver.project.transform import Transformer
from xevolver.tree.diagnostics import Refusal

NESTS_IN_A_PROGRAM = 60
SEEDS = range(int(os.environ.get("XEV_FIRST_SEED", "0")), int(os.environ.get("XEV_PROGRAMS", "4")))


class Nest:
    def __init__(self, chance):
        self.chance = chance
        self.labels = iter(range(10, 1000, 10))

    def subscript(self, indices):
        pick = self.chance.choice
        term = pick([*indices, *indices, *indices, "n", "3", f"2*{pick(indices)}", f"n - {pick(indices)}"])
        return term + pick(["", "", "", " + 1", " - 1", " + 2"])

    def cell(self, indices):
        pick = self.chance.choice
        if self.chance.random() < 0.7 and len(indices) > 1:
            return f"{pick('ab')}({self.subscript(indices[-1:])}, {self.subscript(indices[:1])})"
        return pick(
            [f"c({self.subscript(indices)})", f"a({self.subscript(indices)}, {self.subscript(indices)})"]
        )

    def value(self, indices):
        terms = [self.cell(indices), self.cell(indices), f"d({indices[-1]})", *indices, "t", "7"]
        return f"mod({self.chance.choice(terms)} + 3*{self.chance.choice(terms)} - {self.chance.choice(indices)}, 1009)"

    def statement(self, indices):
        kind = self.chance.choices(["store", "scalar", "sum", "guard", "jump"], [10, 3, 1, 2, 1])[0]
        test = self.chance.choice(
            [f"{indices[-1]} > 2", f"mod({self.value(indices)}, 3) == 0", f"{indices[0]} == n"]
        )
        return {
            "store": f"{self.cell(indices)} = {self.value(indices)}",
            "scalar": f"t = {self.value(indices)}",
            "sum": f"s = s + {self.cell(indices)}",
            "guard": f"if ({test}) {self.chance.choice([self.cell(indices), 't'])} = {self.value(indices)}",
            "jump": f"if ({test}) {self.chance.choice(['cycle', 'cycle', 'exit'])}",
        }[kind]

    def loop(self, outer, depth):
        chance = self.chance
        indices = [*outer, "kji"[len(outer)]]
        low = chance.choice(["1", "1", "0", "2", "m", *outer[-1:]])
        high = chance.choice(["n", "n", "n - 1", "7", "min(n, 5)", *outer[-1:]])
        ranges = [f"{low}, {high}"] * 5 + [
            f"{high}, {low}, -1",
            f"{low}, {high}, 2",
            f"{high}, {low}, -3",
            f"{low}, {high}, step",
        ]
        body = [self.statement(indices) for _ in range(chance.choice([1, 1, 2, 3]))]
        if depth > 1:
            body = body if chance.random() < 0.35 else []
            for _ in range(chance.choice([1, 1, 1, 2])):
                body.insert(chance.randint(0, len(body)), self.loop(indices, depth - 1))
        label = next(self.labels) if chance.random() < 0.2 else ""
        directives = self.directives(depth) if not outer or chance.random() < 0.15 else []
        end = f"{label} continue" if label else "end do"
        return "\n".join([*directives, f"do {label} {indices[-1]} = {chance.choice(ranges)}", *body, end])

    def directives(self, depth):
        names = self.chance.choices(
            ["unroll", "unroll_jam"], [1, 3 if depth > 1 else 0], k=self.chance.choice([1, 1, 2])
        )
        return [f"!$xev loop {name}({self.chance.randint(2, 4)})" for name in names]

    def procedure(self, name):
        return f"""subroutine {name}(m, n, step)
implicit none
integer, intent(in) :: m, n, step
integer :: a(-30:30, -30:30), b(-30:30, -30:30), c(-30:30), d(-30:30), i, j, k, s, t
call fill(a, b, c, d)
i = -1; j = -1; k = -1; s = 0; t = 1
{self.loop([], self.chance.choice([1, 2, 2, 2, 3]))}
call show('{name}', a, b, c, s)
{self.chance.choice(["", "", "print *, i, j, k", "print *, t"])}
end subroutine
"""


SUPPORT = """
subroutine fill(a, b, c, d)
integer :: a(3721), b(3721), c(61), d(61), i
a = [(mod(7*i, 101), i=1, 3721)]; b = [(mod(11*i, 103), i=1, 3721)]
c = [(i, i=1, 61)]; d = 2*c
end subroutine
subroutine show(name, a, b, c, s)
character(*) :: name
integer :: a(3721), b(3721), c(61), s, i, h
h = 0
do i = 1, 3721
  h = modulo(31*h + a(i) + 5*b(i) + 7*c(1 + mod(i, 61)), 1000003)
end do
print *, name, h, s
end subroutine
"""


@pytest.mark.parametrize("seed", SEEDS)
def test_applied_rules_keep_the_output(seed, workspace, record_property):
    chance = random.Random(seed)
    transformer = Transformer([], System(), Library())
    before, after = {}, {}
    for name in (f"nest{number}" for number in range(NESTS_IN_A_PROGRAM)):
        source = Nest(chance).procedure(name)
        try:
            after[name] = transformer.transform(source.encode(), Path("nest.f90"), []).decode()
            before[name] = source
        except Refusal:
            pass
    calls = "".join(f"call {name}(m, n, 1 + mod(n + 2, 3))\n" for name in after)
    main = f"do n = -1, 9\ndo m = 0, 2, 2\n{calls}end do\nend do\nend\n{SUPPORT}"
    outputs = []
    for file, procedures in (("before.f90", before), ("after.f90", after)):
        workspace.write(file, main + "".join(procedures.values()))
        outputs.append(re.split(r"(?=nest\d)", workspace.printed(file, "-ffree-line-length-none").decode()))
    for expected, got in zip(*outputs, strict=True):
        assert got == expected, before[got.split()[0]] + after[got.split()[0]]
    record_property("applied", len(after))
    assert len(after) > NESTS_IN_A_PROGRAM // 3, "refusing is no way to pass"
