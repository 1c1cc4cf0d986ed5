"""Find rules: the user's own files first, then the modules that installed packages announce."""

import difflib
import importlib
import pkgutil
import sys
import traceback
from collections.abc import Iterable, Iterator
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from xevolver.engine.rule import Rule
from xevolver.tree.diagnostics import Location, XevError, file_errors

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINTS = _SHIPPED = "xevolver.rules"


def blame(error: BaseException, file: str) -> Location:
    """The innermost line of this file that the exception passed through."""
    if isinstance(error, SyntaxError) and error.filename == file:
        return Location(file, error.lineno, error.offset or 1, (error.text or "").rstrip() or None)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    return Location(file, frames[-1].lineno, 1, frames[-1].line) if frames else Location(file)


def _rules_in(module: ModuleType) -> Iterator[Rule]:
    for value in list(vars(module).values()):
        if isinstance(found := getattr(value, "xevolver_rule", None), Rule):
            yield found


def run_file(path: Path) -> ModuleType:
    with file_errors(path):
        source = path.read_bytes()
    module = sys.modules[f"xevolver_rules_{path.stem}"] = ModuleType(f"xevolver_rules_{path.stem}")
    module.__file__ = str(path)
    try:
        exec(compile(source, str(path), "exec"), vars(module))
    except (Exception, SystemExit) as error:
        cause = error.msg if isinstance(error, SyntaxError) else error
        raise XevError(f"{type(error).__name__}: {cause}", blame(error, str(path))) from None
    return module


def _load_file(path: Path) -> list[Rule]:
    rules = list(_rules_in(run_file(path)))
    if not rules:
        raise XevError(
            "this file defines no rule", Location(str(path), 1, 1), 'decorate one with @rule("module name")'
        )
    return rules


class Registry:
    def __init__(self, files: Iterable[Path] = ()) -> None:
        self._own = {rule.name: rule for path in files for rule in _load_file(path)}
        self._installed: dict[str, dict[str, Rule]] = {}

    @cached_property
    def _entry_points(self) -> list["EntryPoint"]:
        from importlib.metadata import entry_points

        return list(entry_points(group=ENTRY_POINTS))

    def _module(self, name: str) -> dict[str, Rule]:
        """An entry point names a module of rules, or a package with one rule to a file."""
        if name not in self._installed:
            modules = [point.load() for point in self._entry_points if point.name == name]
            for package in list(modules):
                found = pkgutil.iter_modules(getattr(package, "__path__", []), f"{package.__name__}.")
                modules += (importlib.import_module(member.name) for member in found)
            self._installed[name] = {rule.name: rule for module in modules for rule in _rules_in(module)}
        return self._installed[name]

    def find(self, name: str) -> Rule | None:
        return self._own.get(name) or self._in_own_file(name) or self._module(name.split()[0]).get(name)

    def _in_own_file(self, name: str) -> Rule | None:
        """A rule in a file of its name is found without loading the rest of its package."""
        module, _, file = name.partition(" ")
        packages = self._packages(module)
        paths = (f"{package.__name__}.{file}" for package in packages if hasattr(package, "__path__"))
        found = (importlib.import_module(path) for path in paths if file.isidentifier() and find_spec(path))
        return next((rule for loaded in found for rule in _rules_in(loaded) if rule.name == name), None)

    def _packages(self, name: str) -> Iterator[ModuleType]:
        """The shipped one first, since reading the entry points takes a while."""
        if name.isidentifier() and find_spec(f"{_SHIPPED}.{name}"):
            yield importlib.import_module(f"{_SHIPPED}.{name}")
        yield from (point.load() for point in self._entry_points if point.name == name)

    def has_module(self, name: str) -> bool:
        return any(rule.split()[0] == name for rule in self._own) or bool(self._module(name))

    def all(self) -> list[Rule]:
        installed = {
            name: rule for point in self._entry_points for name, rule in self._module(point.name).items()
        }
        return sorted((installed | self._own).values(), key=lambda rule: rule.name)

    def unknown(self, name: str) -> XevError:
        usages = {rule.name: rule.usage for rule in self.all()}
        nearest = difflib.get_close_matches(name, usages, n=1, cutoff=0)
        hint = f"the nearest is `{usages[nearest[0]]}`; `xevolver rules` lists them all" if nearest else None
        return XevError(f"there is no rule `{name}`", hint=hint)
