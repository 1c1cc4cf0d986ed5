"""The sources of one compiler command in the user's build, as the driver transforms them."""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import chdir, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from xevolver.engine.finding import Finding
from xevolver.fortran.form import FormOptions
from xevolver.fortran.library import Library, find_file, read_quietly
from xevolver.project.builds.compiler import Compiler
from xevolver.project.builds.compiler_command import CompilerCommand, Input, with_argument_files
from xevolver.project.builds.dependencies import Dependencies
from xevolver.project.builds.depfiles import set_stamp, settings_of, write_depfile
from xevolver.project.builds.ledger import Compiled, Ledger, Recipe, contents_digest
from xevolver.project.builds.stage import Stage, is_staged
from xevolver.project.cache import Cache
from xevolver.project.config import FILE_NAME, Config
from xevolver.project.driver import Driver
from xevolver.project.files import Job, files_in, write_atomically
from xevolver.project.flags import Flags
from xevolver.project.languages import has_directive, is_source
from xevolver.project.summary import summary
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.regex import regex
from xevolver.tree.watch import digest

_DEFINE = regex(rb"(?m)^[ \t]*#[ \t]*define[ \t]+(\w+(?:\(.*?\))?)((?:\\\r?\n|.)*)")
_OBJECT = regex(r"\.(o|obj|lo|os|po)")
_NAME_OUTPUTS = ("-o", "-MF", "-MT", "-MQ")


class Options(NamedTuple):
    """The wrapper's own."""

    system: str | None
    auto: bool
    rules: Sequence[str]
    sources: Sequence[str]
    is_inherited: bool = False
    """`system` and `auto` come from the environment."""


