"""OpenACC has no `lastprivate`, so the last iteration stores its values for the host to take."""

from xevolver.api import Loop, Refusal, Sharing, Site, Statement, assignment, branch


class LastValues:
    def __init__(self, loop: Loop, sharing: Sharing, site: Site) -> None:
        for jump in site.facts.jumps(loop) if sharing.lastprivate else ():
            raise Refusal(f"the last iteration may skip setting {sharing.lastprivate[0].name}", jump.element)
        self.before: list[Statement] = []
        self.after: list[Statement] = []
        self.motions: dict[str, str] = {}
        self._restoring: list[Statement] = []
        self._keeping: list[Statement] = []
        if sharing.lastprivate:
            self._prepare(loop, sharing, site)

    def _prepare(self, loop: Loop, sharing: Sharing, site: Site) -> None:
        range, names = site.ranges.of(loop), sharing.names
        firsts, lasts = (
            [(names[symbol], site.fresh(f"{names[symbol].name}_{end}", names[symbol])) for symbol in symbols]
            for end, symbols in (("first", sharing.firstprivate), ("last", sharing.lastprivate))
        )
        final = site.fresh(f"{range.index.name}_final", range.index)
        is_unit = range.step.value in (1, -1)
        self.before.append(
            assignment(final, range.stop if is_unit else site.ranges.final(range) - range.step)
        )
        self.before += (assignment(first, own) for own, first in firsts)
        self._restoring += (assignment(own, first) for own, first in firsts)
        self._keeping.append(
            branch(range.index.compared("==", final), [assignment(last, own) for own, last in lasts])
        )
        self.after += (assignment(own, last) for own, last in lasts)
        self.motions = {last.name: "copyout" for _, last in lasts}

    def kept_in(self, twin: Loop) -> Loop:
        return twin.with_body([*self._restoring, *twin.body, *self._keeping]) if self._keeping else twin
