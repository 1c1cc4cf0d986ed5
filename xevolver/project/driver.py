"""Run the transformation over many files, in parallel. A file that fails does not stop the others."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from xevolver.fortran.form import is_fortran
from xevolver.project.cache import Cache
from xevolver.project.config import Config, System
from xevolver.project.files import Job, files_under, has_content, plan_jobs, write_atomically
from xevolver.project.flags import Flags
from xevolver.project.languages import has_directive, is_c, is_source, unknown_language
from xevolver.project.outcome import Outcome
from xevolver.project.whole_program.crossing import Crossing, traits_of
from xevolver.project.whole_program.pointers import files_of, pointers_of
from xevolver.tree.diagnostics import Location, XevError, file_errors, resource_errors
from xevolver.tree.watch import digest

if TYPE_CHECKING:
    from xevolver.fortran.library import Library
    from xevolver.project.script import Script
    from xevolver.project.transform import Transformer

_INCLUDED = (".h", ".inc", ".fh", ".fi")
_BYTES_WORTH_A_PROCESS = 200_000
_BYTES_LIKE_A_DIRECTIVE = 20_000
"""Rules take about as long on a file as reading so much of it."""


class Driver:
    def __init__(
        self,
        destination: Path,
        sources: Sequence[Path],
        config: Config,
        system: System,
        rules: Sequence[Path],
        flags: Flags,
        script: Path | None = None,
        trace: Path | None = None,
        known: Sequence[Path] = (),
        cache: Cache | None = None,
    ) -> None:
        """The program also has the `known` files, and those of the project if it shares one with it."""
        self.destination = destination
        self.script_file = script
        self.trace_folder = trace
        self.system = system
        self.config = config
        self.flags = flags
        self.rule_files = list(dict.fromkeys([*system.rules, *rules]))
        self.progress: Callable[[int, int], None] = lambda done, total: None
        self.takes_files_alone = False
        """As the pointer analysis has it."""
        self._cache = cache or Cache()
        project = [
            found
            for s in config.sources
            for found in (files_under(s, _unless_same(destination, s)) if s.is_dir() else [s])
        ]
        included = (path for folder in flags.include_folders for path in folder.glob("*"))
        self.jobs = plan_jobs(
            destination,
            sources,
            [*self.rule_files, *project, *included, *filter(None, [config.path, script])],
        )
        asked, listed = _distinct(job.source for job in self.jobs), _distinct(project)
        others = ({} if asked.keys().isdisjoint(listed) else listed) | _distinct(known)
        self.others = [path for key, path in others.items() if key not in asked and path.is_file()]
        """The program's files whose outputs are not asked for."""
        self.inputs = [*asked.values(), *self.others]
        self._following_pointers: set[Path] = set()
        self._rule_inputs: list[str] = []

    @cached_property
    def library(self) -> "Library":
        from xevolver.fortran.library import Library

        library = Library(self.inputs, self.flags.include_folders, self.flags.defines, self.flags.forms)
        pointers_of(library).takes_files_alone = self.takes_files_alone
        return library

    @cached_property
    def transformer(self) -> "Transformer":
        """Built on first need: a run that only copies, or finds all in the cache, loads no parser."""
        transformer, self._rule_inputs = self._cache.files_read(self._new_transformer)
        return transformer

    def _new_transformer(self) -> "Transformer":
        from xevolver.engine.directives import parse_clauses
        from xevolver.project.transform import Transformer

        transformer = Transformer(self.rule_files, self.system, self.library)
        for tag, steps in self.system.tags.items():
            for step in steps:
                try:
                    transformer.planner.steps(parse_clauses(step), within=(tag,))
                except XevError as error:
                    raise self.config.error(error.message, step, hint=error.hint) from None
        return transformer

    @cached_property
    def script(self) -> "Script | None":
        if self.script_file is None:
            return None
        from xevolver.project.script import Script

        return Script(self.script_file, self.transformer)

    @cached_property
    def _rules_key(self) -> str:
        return self._cache.key(self.system, self.rule_files)

    @cached_property
    def rule_inputs(self) -> list[Path]:
        """The user's files that the rule files import or read as they load."""

        def found() -> list[str]:
            self.transformer  # noqa: B018
            return self._rule_inputs

        return [*map(Path, self._cache.remembered(self._rules_key, found))]

    @cached_property
    def _program_key(self) -> str:
        """With where each module is, so that the search for one does not make all files matter."""
        if not self._cache.is_on:
            return ""
        modules = [
            sorted((name, sorted(map(os.path.abspath, paths))) for name, paths in index.items())
            for index in self.library.module_index
        ]
        named = {job.source for job in self.jobs if job.is_named}
        inputs = sorted(os.path.abspath(p) for p in self.inputs if is_c(p) or is_fortran(p) or p in named)
        return digest(self._rules_key, self.flags, self.takes_files_alone, inputs, modules)

    @cached_property
    def _crossing(self) -> Crossing | None:
        """None unless a directive leads to a rule that crosses files."""
        marked = {}
        for path in self.inputs:
            with suppress(OSError, XevError):  # It gets its own error.
                data = path.read_bytes() if is_source(path) and path.is_file() else None
                if data is not None and (self.system.auto or has_directive(data, path)):
                    marked[path.resolve()] = data
        if not marked:
            return None
        key = digest(self._rules_key, "traits", *chain.from_iterable(sorted(marked.items())))
        traits = self._cache.remembered(key, lambda: traits_of(marked, self.transformer))
        if not any(traits.values()):
            return None
        return Crossing(traits, lambda: self.transformer, self._cache, self._program_key)

    @property
    def edited(self) -> dict[Path, bytes]:
        """What whole-program rules make of some files, by their resolved paths."""
        return self._crossing.edited if self._crossing else {}

    @property
    def relies_on_callees(self) -> bool:
        """Whether some file's output is right only with what the same system makes of the others."""
        return bool(self._crossing and (self._crossing.readers or self._crossing.askers))

    def crossing(self) -> list[Path]:
        """The resolved paths of the files whose directives may change other files."""
        crossing = self._crossing
        return sorted({*crossing.leaders, *crossing.askers}) if crossing else []

    def depends_on(self, source: Path) -> list[Path]:
        """What its output depends on through rules that cross files, besides what it includes and uses.

        The list is complete once the file is transformed.
        """
        crossing = self._crossing
        # Any file might begin to pass an array to any other.
        if crossing and (crossing.leaders or source.resolve() in crossing.readers):
            return crossing.files
        callers = crossing.callers_of([source]) if crossing else []
        is_decided_elsewhere = any(path.resolve() in self._following_pointers for path in (source, *callers))
        return self._all_files if is_decided_elsewhere else callers

    @cached_property
    def _all_files(self) -> list[Path]:
        return self._cache.watched(lambda: [file.path for file in files_of(self.library, self.inputs)])

    def run(self, processes: int | None) -> Generator[Outcome, None, None]:
        """Write the outputs, and remove the stale ones of files that fail."""
        with closing(self._batches(processes)) as batches:
            for batch in batches:
                # Should the run be cut short, old outputs must not be left among new ones that need theirs.
                for outcome in batch if len(batch) > 1 else ():
                    with suppress(OSError):
                        if not has_content(outcome.job.output, outcome.output):
                            _remove_output(outcome.job)
                yield from map(_written, batch)

    def results(self, processes: int | None) -> Iterator[Outcome]:
        """Without writing anything. Broken rule files or tags raise an XevError before the first."""
        return chain.from_iterable(self._batches(processes))

    def _batches(self, processes: int | None) -> Generator[list[Outcome], None, None]:
        """Outcomes that may be right only together come together."""
        if self.rule_files or self.system.tags:
            self.rule_inputs  # noqa: B018
        self.script  # noqa: B018
        crossing, jobs, held = self._crossing, self.jobs, []
        asked = {job.source.resolve() for job in jobs} if crossing else set()
        if crossing and self.others:
            askers = (
                path for path in crossing.callers_of(asked) if path.resolve() in crossing.askers - asked
            )
            jobs = [*jobs, *(Job(path, self.destination / path.name) for path in askers)]
        with ExitStack() as workers:
            for done, outcome in enumerate(self._outcomes(jobs, processes, workers), 1):
                self.progress(done, len(jobs))
                if outcome.follows_pointers:
                    self._following_pointers.add(outcome.job.source.resolve())
                if crossing and (outcome.job.is_named or outcome.failed or is_source(outcome.job.source)):
                    held.append(outcome)
                else:
                    yield [outcome]
        if crossing:
            crossing.settle(held, asked)
            yield [outcome for outcome in held if outcome.job.source.resolve() in asked]

    def _outcomes(self, jobs: Sequence[Job], processes: int | None, workers: ExitStack) -> Iterator[Outcome]:
        """First the files that are only copied. Then the others in order, be they in the cache or not."""
        work = []
        for job in jobs:
            outcome, has_work = self._begun(job)
            if has_work:
                work.append((outcome, self._cache.find(self._key(outcome))))
            else:
                yield outcome
        missing = [outcome for outcome, stored in work if stored is None]
        if processes is None:
            size = sum(len(outcome.data) + _BYTES_LIKE_A_DIRECTIVE for outcome in missing)
            processes = min(_cores(), size // _BYTES_WORTH_A_PROCESS)
        finished: Iterator[Outcome] = map(self._finished, missing)
        if min(processes, len(missing)) > 1 and hasattr(os, "fork"):
            from xevolver.project.workers import in_parallel

            # Forked workers then share the loaded parser and rules.
            _ = self._crossing.whole if self._crossing else self.transformer
            finished = workers.enter_context(
                in_parallel(self._finished, missing, min(processes, len(missing)))
            )
        for outcome, stored in work:
            if stored is not None:
                outcome.restore(stored)
            yield next(finished) if stored is None else outcome

    def _key(self, outcome: Outcome) -> str:
        program = self._crossing.key if self._crossing else self._program_key
        return digest(program, outcome.job.source, outcome.job.is_named, outcome.data)

    def _begun(self, job: Job) -> tuple[Outcome, bool]:
        """With the text that whole-program rules leave, and whether other rules may change that."""
        outcome, crossing = Outcome(job), self._crossing
        try:
            with file_errors(job.source):
                outcome.data = outcome.output = job.source.read_bytes()
            if crossing and crossing.leaders:
                if job.source.resolve() in crossing.errors:
                    return outcome, False
                outcome.output = crossing.edited.get(job.source.resolve(), outcome.data)
            return outcome, self._has_work(job, outcome.output, outcome.messages)
        except XevError as error:
            outcome.fail(error.report(str(job.source)))
            return outcome, False

    def _has_work(self, job: Job, data: bytes, warnings: list[str]) -> bool:
        is_known = is_source(job.source) or (job.is_named and self.flags.forms.fixed is not None)
        is_marked = has_directive(data, job.source)
        if is_marked and job.is_named and not is_known:
            raise unknown_language()
        if is_marked and not is_known and job.source.suffix.lower() in _INCLUDED:
            hint = "name the file after -t, and give -ffree-form or -ffixed-form"
            warnings.append(
                XevError("its directives are not applied", hint=hint).report(str(job.source), "warning")
            )
        if is_marked and is_known and b"\n" not in data and b"\r" in data.rstrip():
            raise XevError(
                "its lines end in a lone CR", Location(line=1), "save it with LF or CRLF line ends"
            )
        is_marked |= self.script_file is not None or self.system.auto
        return is_known and (is_marked or any(path.suffix.lower() != ".py" for path in self.rule_files))

    def _finished(self, outcome: Outcome) -> Outcome:
        name = str(outcome.job.source)
        try:
            with resource_errors():
                self._cache.watched(lambda: self._transform(outcome))
            self._cache.store(self._key(outcome), outcome.stored())
        except XevError as error:
            outcome.fail(error.report(name))
        return outcome

    def _transform(self, outcome: Outcome) -> None:
        job, data, trace = outcome.job, outcome.output, None
        whole = self._crossing.whole if self._crossing else None
        findings = self.transformer.findings = []
        requests = whole.new_requests() if whole else []
        if self.trace_folder:
            from xevolver.project.trace import Trace

            trace = Trace(self.trace_folder / job.output.relative_to(self.destination), data, job.output)
        if self.script:
            data = self.script.run(data, job.source, outcome.messages, trace)
        parsed = whole.tree_of(job.source) if whole and not self.script else None
        outcome.output = self.transformer.transform(data, job.source, outcome.messages, trace, parsed)
        outcome.findings = findings
        outcome.requests = [(str(own.path), own.procedure, own.directive) for own in requests]
        outcome.follows_pointers = job.source.resolve() in pointers_of(self.library).askers


def _written(outcome: Outcome) -> Outcome:
    job = outcome.job
    try:
        if not outcome.failed:
            write_atomically(job.output, outcome.output, like=job.source)
    except XevError as error:
        outcome.fail(error.report(str(job.source)))
    if outcome.failed:
        _remove_output(job)
    return outcome


def _remove_output(job: Job) -> None:
    with suppress(OSError):
        if job.source.is_file():  # With the source missing, the arguments may have been swapped.
            job.output.unlink()


def _distinct(paths: Iterable[Path]) -> dict[str, Path]:
    """By their resolved names. Resolving each folder only once saves much in a large tree."""
    found: dict[str, Path] = {}
    folders: dict[str, str] = {}
    for path in paths:
        folder, name = os.path.split(path)
        if folder not in folders:
            folders[folder] = os.path.realpath(folder)
        found.setdefault(
            os.path.realpath(path) if os.path.islink(path) else f"{folders[folder]}/{name}", path
        )
    return found


def _cores() -> int:
    """A batch system may give a job only some."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _unless_same(destination: Path, folder: Path) -> Path | None:
    return None if destination.resolve() == folder.resolve() else destination
