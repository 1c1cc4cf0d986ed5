"""The sources of one compiler command in the user's build, as the driver transforms them."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from xevolver.fortran.form import FormOptions
from xevolver.fortran.library import Library, find_file
from xevolver.project.compiler import Compiler
from xevolver.project.compiler_command import CompilerCommand, Input, with_argument_files
from xevolver.project.config import FILE_NAME, Config
from xevolver.project.dependencies import Dependencies, set_stamp, settings_of, write_depfile
from xevolver.project.driver import Driver
from xevolver.project.files import Job, files_under
from xevolver.project.flags import Flags
from xevolver.project.languages import has_directive
from xevolver.project.stage import Stage, is_staged
from xevolver.project.summary import summary
from xevolver.tree.diagnostics import XevError

if TYPE_CHECKING:
    from xevolver.engine.automatic import Finding

_DEFINE = re.compile(rb"(?m)^[ \t]*#[ \t]*define[ \t]+(\w+(?:\(.*?\))?)((?:\\\r?\n|.)*)")


class Build:
    def __init__(
        self,
        command: CompilerCommand,
        system: str | None,
        auto: bool,
        rules: Sequence[Path],
        sources: Sequence[str],
    ) -> None:
        self.command = command
        self.compiler = Compiler(command)
        self.config = Config.find(Path.cwd())
        if self.config.path is None and command.sources:  # A build folder may be outside the project.
            places = (folder / FILE_NAME for folder in command.sources[0].path.resolve().parents)
            self.config = Config(next(filter(Path.is_file, places), None))
        self.system = self.config.system(system or None, auto)
        self.rules = rules
        self.known = [*(source.path for source in command.sources), *map(Path, with_argument_files(sources))]
        self.failed = False
        self._findings: dict[Path, list[Finding]] = {}

    def compile(self) -> int | None:
        """The exit status, or None if the command is to run as it is."""
        stages = self._stages(every=False)
        if self.failed or not stages:
            return 1 if self.failed else None
        return self.compiler.run(stages)

    def generate(self, folder: Path) -> int:
        stages = self._stages(every=True)
        for stage in () if self.failed else stages:
            stage.write(folder.absolute())
        inputs = [path.resolve() for stage in stages for path in stage.inputs]
        write_depfile(folder / "stamp.d", {folder.absolute() / "stamp": inputs})
        set_stamp(folder / "stamp", not self.failed)
        return int(self.failed)

    def _stages(self, every: bool) -> list[Stage]:
        """Without `every`, none for a source that no rule can concern."""
        groups: dict[Flags, list[Input]] = {}
        for source in self.command.sources:
            groups.setdefault(self._flags(source), []).append(source)
        stages = [stage for flags, group in groups.items() for stage in self._group(group, flags, every)]
        if closing := summary(self._findings):
            print(closing, file=sys.stderr)
        return stages

    def _flags(self, source: Input) -> Flags:
        words = self.command.reading_flags(source)
        try:
            flags = self.config.flags(self.system).extended(words)
        except ValueError as error:
            raise XevError(str(error)) from None
        # The compiler's folders decide which file it includes.
        own = Flags().extended(words).include_folders
        flags = replace(flags, include_folders=tuple(dict.fromkeys([*own, *flags.include_folders])))
        return replace(flags, forms=FormOptions()) if source.is_c else flags

    def _group(self, sources: list[Input], flags: Flags, every: bool) -> Iterator[Stage]:
        dependencies = Dependencies(Library(include_folders=flags.include_folders))
        jobs = {source: list(self._jobs(source, dependencies)) for source in sources}
        outputs: dict[Path, bytes] = {}
        modules = dependencies
        if work := list(dict.fromkeys(job for own in jobs.values() for job in own)):
            outputs, modules = self._transformed(work, self._for_analysis(flags, sources, dependencies))
        for source in sources:
            if jobs[source] or every:
                own = {job.source: outputs[job.source] for job in jobs[source] if job.source in outputs}
                form = "c" if source.is_c else "fixed" if flags.forms.form_of(source.path).fixed else "free"
                inputs = [*modules.of(source.path), *settings_of(self.config, self.system, self.rules)]
                has_cpp = self.command.is_preprocessed(source)
                yield Stage(source, form, has_cpp, flags.defines, dependencies, own, inputs)

    def _jobs(self, source: Input, dependencies: Dependencies) -> Iterator[Job]:
        """Those of the source and its included files that a rule may concern."""
        if is_staged(dependencies.text(source.path)):
            return
        has_rules = any(path.suffix.lower() != ".py" for path in (*self.system.rules, *self.rules))
        for path in dependencies.includes(source.path):
            is_unit = path == source.path or path.suffix == ".c"
            is_ours = is_unit or (has_rules and source.is_c and self._is_in_project(path))
            if has_directive(dependencies.text(path), path) or (is_ours and (has_rules or self.system.auto)):
                yield Job(path, Path(os.path.abspath(path).lstrip("/")), path == source.path)

    def _is_in_project(self, path: Path) -> bool:
        return any(path.resolve().is_relative_to(source.resolve()) for source in self.config.sources)

    def _for_analysis(self, flags: Flags, sources: list[Input], dependencies: Dependencies) -> Flags:
        """With what the compiler knows and its flags do not say."""
        folders = flags.include_folders
        if not sources[0].is_c:
            homes = {source.path.parent for source in sources}
            folders = (*(homes if len(homes) == 1 else ()), *folders, *sorted(homes), Path())
            if any(
                b"mpif" in dependencies.text(path) for s in sources for path in dependencies.includes(s.path)
            ):
                folders += self.compiler.mpi_folders()
        forced = (find_file(name, (Path(), *folders)) for name in self.command.values("-imacros", "-include"))
        macros = (
            os.fsdecode(b"%s=%s" % (name, re.sub(rb"\\\r?\n", b"", body).strip()))
            for header in filter(None, forced)
            for path in dependencies.includes(header)
            for name, body in _DEFINE.findall(dependencies.text(path))
        )
        return replace(
            flags, include_folders=tuple(dict.fromkeys(folders)), defines=(*flags.defines, *macros)
        )

    def _transformed(self, jobs: list[Job], flags: Flags) -> tuple[dict[Path, bytes], Dependencies]:
        """The text of each file that changes, and the files as the analysis has seen them."""
        outputs = {}
        with TemporaryDirectory() as scratch, self.compiler.for_headers():
            driver = Driver(Path(scratch), [], self.config, self.system, self.rules, flags)
            driver.jobs = [replace(job, output=scratch / job.output) for job in jobs]
            library = driver.transformer.library
            library.inputs += (
                f
                for s in [*self.known, *self.config.sources]
                for f in (files_under(s) if s.is_dir() else [s])
            )
            for outcome in driver.run(None):
                self.failed |= outcome.failed
                self._findings[outcome.job.source] = outcome.findings
                sys.stderr.writelines(f"{message}\n" for message in outcome.messages)
                if outcome.change:
                    outputs[outcome.job.source] = outcome.change[1]
        return outputs, Dependencies(library)
