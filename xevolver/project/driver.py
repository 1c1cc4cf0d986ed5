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
from xevolver.tree.diagnostics import Location, XevError, file_errors

if TYPE_CHECKING:
    from xevolver.engine.automatic import Finding
    from xevolver.project.script import Script
    from xevolver.project.transform import Transformer

_INCLUDED = (".h", ".inc", ".fh", ".fi")
_BYTES_WORTH_A_PROCESS = 200_000


@dataclass
class Outcome:
    job: Job
    messages: list[str] = field(default_factory=list)
    failed: bool = False
    change: tuple[bytes, bytes] | None = None
    """The source and the output, if they differ."""
    findings: list["Finding"] = field(default_factory=list)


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
    ) -> None:
        self.destination = destination
        self.script_file = script
        self.trace_folder = trace
        self.system = system
        self.config = config
        self.flags = flags
        self.rule_files = list(dict.fromkeys([*system.rules, *rules]))
        project = (
            found
            for s in config.sources
            for found in (files_under(s, _unless_same(destination, s)) if s.is_dir() else [s])
        )
        included = (path for folder in flags.include_folders for path in folder.glob("*"))
        self.jobs = plan_jobs(
            destination,
            sources,
            [*self.rule_files, *project, *included, *filter(None, [config.path, script])],
        )

    @cached_property
    def transformer(self) -> "Transformer":
        """Built on first need: a run that only copies loads no parser."""
        from xevolver.engine.directives import parse_clauses
        from xevolver.fortran.library import Library
        from xevolver.project.transform import Transformer

        inputs = [job.source for job in self.jobs]
        library = Library(inputs, self.flags.include_folders, self.flags.defines, self.flags.forms)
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

    def _transformed(self, job: Job, data: bytes, messages: list[str]) -> bytes:
        trace = None
        if self.trace_folder:
            from xevolver.project.trace import Trace

            trace = Trace(self.trace_folder / job.output.relative_to(self.destination), data)
        data = self.script.run(data, job.source, messages, trace) if self.script else data
        return self.transformer.transform(data, job.source, messages, trace)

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
        outcome = Outcome(job)
        try:
            with file_errors(job.source):
                data = output = job.source.read_bytes()
            if self._has_work(job, data, outcome.messages):
                if only_copy:
                    return None
                findings = self.transformer.findings = []
                output = self._transformed(job, data, outcome.messages)
                outcome.findings = findings
            write_atomically(job.output, output, like=job.source)
            outcome.change = (data, output) if output != data else None
        except (XevError, RecursionError) as error:
            known = (
                error
                if isinstance(error, XevError)
                else XevError("the code nests too deeply to analyse", Location(line=1))
            )
            outcome.messages.append(known.report(str(job.source)))
            outcome.failed = True
            # With the source missing, the arguments may have been swapped.
            with suppress(OSError):
                if job.source.is_file():
                    job.output.unlink()
        return outcome

    def run(self, processes: int | None) -> Iterator[Outcome]:
        """Broken rule files or tags raise an XevError before any file is touched."""
        if self.rule_files or self.system.tags:
            self.transformer  # noqa: B018
        self.script  # noqa: B018
        work = []
        for job in self.jobs:
            if outcome := self._process(job, only_copy=True):
                yield outcome
            else:
                work.append(job)
        if processes is None:
            processes = min(
                os.cpu_count() or 1, sum(job.source.stat().st_size for job in work) // _BYTES_WORTH_A_PROCESS
            )
        if min(processes, len(work)) > 1 and hasattr(os, "fork"):
            yield from self._in_parallel(work, min(processes, len(work)))
        else:
            yield from filter(None, map(self._process, work))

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
