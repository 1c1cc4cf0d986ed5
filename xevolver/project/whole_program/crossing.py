"""The driver's side of rules that cross files. Each stage is cached, so only a miss loads the engine."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from xevolver.project.cache import Cache
from xevolver.project.outcome import Outcome
from xevolver.tree.diagnostics import XevError
from xevolver.tree.text import decode
from xevolver.tree.watch import digest

if TYPE_CHECKING:
    from xevolver.project.transform import Transformer
    from xevolver.project.whole_program.stages import WholeProgram

_TRAITS = ("is_whole_program", "makes_requests", "requests_anywhere", "encloses")


def traits_of(texts: Mapping[Path, bytes], transformer: "Transformer") -> dict[str, list[str]]:
    """For each way in which a rule may cross files, the files whose directives lead to such a rule."""
    from xevolver.engine.foresight import rules_named_in

    implied = "\n$xev kernel" * transformer.system.auto
    rules = {
        p: list(rules_named_in(decode(text) + implied, transformer.planner)) for p, text in texts.items()
    }
    return {
        trait: [str(path.resolve()) for path in rules if any(getattr(rule, trait) for rule in rules[path])]
        for trait in _TRAITS
    }


class Crossing:
    """All its paths are resolved, but for those that it gives for depfiles and messages."""

    def __init__(
        self,
        traits: Mapping[str, list[str]],
        transformer: Callable[[], "Transformer"],
        cache: Cache,
        key: str,
    ) -> None:
        leaders, askers, far_askers, readers = ({*map(Path, traits[trait])} for trait in _TRAITS)
        self.leaders = sorted(leaders)
        """The files with whole-program directives."""
        self.askers = askers
        """Those whose rules may have requests."""
        self.readers = readers
        """Those whose rules look into their callees."""
        self._far_askers = sorted(far_askers)
        self._transformer, self._cache = transformer, cache
        self._key = digest(key, self.leaders, sorted(askers), self._far_askers)

    @cached_property
    def whole(self) -> "WholeProgram":
        """With the whole-program rules applied."""

        def applied() -> "WholeProgram":
            from xevolver.project.whole_program.stages import WholeProgram

            return WholeProgram(self._transformer(), self.leaders)

        return self._cache.watched(applied)

    @cached_property
    def _first(self) -> tuple[dict[str, bytes], dict[str, str], list[list[str]]]:
        def result() -> tuple[dict[str, bytes], dict[str, str], list[list[str]]]:
            edited, errors = self.whole.transformer.library.edited, self.whole.errors
            return (
                {str(path): edited[path] for path in sorted(edited)},
                {str(path): error for path, error in errors.items()},
                [[*map(str, group)] for group in self.whole.groups],
            )

        return self._cache.remembered(digest(self._key, "first"), result) if self.leaders else ({}, {}, [])

    @cached_property
    def edited(self) -> dict[Path, bytes]:
        """What whole-program rules have made of some files."""
        return {Path(name): data for name, data in self._first[0].items()}

    @cached_property
    def errors(self) -> dict[Path, str]:
        return {Path(name): error for name, error in self._first[1].items()}

    @cached_property
    def key(self) -> str:
        """It stands for the program as the rules of each file see it."""
        return digest(self._key, *(part for path, data in self.edited.items() for part in (path, data)))

    @cached_property
    def files(self) -> list[Path]:
        """With the headers that they include."""
        names = self._cache.remembered(
            digest(self.key, "files"),
            lambda: [str(file.path) for file in self.whole.workspace.files.values()],
        )
        return [*map(Path, names)]

    def callers_of(self, paths: Iterable[Path]) -> list[Path]:
        """The files through which a request might reach these, as far as names tell."""
        if not self.askers:
            return []
        given = sorted(path.resolve() for path in paths)
        names = self._cache.remembered(
            digest(self.key, "callers", given),
            lambda: [str(file.path) for file in self.whole.callers_of(given, self._far_askers)],
        )
        return [*map(Path, names)]

    def settle(self, outcomes: Sequence[Outcome], asked: set[Path]) -> None:
        """Meet their requests, and fail those that are right only together with one that has failed."""
        by_path = {outcome.job.source.resolve(): outcome for outcome in outcomes}
        outputs, errors = self._granted({path: own for path, own in by_path.items() if not own.failed})
        errors |= self.errors
        blamed = self._blamed({*errors, *(path for path, own in by_path.items() if own.failed)})
        unreported = {path: error for path, error in errors.items() if path not in asked}
        for outcome in outcomes:
            path = outcome.job.source.resolve()
            outcome.output = outputs.get(path, outcome.output)
            if path in errors:
                outcome.fail(errors[path])
            elif path in blamed and not outcome.failed and path in asked:
                culprit = next(file for file in self.files if file.resolve() == blamed[path])
                cause = f"it gets no output, since it changes together with {culprit}"
                note = XevError(cause).report(str(outcome.job.source), "note")
                outcome.fail("\n".join(filter(None, [unreported.pop(blamed[path], ""), note])))

    def _blamed(self, failed: set[Path]) -> dict[Path, Path]:
        """The files that must have no output if these have none, each with the one that is at fault."""
        groups = [{*map(Path, group)} for group in self._first[2]]
        blamed = {path: path for path in failed}
        for _ in groups:
            for group in groups:
                if culprits := sorted(group & blamed.keys()):
                    blamed = dict.fromkeys(group, blamed[culprits[0]]) | blamed
        return blamed

    def _granted(self, done: Mapping[Path, Outcome]) -> tuple[dict[Path, bytes], dict[Path, str]]:
        """The outputs that the requests change, and the errors of those that cannot be met."""
        requests = sorted({request for outcome in done.values() for request in outcome.requests})
        if not requests:
            return {}, {}
        outputs = {path: done[path].output for path in sorted(done)}

        def result() -> tuple[dict[str, bytes], dict[str, str]]:
            texts, errors = self.whole.granted(requests, outputs)
            return (
                {str(path): text for path, text in texts.items() if text != outputs.get(path)},
                {str(path): error for path, error in errors.items()},
            )

        key = digest(self.key, requests, *(part for pair in outputs.items() for part in pair))
        texts, errors = self._cache.remembered(key, result)
        return {Path(name): texts[name] for name in texts}, {Path(name): errors[name] for name in errors}