class Build:
    def __init__(self, command: CompilerCommand, options: Options, cache: Cache) -> None:
        self.options, self._cache = options, cache
        self.command = command
        self.compiler = Compiler(command)
        self.config = Config.find(Path.cwd())
        self.known = [
            *(source.path for source in command.sources),
            *map(Path, with_argument_files(options.sources)),
        ]
        if self.config.path is None:  # A build folder may be outside the project.
            origins = self.known[:1] if command.sources else self.known
            places = (folder / FILE_NAME for path in origins for folder in path.resolve().parents)
            self.config = Config(next(filter(Path.is_file, places), None))
        self.system = self.config.system(options.system or None, options.auto)
        self.rules = [*map(Path, options.rules)]
        self.is_summary_full = False
        self._failed: set[Path] = set()
        self._messages: list[str] = []
        self._findings: dict[Path, list[Finding]] = {}
        self._edited: dict[Path, bytes] = {}
        self._relies = False
        """Whether some file's output counts on what this system makes of its callees."""

    def compile(self) -> int | None:
        """The exit status, or None if the command is to run as it is."""
        stages = self._reported_stages(every=False)
        if self._failed:
            return 1
        if self._project and not self.command.is_whole_program and not self.command.has("-E"):
            self._keep_ledger({stage.source: stage for stage in stages})
        return self.compiler.run(stages) if stages else None

    def _keep_ledger(self, stages: dict[Input, Stage]) -> None:
        settings = settings_of(self.config, self.system, self.rules)
        ledger = Ledger(self.config.folder, [*self._project, *settings])
        own = [
            self._compiled(source, stages.get(source), target, ledger)
            for source in self.command.sources
            if source.path.resolve() in self._project and (target := self._object(source))
        ]
        for compiled in own:
            ledger.require_known(compiled, self._edited)
        linked = {Path(word).resolve() for word in self.command.words if _OBJECT.fullmatch(Path(word).suffix)}
        ledger.require_current(own, linked, self._texts_of)
        if not self.command.has("-c"):
            archives = {Path(word).resolve() for word in self.command.words if word.endswith(".a")}
            ledger.require_one_system(linked | archives, self._switched, self._texts_of)
        for compiled in own:
            ledger.add(compiled)

    def _switched(self, recipe: Recipe) -> Recipe | None:
        old = Options(*json.loads(recipe.options))
        new = old._replace(system=self.options.system, auto=self.options.auto)
        is_switched = old.is_inherited and self.options.is_inherited and new != old
        return recipe._replace(options=json.dumps(new)) if is_switched else None

    def _object(self, source: Input) -> Path | None:
        target = Path([f"{source.path.stem}.o", *self.command.values("-o")][-1])
        return target.resolve() if self.command.has("-c") and _OBJECT.fullmatch(target.suffix) else None

    def _compiled(self, source: Input, stage: Stage | None, target: Path, ledger: Ledger) -> Compiled:
        words = self.command.words
        dropped = {at + step for at, word in enumerate(words) if word in _NAME_OUTPUTS for step in (0, 1)}
        dropped |= {other.position for other in self.command.sources}
        kept = [(at, word) for at, word in enumerate(words) if at not in dropped]
        before = [word for at, word in kept if at < source.position]
        # The depfile's name is gone, but it may matter that there is one.
        after = [word for _, word in kept[len(before) :]] + ["-MD"] * bool(self.command.values("-MF"))
        found = Dependencies(Library(include_folders=self._flags(source).include_folders))
        files = [str(path.resolve()) for path in found.includes(source.path)]
        listed = stage.inputs if stage and self.command.depfiles(source) else ()
        return Compiled(
            ledger.home,
            str(target),
            source.name,
            Recipe(os.getcwd(), json.dumps(self.options), before, after),
            files,
            contents_digest(files),
            _digest_of(stage.outputs if stage else {}),
            digest(_digest_of(self._edited), self.system.name) if self._relies else _digest_of(self._edited),
            [*map(os.path.abspath, listed)],
        )

    def _texts_of(self, recipe: Recipe, sources: list[str]) -> dict[str, str]:
        """A digest of what another command would compile now, for each source that does not fail."""
        with suppress(XevError, OSError), chdir(recipe.folder):
            command = CompilerCommand([*recipe.before, *sources, *recipe.after])
            other = Build(command, Options(*json.loads(recipe.options)), self._cache)
            outputs = {stage.source: stage.outputs for stage in other._stages(every=False)}
            passed = (source for source in command.sources if source.path not in other._failed)
            return {source.name: _digest_of(outputs.get(source, {})) for source in passed}
        return {}

    def generate(self, folder: Path) -> int:
        stages = self._reported_stages(every=True)
        for stage in () if self._failed else stages:
            stage.write(folder.absolute())
        return self._stamped(folder, [path for stage in stages for path in stage.inputs])

    def survey(self, folder: Path) -> int:
        """No depfile can foresee a file's first directive that crosses files. This list changes with it."""
        from xevolver.analysis.thread_state import WORDS
        from xevolver.project.whole_program.naming import files_naming

        driver = self._driver([], self.config.flags(self.system))
        # Any file may begin to set the rounding mode, which keeps the others' loops on one thread.
        naming = files_naming(WORDS, driver.inputs, driver.flags.include_folders)
        lines = [*map(bytes, driver.crossing()), *[contents_digest(naming).encode()] * bool(naming)]
        write_atomically(folder / "crossing", b"".join(line + b"\n" for line in lines))
        settings = settings_of(self.config, self.system, self.rules)
        imported = driver.rule_inputs if driver.rule_files else ()
        return self._stamped(folder, [*driver.inputs, *settings, *imported])

    def _stamped(self, folder: Path, inputs: Iterable[Path]) -> int:
        write_depfile(folder / "stamp.d", {folder.absolute() / "stamp": map(Path.resolve, inputs)})
        set_stamp(folder / "stamp", not self._failed)
        return int(bool(self._failed))

    def _stages(self, every: bool) -> list[Stage]:
        """Without `every`, none for a source that no rule can concern."""
        groups: dict[Flags, list[Input]] = {}
        for source in self.command.sources:
            groups.setdefault(self._flags(source), []).append(source)
        return [stage for flags, group in groups.items() for stage in self._group(group, flags, every)]

    def _reported_stages(self, every: bool) -> list[Stage]:
        try:
            return self._stages(every)
        finally:
            closing = summary(self._findings, self.is_summary_full)
            sys.stderr.writelines(f"{text}\n" for text in (*self._messages, closing) if text)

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
        """Sources with the same flags share one driver."""
        found = Dependencies(Library(include_folders=flags.include_folders))
        jobs = {source: list(self._jobs(source, found)) for source in sources}
        outputs: dict[Path, bytes] = {}
        driver = None
        if work := {job.source.resolve(): job for own in jobs.values() for job in own}:
            driver = self._driver(list(work.values()), self._for_analysis(flags, sources, found))
            is_tracked = every or self.command.is_whole_program or all(map(self.command.depfiles, sources))
            driver.takes_files_alone = not is_tracked
            with self.compiler.for_headers():
                outputs = self._outputs(driver)
                elsewhere = {source: driver.depends_on(source.path) for source in sources}
        analysed = Dependencies(driver.library) if driver else found
        for source in sources if every else filter(jobs.get, sources):
            files = found.includes(source.path) if jobs[source] else ()
            own = {path: outputs[path.resolve()] for path in files if path.resolve() in outputs}
            inputs = [*analysed.of(source.path), *settings_of(self.config, self.system, self.rules)]
            inputs += [*elsewhere[source], *driver.rule_inputs] if driver else ()
            form = "c" if source.is_c else "fixed" if flags.forms.form_of(source.path).fixed else "free"
            yield Stage(source, form, self.command.is_preprocessed(source), flags.defines, found, own, inputs)

    @cached_property
    def _project(self) -> dict[Path, Path]:
        """The files of `project.sources`, by their resolved paths."""
        return {path.resolve(): path for path in files_in(self.config.sources, _is_original)}

    @cached_property
    def _is_active(self) -> bool:
        """Whether a file without directives may change. One in another file may edit it."""
        if self.system.auto or any(
            path.suffix.lower() != ".py" for path in (*self.system.rules, *self.rules)
        ):
            return True
        others = (*self._project.values(), *files_in(self.known, _is_original))
        return any(has_directive(read_quietly(path), path) for path in others)

    def _jobs(self, source: Input, found: Dependencies) -> Iterator[Job]:
        """Those of the source and its included files that a rule may concern."""
        for path in () if is_staged(found.text(source.path)) else found.includes(source.path):
            is_ours = path == source.path or (
                source.is_c and self._is_active and path.resolve() in self._project
            )
            if has_directive(found.text(path), path) or (is_ours and self._is_active):
                yield Job(path, Path(path.name), path == source.path)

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

    def _driver(self, jobs: list[Job], flags: Flags) -> Driver:
        known = [*(job.source for job in jobs), *self._project.values(), *files_in(self.known, _is_original)]
        driver = Driver(
            Path(), [], self.config, self.system, self.rules, flags, known=known, cache=self._cache
        )
        driver.jobs = jobs
        return driver

    def _outputs(self, driver: Driver) -> dict[Path, bytes]:
        """The text of each file that changes, by its resolved path."""
        outputs = {}
        for outcome in driver.results(None):
            self._failed.update([outcome.job.source] * outcome.failed)
            self._findings[outcome.job.source] = outcome.findings
            self._messages += outcome.messages
            if outcome.change:
                outputs[outcome.job.source.resolve()] = outcome.output
        edited = driver.edited
        self._edited |= edited
        self._relies |= driver.relies_on_callees
        strays = sorted(edited.keys() - self._project.keys())
        if strays and not self.command.is_whole_program:
            raise XevError(
                "it changes together with other files, which other commands may compile",
                Location(os.path.relpath(strays[0])),
                "list the whole program as sources under [project] in xev.toml",
            )
        return edited | outputs


def _digest_of(texts: dict[Path, bytes]) -> str:
    return digest(
        *(part for path in sorted(texts, key=Path.resolve) for part in (path.resolve(), texts[path]))
    )


def _is_original(path: Path) -> bool:
    """A build folder may lie among the sources."""
    return "CMakeFiles" not in path.parts and is_source(path) and not is_staged(read_quietly(path))
