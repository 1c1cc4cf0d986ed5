"""`xev.toml`: a project's sources, and its systems."""

import re
import tomllib
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from xevolver.engine.settings import OFFLOAD_MODELS, Settings
from xevolver.engine.tuning import Tuned
from xevolver.project.flags import Flags
from xevolver.project.harness import Harness
from xevolver.project.tuned_file import read_tuned
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.toml_file import TomlFile

FILE_NAME = "xev.toml"
VERSION = 1

_PROJECT_KEYS = {"sources": list, "rules": list, "flags": list, "tags": dict}
_SYSTEM_KEYS = {
    "extends": str,
    "rules": list,
    "flags": list,
    "tags": dict,
    "build": str,
    "run": str,
    "check_build": str,
    "check_run": str,
    "original_run": str,
    "time": str,
    "results": list,
    "ignore": list,
    "silent": bool,
    "tolerance": float,
    "absolute_tolerance": float,
    "check_tolerance": float,
    "timeout": float,
    "auto": bool,
    "reassociate": bool,
    "offload": str,
}


@dataclass(frozen=True)
class System:
    name: str = ""
    rules: tuple[Path, ...] = ()
    flags: tuple[str, ...] = ()
    tags: dict[str, list[str]] = field(default_factory=dict)
    harness: Harness = field(default_factory=Harness)
    auto: bool = False
    """Every nest is taken to have the `kernel` tag."""
    settings: Settings = field(default_factory=Settings)
    tuned: Tuned | None = None


@cache
def _built_in() -> dict[str, dict[str, Any]]:
    return dict(tomllib.loads(Path(__file__).with_name("systems.toml").read_text("utf-8"))["system"])


class Config(TomlFile):
    def __init__(self, path: Path | None = None) -> None:
        super().__init__(path)
        self.folder = path.parent if path else Path()
        self._check()
        project = self.data.get("project", {})
        self.sources = [self.folder / source for source in project.get("sources", [])]
        self._base = self._extended(System(), project)

    @staticmethod
    def find(start: Path) -> "Config":
        """The nearest one in this folder or above it."""
        for height, folder in enumerate((start, *start.parents)):
            if (folder / FILE_NAME).is_file():
                return Config(Path(*[".."] * height, FILE_NAME))
        return Config()

    def _check(self) -> None:
        version = self.data.get("version", VERSION)
        if isinstance(version, int) and version > VERSION:
            raise self.error(f"version {version} is newer than this Xevolver", "version")
        self.require_types(self.data, {"version": int, "project": dict, "system": dict})
        self.require_types(self.data.get("project", {}), _PROJECT_KEYS, "project")
        systems = self.data.get("system", {})
        self.require_types(systems, dict.fromkeys(systems, dict), "system")
        for name, table in systems.items():
            self.require_types(table, _SYSTEM_KEYS, "system", name)
            self._check_harness(table, ("system", name))
            if table.get("offload", OFFLOAD_MODELS[0]) not in OFFLOAD_MODELS:
                models = " or ".join(f'"{model}"' for model in OFFLOAD_MODELS)
                raise self.error(f"offload must be {models}", "system", name, "offload")
        tables: dict[tuple[str, ...], dict[str, Any]] = {("project",): self.data.get("project", {})}
        tables |= {("system", name): table for name, table in systems.items()}
        for keys, table in tables.items():
            tags = table.get("tags", {})
            self.require_types(tags, dict.fromkeys(tags, list), *keys, "tags")

    def _check_harness(self, table: dict[str, Any], place: tuple[str, ...]) -> None:
        patterns = [("time", table.get("time")), *(("ignore", own) for own in table.get("ignore", ()))]
        for key, pattern in patterns:
            try:
                if pattern and not re.compile(pattern.encode()).groups and key == "time":
                    hint = r"put the number in brackets: time = 'took (\S+) s'"
                    raise self.error("time has no group", *place, key, hint=hint)
            except re.error as error:
                raise self.error(f"bad regular expression in {key}: {error}", *place, key) from None
        if "" in table.get("ignore", ()):
            raise self.error("an empty pattern would ignore every line", *place, "ignore")
        for glob in table.get("results", ()):
            parts = Path(glob).parts
            if not parts or Path(glob).is_absolute() or any(p == ".." or "**" in p != "**" for p in parts):
                cause = f"{glob!r} is no pattern for files in the folder where the program runs"
                raise self.error(cause, *place, "results")

    def _extended(self, base: System, table: dict[str, Any]) -> System:
        return replace(
            base,
            rules=(*base.rules, *(self.folder / rule for rule in table.get("rules", ()))),
            flags=(*base.flags, *table.get("flags", ())),
            tags=base.tags
            | {tag.lower(): _bound(tag.lower(), steps, base) for tag, steps in table.get("tags", {}).items()},
            auto=table.get("auto", base.auto),
            settings=replace(
                base.settings, **{key: table[key] for key in vars(base.settings) if key in table}
            ),
            harness=replace(
                base.harness, **{key: _frozen(table[key]) for key in vars(base.harness) if key in table}
            ),
        )

    def system(self, name: str | None, auto: bool = False) -> System:
        """With no name, only what `[project]` gives every system."""
        system = self._system(name, ())
        if (auto or system.auto) and "kernel" not in system.tags:
            hint = f"give --system with one that binds it, such as {', '.join(_built_in())}"
            raise XevError("--auto needs steps for the tag `kernel`", hint=hint)
        tuned = read_tuned(self.folder, name) if name and self.path else None
        return replace(system, auto=auto or system.auto, tuned=tuned)

    def _system(self, name: str | None, extending: tuple[str, ...]) -> System:
        systems = self.data.get("system", {})
        if name is None:
            return self._base
        if name in _built_in() and (name not in systems or name in extending):
            return replace(self._extended(self._base, _built_in()[name]), name=name)
        if name in extending:
            raise self.error(f"system {name} extends itself", "system", name, "extends")
        if name not in systems:
            hint = f"the systems are {', '.join(sorted({*systems, *_built_in()}))}"
            if extending:
                raise self.error(
                    f"there is no system {name!r}", "system", extending[-1], "extends", hint=hint
                )
            raise XevError(f"there is no system {name!r}", Location(str(self.path or FILE_NAME)), hint)
        base = self._system(
            systems[name].get("extends", name if name in _built_in() else None), (*extending, name)
        )
        return replace(self._extended(base, systems[name]), name=name)

    def flags(self, system: System) -> Flags:
        try:
            return Flags().extended(system.flags, self.folder)
        except ValueError as error:
            raise self.error(str(error), "flags") from None


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


def _bound(tag: str, steps: list[str], base: System) -> list[str]:
    """Among a tag's steps, its own name stands for those that it had."""
    return [own for step in steps for own in (base.tags.get(tag, [step]) if step.lower() == tag else [step])]
