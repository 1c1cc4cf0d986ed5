"""Random loop nests with chains of rules on them. A seed gives one nest, which a language then spells."""

from random import Random

from nest_languages import Language, Span

ANY_LOOP = """unroll reverse inv peel split strip_mine fission fuse unswitch hoist scalar_replace
reroll untile""".split()
NEST_ONLY = "unroll_jam interchange permute tile collapse skew".split()
_SET_UP_BY = {"reroll": ["unroll"], "untile": ["tile", "strip_mine"]}


class Nest:
    """Indices stay within -6 and 14, and values are reduced, so every program is well defined."""

    def __init__(self, seed: int, language: type[Language]) -> None:
        self.chance = Random(seed)
        self.pick = self.chance.choice
        self.is_natural = self.sometimes(0.25)
        """Whether no bound is negative, so that the indices may be unsigned."""
        self.language = language(Random(f"spelling {seed}"), self.is_natural)
        self.is_tame = self.sometimes(0.6)
        """Whether stores mostly follow the indices, so that reordering has a chance."""
        self.depth = self.pick([1, 1, 2, 2, 2, 3])
        self.focus = self.pick(ANY_LOOP + NEST_ONLY * 3 * (self.depth > 1))
        if self.focus in ("hoist", "scalar_replace", "unswitch") and self.sometimes(0.7):
            self.depth = 1
        self.is_geometric = self.focus in NEST_ONLY and self.sometimes(0.4)
        """Whether the body is harmless and the bounds are slanted, so that new bounds are put to the test."""

    def sometimes(self, share: float) -> bool:
        return self.chance.random() < share

    def subscript(self, indices: list[str]) -> str:
        index = self.pick(indices)
        term = self.pick([*[index] * 8, "n", "3", f"{index}/2", f"2*{index}", f"n - {index}", "p"])
        return term + self.pick(["", "", "", " + 1", " - 1", " + 2"])

    def cell(self, indices: list[str], arrays: str = "ab") -> str:
        cell = self.language.cell
        if self.focus == "scalar_replace" and self.sometimes(0.4):
            return cell("c", self.pick(["n", "3", *indices[:-1]]))
        if self.is_tame and self.sometimes(0.85):
            return cell(self.pick(arrays), indices[-1] + self.pick(["", "", "", " + 1"]), indices[0])
        if self.sometimes(0.6):
            return cell(self.pick(arrays), self.subscript(indices[-1:]), self.subscript(indices[:2]))
        return cell("c", self.subscript(indices))

    def value(self, indices: list[str]) -> str:
        terms = [self.cell(indices), self.language.cell("d", indices[-1]), *indices, "7"]
        terms += ["t"] * self.sometimes(0.4) + [self.pick("ijk")] * self.sometimes(0.05)
        return self.language.remainder(f"{self.pick(terms)} + 3*{self.pick(terms)} - {indices[0]}", 1009)

    def test(self, indices: list[str]) -> str:
        fixed = ["m > 1", "n < 4", f"{self.language.cell('d', 'n')} > 70"]
        varying = [f"{indices[-1]} > 2", f"{indices[0]} == n", f"{self.value(indices)} > 40", "t > 9"]
        return self.pick(fixed if self.sometimes(0.8 if self.focus == "unswitch" else 0.25) else varying)

    def statements(self, indices: list[str], may_branch: bool = True) -> list[str]:
        language, pick = self.language, self.pick
        assign, cell = language.assignment, language.cell
        if self.is_geometric:
            own = cell(pick("ab"), indices[-1], indices[0])
            return [assign(own, language.remainder(f"3*{own} + {' + '.join(indices)} + 50", 1009))]
        weights = {"store": 12, "temporary": 3, "scalar": 1, "sum": 2, "offset": 1, "bound": 0.5, "work": 0.5}
        weights["fixed"] = 12 if self.focus == "hoist" else 1
        weights["guard"] = may_branch * (20 if self.focus == "unswitch" else 2)
        weights["jump"] = 1.2
        [kind] = self.chance.choices(list(weights), list(weights.values()))
        target, value = self.cell(indices), self.value(indices)
        if kind == "temporary":
            return [assign("t", value), assign(target, language.remainder(f"t + {self.cell(indices)}", 997))]
        if kind == "offset":
            return [assign("p", f"{pick(indices)} + 1"), assign(cell("c", "p"), value)]
        if kind == "work":
            return [assign(cell("w", "1"), value), assign(target, cell("w", pick("112")))]
        if kind == "fixed":
            real = cell("r", pick(indices))
            update = assign(real, f"{real}*0.5 + {pick(['x', 'y/3', 'x*y', '(y + 1)*x'])}")
            setting = pick([assign("x", "y/7 + 1"), assign("t", "n + 2"), assign("t", cell("c", "n"))])
            return pick([[setting, update], [update, setting], [update], [setting, assign(target, "t")]])
        if kind == "guard":
            arms = [self.statements(indices, self.sometimes(0.2)) for _ in range(pick([1, 1, 2]))]
            return [language.branch(self.test(indices), *arms)]
        if kind == "jump":
            jump = language.jump(pick(["cycle", "cycle", "exit"]), pick([*indices, *indices[-1:] * 3]))
            return [language.branch(self.test(indices), [jump])]
        simple = {
            "store": (target, value),
            "scalar": ("t", value),
            "sum": ("s", f"s + {self.cell(indices)}"),
            "bound": ("u", pick("357")),
        }
        return [assign(*simple[kind])]

    def span(self, outer: list[str]) -> Span:
        pick = self.pick
        slanted = [pick(outer)] * 2 if outer else []
        low = pick(["1", "1", "1", "0", "0", "2", "m", *slanted])
        high = pick([*["n"] * 5, "n - 1", "n - 1", "7", self.language.least("n", "5"), "u", *slanted])
        oddness = 0 if self.is_natural else 0.6 if self.is_geometric else 0.15
        if self.sometimes(oddness):
            low = "-3"
        if outer and self.sometimes(oddness):
            index, least = pick(outer), self.language.least
            steep = [("-3", least(f"3*{index} + 1", "9")), ("-3", least(f"2 - 3*{index}", "n"))]
            low, high = pick([(f"{index} - 1", "n"), ("1", f"n - {index}"), (f"{index}/2", "n"), *steep])
        step = pick([*["1", "1", "1", "1", "-1"] * (8 if self.is_geometric else 2), "2", "-3", "step"])
        if self.is_natural and step[0] == "-":
            low, high = f"{low} + {step[1:]}", high.removesuffix(" - 1")
        return Span(low, high, step)

    def loop(self, outer: list[str], span: Span | None = None, index: str = "") -> str:
        indices = [*outer, index or "kji"[len(outer)]]
        span = span or self.span(outer)
        self.language.open(indices[-1])
        is_innermost = len(indices) >= self.depth
        count = (
            self.pick([1, 1, 2, 3]) + (self.focus == "fission") if is_innermost else self.pick([0, 0, 0, 1])
        )
        body = [statement for _ in range(count) for statement in self.statements(indices)]
        for _ in range(0 if is_innermost else self.pick([1, 1, 1, 1, 2])):
            own = [self.language.directive(self.step(self.pick(ANY_LOOP[:6]), 1))] * self.sometimes(0.1)
            body.insert(self.chance.randint(0, len(body)), "\n".join([*own, self.loop(indices)]))
        return self.language.loop(indices[-1], span, body)

    def step(self, rule: str, depth: int) -> str:
        pick = self.pick
        order = self.chance.sample(range(1, depth + 1), depth)
        arguments = {
            "unroll": pick("234"),
            "unroll_jam": pick("23"),
            "strip_mine": pick("234"),
            "peel": pick(["1", "2", "-1", "-2"]),
            "split": pick(["3", "m", "`n - 2`" if not self.is_natural else "n"]),
            "permute": ",".join(map(str, order if order != sorted(order) else order[::-1])),
            "tile": ",".join(pick("234") for _ in range(pick([min(2, depth), depth]))),
            "collapse": str(pick([2, depth])),
            "skew": pick(["1", "1", "2", "-1"]),
        }
        return f"{rule}({arguments[rule]})" if rule in arguments else rule

    def chain(self) -> list[str]:
        others = ANY_LOOP[:7] + NEST_ONLY * 2 * (self.depth > 1)
        first = [self.pick(_SET_UP_BY[self.focus])] if self.focus in _SET_UP_BY else []
        first = first or [self.pick(others)] * self.sometimes(0.2)
        names = [*first, self.focus, *(self.pick(others) for _ in range(self.pick([0, 0, 1, 1, 2])))]
        steps = [self.step(name, self.depth) for name in names]
        if self.depth > 1 and self.sometimes(0.15):
            steps.append(self.step(self.pick(ANY_LOOP), 1) + " at(j)")
        return [self.language.directive(step) for step in steps]

    def while_loop(self) -> list[str]:
        language = self.language
        language.open("k")
        body = [language.assignment("k", "k + 1"), *self.statements(["k"]), *self.statements(["k"])]
        directive = language.directive(self.pick(["invert", "invert", "inv", "unswitch"]))
        return [language.assignment("k", "m"), directive, language.while_loop("k", "k < n", body)]

    def array_assignment(self) -> list[str]:
        """Fortran only."""
        pick = self.pick
        rank, step = pick([1, 1, 2]), pick([1, 1, 2, -1])

        def triplet() -> str:
            shift, own = pick([0, 0, 1, -1, 2]), pick([step, step, step, 1, -2])
            return f"{shift + own}:{own}*n + ({shift}):{own}"

        def section() -> str:
            if rank == 2:
                return f"{pick('aab')}({triplet()}, {triplet()})"
            return pick([f"c({triplet()})", f"a({triplet()}, {pick('12m')})", f"a(2, {triplet()})"])

        scalar = pick(["3", "t", "c(2)", "a(1, 1)"])
        value = pick([f"{section()} + {scalar}", f"max({section()}, {section()})", scalar])
        later = [self.step(pick(["unroll", "strip_mine", "reverse", "interchange"]), 2)] * self.sometimes(0.3)
        return [*map(self.language.directive, ["expand", *later]), f"{section()} = {value}"]

    def procedure(self, name: str) -> str:
        kind = self.chance.random()
        if kind < 0.04:
            code = self.while_loop()
        elif kind < 0.1 and self.language.has_array_syntax:
            code = self.array_assignment()
        else:
            span = self.span([])
            code = [*self.chain(), self.loop([], span)]
            if self.focus == "fuse":
                self.depth = self.pick([1, self.depth])
                code.append(self.loop([], span, self.pick("ki") if self.depth < 3 else "k"))
        shown = self.pick([[], [], [], ["i", "j", "k"], ["k"], ["t", "p", "u", "x"]])
        return self.language.procedure(name, code, shown)
