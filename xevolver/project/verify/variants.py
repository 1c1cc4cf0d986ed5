"""The program's files in memory: as they are written, and as a system makes them under given settings."""

import stat
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from xevolver.engine.tuning import Setting, SiteKey, Tuned, Visit
from xevolver.project.config import FILE_NAME, Config, System
from xevolver.project.driver import Driver
from xevolver.project.files import STATE_FOLDER
from xevolver.project.tuned_file import TUNED_FILE
from xevolver.tree.diagnostics import Location, XevError, file_errors
from xevolver.tree.regex import regex

_DIRECTIVE = regex(rb"(?i)\s*[!c*]\$xev|\s*#\s*pragma\s+xev\b")


class File(NamedTuple):
    data: bytes
    mode: int


@dataclass(frozen=True)
class Tree:
    files: Mapping[str, File]
    """By their paths in the folder of generated sources."""

    @cached_property
    def digest(self) -> str:
        whole = sha256()
        for name, file in sorted(self.files.items()):
            whole.update(ascii((name, len(file.data))).encode() + file.data)
        return whole.hexdigest()[:16]


@dataclass(frozen=True)
class Variant:
    tree: Tree
    visits: list[Visit]
    """Its directives, each file's in the order in which they apply."""
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Generator:
    def __init__(self, config: Config, system: System) -> None:
        if not config.sources:
            hint = "list them under [project]; `xevolver init` writes a start"
            raise XevError("there are no sources", Location(str(config.path or FILE_NAME)), hint)
        for key in ("build", "run"):
            if not getattr(system.harness, key):
                hint = f'add {key} = "..." under [system.{system.name}]; it runs among the generated sources'
                raise config.error(
                    f"system {system.name} has no {key} line", "system", system.name, hint=hint
                )
        self.config = config
        self.system = system
        self._destination = config.folder / STATE_FOLDER / "generated"
        """Never written: it only gives the outputs their names."""
        files = {}
        for job in self._driver(system).jobs:
            name = job.output.relative_to(self._destination).as_posix()
            if name != TUNED_FILE:
                with file_errors(job.source):
                    mode = stat.S_IMODE(job.source.stat().st_mode) | stat.S_IWUSR
                    files[name] = File(job.source.read_bytes(), mode)
        self.original = Tree(files)

    def is_original(self, tree: Tree) -> bool:
        """But for the lines of directives."""

        def code(file: File) -> list[bytes]:
            return [line for line in file.data.splitlines() if not _DIRECTIVE.match(line)]

        files = self.original.files.items()
        return all(old == tree.files[name] or code(old) == code(tree.files[name]) for name, old in files)

    def _driver(self, system: System) -> Driver:
        config = self.config
        return Driver(self._destination, config.sources, config, system, (), config.flags(system))

    def as_committed(self) -> Variant:
        """What `xevdriver` writes."""
        return self._generated(replace(self.system, tuned=self.system.tuned or Tuned(self.config.folder, {})))

    def variant(self, settings: Mapping[SiteKey, Setting], rules: Sequence[Path] | None = None) -> Variant:
        """`rules` stand in for the system's rule files."""
        files = self.system.rules if rules is None else tuple(rules)
        return self._generated(replace(self.system, tuned=Tuned(self.config.folder, settings), rules=files))

    def _generated(self, system: System) -> Variant:
        driver, files = self._driver(system), dict(self.original.files)
        errors: list[str] = []
        warnings: list[str] = []
        for outcome in driver.results(processes=1):
            name = outcome.job.output.relative_to(self._destination).as_posix()
            (errors if outcome.failed else warnings).extend(outcome.messages)
            if outcome.change and name in files:
                files[name] = files[name]._replace(data=outcome.output)
        tuning = driver.transformer.tuning
        return Variant(Tree(files), tuning.visits if tuning else [], errors, warnings)
