"""Names for a program's directives that outlast edits around them, and what is set for each."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias
from zlib import crc32

from xevolver.engine.choices import Choices, Value
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.text import encode
from xevolver.tree.vocabulary import PRAGMA, PROGRAM_UNITS

if TYPE_CHECKING:
    from xevolver.engine.placed import Directive


class SiteKey(NamedTuple):
    file: str
    """From the project's folder."""
    procedure: str
    directive: str
    code: str
    """A digest of the target's text and of the directive's steps, without blanks and comments."""
    occurrence: int = 1
    """Tells apart those that agree in all else."""


@dataclass(frozen=True)
class Setting:
    choices: Mapping[str, Value] = field(default_factory=dict)
    is_off: bool = False
    """The directive is dropped, and its target stays as written."""


@dataclass(frozen=True)
class Tuned:
    folder: Path
    settings: Mapping[SiteKey, Setting]
    source: Path | None = None
    """The file that they were read from."""


@dataclass(frozen=True)
class Visit:
    """A directive that a run has met."""

    key: SiteKey
    location: Location
    choices: Choices
    is_off: bool
    stored_as: SiteKey | None


Visitor: TypeAlias = Callable[["Directive", Sequence[str]], Visit]
"""Takes a directive and its steps, before the directives inside its target are applied."""


class Tuning:
    """One run's use of the settings."""

    def __init__(self, tuned: Tuned) -> None:
        self.tuned = tuned
        self.visits: list[Visit] = []
        self._seen: Counter[SiteKey] = Counter()

    def _name(self, path: Path) -> str:
        return Path(os.path.relpath(path.resolve(), self.tuned.folder.resolve())).as_posix()

    def visitor(self, path: Path) -> Visitor:
        return partial(self._visit, path)

    def _visit(self, path: Path, directive: "Directive", steps: Sequence[str]) -> Visit:
        digests = _digests(directive, steps)
        key = SiteKey(self._name(path), _procedure(directive), str(directive), digests[0])
        self._seen[key] += 1
        key = key._replace(occurrence=self._seen[key])
        stored_as = self._stored_as(key, digests)
        setting = self.tuned.settings[stored_as] if stored_as else Setting()
        location = replace(directive.location, path=str(path))
        self.visits.append(Visit(key, location, Choices(setting.choices), setting.is_off, stored_as))
        return self.visits[-1]

    def _stored_as(self, key: SiteKey, digests: Sequence[str]) -> SiteKey | None:
        """In a file of settings, the one entry for this code counts even if the procedure was renamed."""
        if key in self.tuned.settings:
            return key
        alike = [
            other
            for other in self.tuned.settings
            if other.code in digests
            and (other.file, other.occurrence) == (key.file, key.occurrence)
            and other.directive.lower() == key.directive.lower()
        ]
        return alike[0] if self.tuned.source and len(alike) == 1 else None

    def unused(self, path: Path) -> list[SiteKey]:
        """The stored settings of a file that fit none of its directives."""
        name, used = self._name(path), {visit.stored_as for visit in self.visits}
        return [
            key for key in self.tuned.settings if self.tuned.source and key.file == name and key not in used
        ]


def _procedure(directive: "Directive") -> str:
    units = [unit.get("name", "") for unit in directive.element.iterancestors(*PROGRAM_UNITS)]
    return "::".join(reversed(units))


def _digests(directive: "Directive", steps: Sequence[str]) -> list[str]:
    """Of the code as it is typed, and as it would be in each letter case."""
    texts: list[str] = []
    with suppress(XevError):  # A stylesheet's directive needs no target.
        nodes = (node for part in directive.targets() for target in part for node in target.iter())
        texts += (node.get("text", "") for node in nodes if node.tag != PRAGMA)
    head, code = (b"".join(map(encode, "".join(part).split())) for part in (steps, texts))
    return [f"{crc32(head + own):08x}" for own in (code, code.lower(), code.upper())]
