"""Run the transformation over many files, in parallel. A file that fails does not stop the others."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from xevolver.project.config import Config, System
from xevolver.project.files import Job, files_under, plan_jobs, write_atomically
from xevolver.project.flags import Flags
from xevolver.project.languages import has_directive, is_source, unknown_language
from xevolver.project.pointers import files_of, pointers_of
from xevolver.tree.diagnostics import Location, XevError, file_errors
from xevolver.tree.text import decode

if TYPE_CHECKING:
    from xevolver.engine.automatic import Finding
    from xevolver.engine.edits import Request
    from xevolver.project.script import Script
    from xevolver.project.transform import Transformer
    from xevolver.project.whole_program import WholeProgram

_INCLUDED = (".h", ".inc", ".fh", ".fi")
_BYTES_WORTH_A_PROCESS = 200_000


@dataclass
class Outcome:
    job: Job
    messages: list[str] = field(default_factory=list)
    failed: bool = False
    data: bytes = b""
    output: bytes = b""
    findings: list["Finding"] = field(default_factory=list)
    requests: list["Request"] = field(default_factory=list)
    follows_pointers: bool = False
    """A rule has asked where its pointers may point, which any C file may decide."""

    @property
    def change(self) -> tuple[bytes, bytes] | None:
        """The source and the output, if they differ."""
        return None if self.failed or self.output == self.data else (self.data, self.output)

    def fail(self, message: str) -> None:
        self.messages.append(message)
        self.failed = True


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
    ) -> None:
        """The program also has the `known` files, and those of the project if it shares one with it."""
        self.destination = destination
        self.script_file = script
        self.trace_folder = trace
        self.system = system
        self.config = config
        self.flags = flags
        self.rule_files = list(dict.fromkeys([*system.rules, *rules]))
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
        asked = {job.source.resolve(): job.source for job in self.jobs}
        project = project if any(path.resolve() in asked for path in project) else []
        others = {path.resolve(): path for path in (*project, *known) if path.is_file()}
        self.inputs = [*asked.values(), *(path for key, path in others.items() if key not in asked)]
        """The program's files, whether or not their outputs are asked for."""
        self._following_pointers: set[Path] = set()

    @cached_property
    def transformer(self) -> "Transformer":
        """Built on first need: a run that only copies loads no parser."""
        from xevolver.engine.directives import parse_clauses
        from xevolver.fortran.library import Library
        from xevolver.project.transform import Transformer

        library = Library(self.inputs, self.flags.include_folders, self.flags.defines, self.flags.forms)
        transformer = Transformer(self.rule_files, self.system, library)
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
    def _whole_program(self) -> "WholeProgram | None":
        """None unless a directive leads to a rule that crosses files."""
        sources = (path for path in self.inputs if path.is_file() and os.access(path, os.R_OK))
        texts = {path: path.read_bytes() for path in sources if is_source(path)}
        marked = [path for path, data in texts.items() if self.system.auto or has_directive(data, path)]
        if not marked:
            return None
        from xevolver.engine.foresight import rules_named_in

        planner, implied = self.transformer.planner, "\n$xev kernel" * self.system.auto
        rules = {p.resolve(): list(rules_named_in(decode(texts[p]) + implied, planner)) for p in marked}
        if not any(
            rule.is_whole_program or rule.makes_requests or rule.encloses
            for own in rules.values()
            for rule in own
        ):
            return None
        from xevolver.project.whole_program import WholeProgram

        return WholeProgram(self.transformer, rules)

    def crossing(self) -> list[Path]:
        """The resolved paths of the files whose directives may change other files."""
        whole = self._whole_program
        return sorted({*whole.leaders, *whole.askers}) if whole else []

    def depends_on(self, source: Path) -> list[Path]:
        """What its output depends on through rules that cross files, besides what it includes and uses.

        The list is complete once the file is transformed.
        """
        whole = self._whole_program
        # Any file might begin to pass an array to any other.
        if whole and (whole.leaders or source.resolve() in whole.readers):
            return [file.path for file in whole.workspace.files.values()]
        callers = [file.path for file in whole.callers_of([source])] if whole else []
        is_decided_elsewhere = any(path.resolve() in self._following_pointers for path in (source, *callers))
        return self._all_files if is_decided_elsewhere else callers

    @cached_property
    def _all_files(self) -> list[Path]:
        return [file.path for file in files_of(self.transformer.library, self.inputs)]

    def _transformed(self, job: Job, data: bytes, messages: list[str]) -> bytes:
        trace = None
        if self.trace_folder:
            from xevolver.project.trace import Trace

            trace = Trace(self.trace_folder / job.output.relative_to(self.destination), data, job.output)
        if self.script:
            data = self.script.run(data, job.source, messages, trace)
        whole = None if self.script else self._whole_program
        parsed = whole.tree_of(job.source) if whole else None
        return self.transformer.transform(data, job.source, messages, trace, parsed)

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

    def _process(self, job: Job, only_copy: bool = False) -> Outcome | None:
        outcome, whole = Outcome(job), self._whole_program
        try:
            with file_errors(job.source):
                outcome.data = outcome.output = job.source.read_bytes()
            if whole:
                if job.source.resolve() in whole.errors:
                    return outcome
                outcome.output = self.transformer.library.read(job.source)
            if self._has_work(job, outcome.output, outcome.messages):
                if only_copy:
                    return None
                findings = self.transformer.findings = []
                requests = whole.new_requests() if whole else []
                outcome.output = self._transformed(job, outcome.output, outcome.messages)
                outcome.findings, outcome.requests = findings, requests
                outcome.follows_pointers = (
                    job.source.resolve() in pointers_of(self.transformer.library).askers
                )
        except XevError as error:
            outcome.fail(error.report(str(job.source)))
        except RecursionError:
            deep = XevError("the code nests too deeply to analyse", Location(line=1))
            outcome.fail(deep.report(str(job.source)))
        return outcome

    def run(self, processes: int | None) -> Iterator[Outcome]:
        """Write the outputs, and remove the stale ones of files that fail."""
        for outcome in self.results(processes):
            job = outcome.job
            try:
                if not outcome.failed:
                    write_atomically(job.output, outcome.output, like=job.source)
            except XevError as error:
                outcome.fail(error.report(str(job.source)))
            # With the source missing, the arguments may have been swapped.
            if outcome.failed and job.source.is_file():
                with suppress(OSError):
                    job.output.unlink()
            yield outcome

    def results(self, processes: int | None) -> Iterator[Outcome]:
        """Without writing anything. Broken rule files or tags raise an XevError before the first."""
        if self.rule_files or self.system.tags:
            self.transformer  # noqa: B018
        self.script  # noqa: B018
        whole = self._whole_program
        if whole is None:
            yield from self._outcomes(self.jobs, processes)
            return
        whole.apply_first()
        asked = {job.source.resolve() for job in self.jobs}
        unasked = len(self.inputs) > len(asked)
        callers = whole.callers_of(asked) if unasked else []
        askers = [file.path for file in callers if file.path.resolve() in whole.askers - asked]
        jobs = [*self.jobs, *(Job(path, self.destination / path.name) for path in askers)]
        held = []
        for outcome in self._outcomes(jobs, processes):
            if outcome.job.source.resolve() in whole.workspace.files:
                held.append(outcome)
            else:
                yield outcome
        whole.settle(held, asked)
        yield from (outcome for outcome in held if outcome.job.source.resolve() in asked)

    def _outcomes(self, jobs: Sequence[Job], processes: int | None) -> Iterator[Outcome]:
        work = []
        for job in jobs:
            if outcome := self._process(job, only_copy=True):
                yield outcome
            else:
                work.append(job)
        if processes is None:
            processes = min(
                os.cpu_count() or 1, sum(job.source.stat().st_size for job in work) // _BYTES_WORTH_A_PROCESS
            )
        if min(processes, len(work)) > 1 and hasattr(os, "fork"):
            outcomes = self._in_parallel(work, min(processes, len(work)))
        else:
            outcomes = filter(None, map(self._process, work))
        for outcome in outcomes:
            self._following_pointers.update([outcome.job.source.resolve()] * outcome.follows_pointers)
            yield outcome

    def _in_parallel(self, work: list[Job], processes: int) -> Iterator[Outcome]:
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        global _forked
        _forked = self
        self.transformer  # noqa: B018  Forked workers then share the loaded parser and rules.
        with ProcessPoolExecutor(processes, get_context("fork")) as pool:
            try:
                yield from filter(None, pool.map(_process_in_worker, work))
            finally:
                pool.shutdown(cancel_futures=True)


_forked: Driver


def _process_in_worker(job: Job) -> Outcome | None:
    return _forked._process(job)


def _unless_same(destination: Path, folder: Path) -> Path | None:
    return None if destination.resolve() == folder.resolve() else destination
