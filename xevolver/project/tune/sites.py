"""The directives that have something to tune, and the program under each setting of them."""

import difflib
from collections.abc import Mapping, Sequence
from hashlib import sha256

from xevolver import __version__
from xevolver.engine.tuning import Setting, SiteKey, Visit
from xevolver.project.tune.results import Answers
from xevolver.project.verify.variants import Generator, Tree, Variant
from xevolver.tree.diagnostics import XevError, file_errors


class Refused(Exception):
    """The program cannot be generated whatever is chosen. Its arguments are the messages."""


class Sites:
    def __init__(self, generator: Generator) -> None:
        self.generator = generator
        self.untuned = variant = generator.variant({})
        found: dict[SiteKey, Visit] = {}
        # A guess that is refused hides the sites after it in its file.
        while new := {v.key: v for v in variant.visits if v.choices.asked and v.key not in found}:
            found |= new
            variant = generator.variant(dict.fromkeys(found, Setting(is_off=True)))
        self.unchanged = self.untuned if variant.errors else variant
        """What a variant must beat. The untuned program, if other directives build on a site's result."""
        if self.unchanged.errors:
            raise Refused(*self.unchanged.errors)
        is_original = generator.is_original(self.unchanged.tree)
        self.baseline = generator.original if is_original else self.unchanged.tree
        """The tree to run for it."""
        if not found:
            hint = "give a rule an argument such as tune(1,2,4), or put `!$xev loop auto` before a nest"
            raise XevError(f"system {generator.system.name} has nothing to tune", hint=hint)
        self.visits = sorted(found.values(), key=lambda visit: (visit.key.file, visit.location.line or 0))
        self.guesses = [Answers(visit.choices.asked) for visit in self.visits]

    def variant(self, point: Sequence[Setting]) -> Variant:
        if point == [Setting()] * len(self.visits):
            return self.untuned
        return self.generator.variant({visit.key: own for visit, own in zip(self.visits, point, strict=True)})

    def answers(self, variant: Variant) -> list[Answers]:
        met = {visit.key: Answers(visit.choices.asked, visit.is_off) for visit in variant.visits}
        return [met.get(visit.key, Answers()) for visit in self.visits]

    def committed(self) -> list[Setting] | None:
        """What xev.tuned.toml has for these sites."""
        if self.generator.system.tuned is None:
            return None
        return [answers.setting for answers in self.answers(self.generator.as_committed())]

    def settings(self, answers: Sequence[Answers]) -> Mapping[SiteKey, Setting]:
        pairs = zip(self.visits, answers, strict=True)
        return {visit.key: own.setting for visit, own in pairs if own.asked or own.is_off}

    def fingerprint(self) -> str:
        """Of all that a trial's time depends on, as far as it can be known."""
        generator, system = self.generator, self.generator.system
        sites = [(visit.key, guess) for visit, guess in zip(self.visits, self.guesses, strict=True)]
        trees = generator.original.digest, self.untuned.tree.digest
        whole = sha256(ascii((__version__, trees, sites, system.harness, system.settings)).encode())
        for path in system.rules:
            with file_errors(path):
                whole.update(path.read_bytes())
        return whole.hexdigest()[:12]

    def diff(self, tree: Tree) -> str:
        lines: list[str] = []
        for name, file in self.generator.original.files.items():
            if file != tree.files[name]:
                old, new = (f.data.decode(errors="replace").splitlines() for f in (file, tree.files[name]))
                lines += difflib.unified_diff(old, new, f"original/{name}", f"tuned/{name}", lineterm="")
        return "".join(f"{line}\n" for line in lines)
