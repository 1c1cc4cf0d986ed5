"""Find the directive, or else the rule file, with which a program goes wrong."""

from collections.abc import Callable, Sequence
from pathlib import Path

from xevolver.engine.tuning import Setting, Visit
from xevolver.project.verify.reference import Mismatch, Reference
from xevolver.project.verify.variants import Generator, Variant
from xevolver.project.verify.workshop import Failure, Status, Workshop
from xevolver.tree.diagnostics import Location, XevError

_VERBS = {
    Status.BUILD_FAILED: "breaks the build",
    Status.CRASHED: "makes the program fail",
    Status.CUT_OFF: "keeps the program from ending",
    Status.WRONG: "changes the result",
}


class Bisection:
    """It tries the first so many directives, since a later one may build on what an earlier one has made."""

    def __init__(
        self, generator: Generator, workshop: Workshop, reference: Reference, whole: Variant, failure: Failure
    ) -> None:
        self.generator = generator
        self.workshop = workshop
        self.reference = reference
        self.visits = [visit for visit in whole.visits if not visit.is_off]
        self.failure = failure
        self._settings = {visit.key: Setting(visit.choices.given, visit.is_off) for visit in whole.visits}
        self._verdicts: dict[str, Failure | None] = {whole.tree.digest: failure}

    def _verdict(self, kept: Sequence[Visit], rules: Sequence[Path] | None = None) -> Failure | None:
        dropped = {visit.key for visit in self.visits} - {visit.key for visit in kept}
        variant = self.generator.variant(self._settings | dict.fromkeys(dropped, Setting(is_off=True)), rules)
        if variant.errors:
            return Failure(Status.REFUSED, variant.errors[0])
        if self.generator.is_original(variant.tree):
            return None
        if variant.tree.digest not in self._verdicts:
            self._verdicts[variant.tree.digest] = None
            try:
                self.reference.check(self.workshop, variant.tree)
            except Failure as failure:
                if not (isinstance(failure, Mismatch) and failure.is_rounding):
                    self._verdicts[variant.tree.digest] = failure
            self.workshop.discard(variant.tree)
        return self._verdicts[variant.tree.digest]

    def _is_telling(self, failure: Failure) -> bool:
        """Half of the directives may not build where all of them do."""
        return failure.status == self.failure.status or failure.status not in (
            Status.REFUSED,
            Status.BUILD_FAILED,
        )

    def _narrowed(self, count: int, verdict: Callable[[int], Failure | None]) -> tuple[int, int, Failure]:
        """How many are still right, how many are wrong, and how. It is right with none, wrong with all."""
        good, bad, failure = 0, count, verdict(count) or self.failure
        untried = list(range(1, count))
        while untried := [number for number in untried if good < number < bad]:
            middle = untried.pop(len(untried) // 2)
            if (found := verdict(middle)) is None:
                good = middle
            elif self._is_telling(found):
                bad, failure = middle, found
        return good, bad, failure

    def culprit(self) -> XevError:
        bare = self._verdict([])
        if not self.visits or (bare and self._is_telling(bare)):
            return self._rule_file()
        good, bad, failure = self._narrowed(len(self.visits), lambda n: self._verdict(self.visits[:n]))
        *others, visit = self.visits[good:bad]
        hint = None
        if others:
            hint = "it cannot be tried without the directives noted above, so the fault may be theirs"
        elif good and self._verdict([visit]) is None:
            hint = "it does so only together with directives that apply before it"
        chosen = ", ".join(f"{name} = {choice.value}" for name, choice in visit.choices.asked.items())
        what = f"`{visit.key.directive}`" + f" ({chosen})" * bool(chosen)
        return self._error(what, failure, [found.location for found in (visit, *others)], hint)

    def _rule_file(self) -> XevError:
        """Stylesheets and rules by example may act where no directive stands."""
        rules = self.generator.system.rules
        python = [path for path in rules if path.suffix.lower() == ".py"]
        sheets = [path for path in rules if path not in python]
        if not sheets:
            return self._error("the transformation", self.failure, [], None)
        _, bad, failure = self._narrowed(len(sheets), lambda n: self._verdict([], [*python, *sheets[:n]]))
        return self._error("this rule file", failure, [Location(str(sheets[bad - 1]))], None)

    def _error(self, what: str, failure: Failure, places: list[Location], hint: str | None) -> XevError:
        how = f"{_VERBS[failure.status]} under {self.reference.phase.key}"
        return XevError(f"{what} {how}: {failure.message}", places, hint)
