"""Random programs move pointers about. No two that the analysis tells apart may overlap in a run."""

import random
from pathlib import Path

from xevolver.analysis.facts import Assumptions, Facts
from xevolver.fortran.library import Library
from xevolver.project.languages import Source
from xevolver.tree.views import view

START = """\
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct box { int n; double *a, *b, *f[2]; };
union both { double *p, *q; };
static double x[64], y[64], *g = x, *h = y;
static struct box kept = {1, x, y, {y, x}};
static int flip(void) { return rand() & 16; }
static double *fresh(void) { return calloc(64, sizeof(double)); }
static void swap(double **p, double **q) { double *t = *p; *p = *q; *q = t; }
static struct box *boxed(double *a, double *b)
{
    struct box *s = malloc(sizeof *s);
    s->a = s->f[1] = a;
    s->b = s->f[0] = b;
    return s;
}
static void seen(int line, uintptr_t p, uintptr_t q) { if (p == q) printf("%d\\n", line); }
"""
LOCALS = """\
double *r = fresh(), *t = fresh(), **at = &r;
struct box own = {2, fresh(), fresh(), {r, t}}, *other = boxed(fresh(), fresh());
union both u = {fresh()};"""
NAMED = ["p", "q", "r", "t", "g", "h", "s->a", "s->b", "own.a", "own.b", "other->a", "other->b", "kept.a"]
UNNAMED = ["*at", "s->f[0]", "s->f[1]", "own.f[!flip()]", "u.p", "u.q"]
BOXES = ["s", "other", "&own", "&kept"]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.functions = 0
        # Few enough that they often come to overlap.
        self.named = self.random.sample(NAMED, 4)
        self.places = [*self.named, *self.named, *self.random.sample(UNNAMED, 2)]

    def value(self):
        pick = self.random.choice
        forms = ["fresh()", "{0}", "{0}", "{0}", "(flip() ? {0} : {1})"]
        return pick(forms).format(pick(self.places), pick(self.places))

    def probe(self):
        to, source = self.random.sample(self.named, 2)
        note = f"seen(__LINE__, (uintptr_t){to}, (uintptr_t){source});"
        return f"{note} for (int i = 0; i < 4; i++) {to}[i + 1] = {source}[i];"

    def statement(self, depth):
        pick, kind = self.random.choice, self.random.random()
        one, other = pick(self.places), pick(self.places)
        if kind < 0.3:
            return self.probe()
        if kind < 0.45 and depth < 2:
            header = pick(["if (flip())", "for (int k = 0; k < 3; k++)", "while (flip())"])
            jump = (
                "" if header.startswith("if") else pick(["", "if (flip()) break;", "if (flip()) continue;"])
            )
            return f"{header} {{\n{self.block(2, depth + 1)}\n{jump}\n{self.block(1, depth + 1)}\n}}"
        if kind < 0.55 and self.functions:
            callee = self.random.randrange(self.functions)
            return f"t = f{callee}({self.value()}, {self.value()}, {pick(BOXES)});"
        forms = [
            *[f"{one} = {self.value()};", f"swap(&{one}, &{other});"] * 4,
            f"at = &{one};",
            f"other = boxed({self.value()}, {self.value()});",
            f"other = {pick(BOXES)};",
            f"own = *{pick(BOXES)};",
            f"memmove(&{one}, &{other}, sizeof p);",
            f"if (flip()) return {one};" if self.functions < 3 else ";",
        ]
        return pick(forms)

    def block(self, count, depth=0):
        return "\n".join(self.statement(depth) for _ in range(count))

    def program(self):
        parts = [START]
        for self.functions in range(3):
            header = f"static double *f{self.functions}(double *p, double *q, struct box *s)"
            parts.append(f"{header}\n{{\n{LOCALS}\n{self.block(6)}\nreturn {self.value()};\n}}")
        calls = "".join(f"f{n}(fresh(), fresh(), boxed(fresh(), fresh())); " for n in range(3))
        parts.append(f"int main(void) {{ for (int run = 0; run < 200; run++) {{ {calls}}} return 0; }}\n")
        return "\n".join(parts)


def lines_told_apart(path):
    source = Source.of_file(path, Library([path]))
    program = source.program(source.tree())
    for element in program.root.iter("SgForStatement"):
        loop = view(element)
        if loop.index.name == "i":
            facts = Facts(program, element, Assumptions())
            if not any(facts.dependences(loop, "<")):
                yield int(element.get("line"))


def test_what_is_told_apart_never_overlaps(workspace):
    apart = overlapping = 0
    for seed in range(3):
        workspace.write("p.c", Generator(seed).program())
        met, told = set(map(int, workspace.printed("p.c").split())), set(lines_told_apart(Path("p.c")))
        assert not met & told, f"seed {seed}"
        apart, overlapping = apart + len(told), overlapping + len(met)
    assert apart
    assert overlapping
