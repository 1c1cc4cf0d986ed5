"""Which text each object was compiled from. Make cannot know that one file's edit has changed another's text.

The wrappers keep a record for each object. Once the project has changed, they work out again the text of the
objects that Make takes to be current, remove those that differ, and stop the build.
"""

import json
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from xevolver import __version__
from xevolver.fortran.library import read_quietly
from xevolver.project.files import STATE_FOLDER, state_folder, write_atomically
from xevolver.tree.diagnostics import Location, XevError, file_errors
from xevolver.tree.watch import digest, stamp

FORMAT = 1
_MOST_NAMED = 8


class Recipe(NamedTuple):
    """A command, but for its source and its outputs."""

    folder: str
    options: str
    """The wrapper's own, as JSON."""
    before: Sequence[str]
    after: Sequence[str]


TextsOf = Callable[[Recipe, list[str]], dict[str, str]]
"""Gives a digest of what a command would now compile for each of some sources."""


class Compiled(NamedTuple):
    home: str
    """The project's folder. A copy of the project has other objects."""
    object: str
    source: str
    """As the command spells it."""
    recipe: Recipe
    own_files: list[str]
    """The source and what it includes."""
    own_digest: str
    text: str
    """A digest of what the rules made of those."""
    shared: str
    """A digest of what rules that cross files made of the program, or count on."""
    listed: list[str]
    """What its depfile names, if it has one."""

    def sibling(self, source: Path) -> Path:
        """What the same rule of the build would make of another source."""
        target = Path(self.object)
        return target.with_name(target.name.replace(Path(self.source).stem, source.stem, 1))

    def is_pending(self, is_linked: bool) -> bool:
        """Whether the build itself has reason to compile it again."""
        if contents_digest(self.own_files) != self.own_digest:
            return True
        prerequisites = [*self.own_files[:1], *self.listed]
        return not is_linked and _newest(prerequisites, "st_mtime_ns") > _newest([self.object], "st_mtime_ns")


def contents_digest(paths: Iterable[str | Path]) -> str:
    return digest(*(read_quietly(Path(path)) for path in paths))


def _newest(paths: Iterable[str | Path], which: str) -> int:
    return max((getattr(os.stat(path), which) for path in paths if os.path.exists(path)), default=0)


class Ledger:
    def __init__(self, home: Path, files: Iterable[Path]) -> None:
        """`files` are the project's sources and settings."""
        self.home = str(home.resolve())
        self._place = home.absolute() if os.access(home, os.W_OK) else Path.cwd()
        self._folder = self._place / STATE_FOLDER / "objects" / str(FORMAT)
        self._now = time.time_ns()
        self._state = digest(__version__, sorted(map(stamp, files)))

    def _file(self, target: str | Path) -> Path:
        return self._folder / f"{digest(self.home, str(target))}.json"

    def _read(self, file: Path) -> Compiled | None:
        try:
            found = Compiled(*json.loads(file.read_bytes()))
            folder, options, before, after = found.recipe
        except (OSError, ValueError, TypeError):
            return None
        recipe = Recipe(folder, options, tuple(before), tuple(after))
        return found._replace(recipe=recipe) if found.home == self.home else None

    def add(self, compiled: Compiled) -> None:
        """Before the compiler runs. Should it fail, no object of another text may be left."""
        file = self._file(compiled.object)
        before = self._read(file)
        if before is None or before.text != compiled.text:
            _remove(compiled.object)
        if before is None or before.recipe.options != compiled.recipe.options:
            _remove(str(file.with_suffix(".switched")))
        state_folder(self._place)
        write_atomically(file, json.dumps(compiled).encode())
        self._mark(compiled)

    def _mark(self, compiled: Compiled) -> None:
        write_atomically(
            self._file(compiled.object).with_suffix(".seen"), f"{self._state} {self._now}".encode()
        )

    def _is_marked(self, compiled: Compiled, since: int) -> bool:
        state, _, when = read_quietly(self._file(compiled.object).with_suffix(".seen")).partition(b" ")
        return state == self._state.encode() and when.isdigit() and int(when) >= since

    def require_known(self, own: Compiled, edited: Iterable[Path]) -> None:
        """The objects of files that whole-program rules edit must have come through a wrapper."""
        for source in edited:
            sibling = own.sibling(source)
            is_beside = Path(own.object).parent == Path(own.own_files[0]).parent
            target = source.with_name(sibling.name) if is_beside else sibling
            if str(target) != own.object and target.is_file() and not self._read(self._file(target)):
                raise XevError(
                    f"a directive changes {os.path.relpath(source)}, but this was compiled otherwise",
                    Location(os.path.relpath(target)),
                    "remove the build's objects, and compile every source through xevfc or xevcc",
                )

    def require_current(self, own: Sequence[Compiled], linked: set[Path], texts_of: TextsOf) -> None:
        """Remove the stale objects, and raise an XevError if there were any. `own` are about to be made."""
        stale = self._stale(own, linked, texts_of)
        _discard(stale, "a change elsewhere in the project", Location(own[0].source) if own else Location())

    def require_one_system(
        self, linked: set[Path], switched: Callable[[Recipe], Recipe | None], texts_of: TextsOf
    ) -> None:
        """As `require_current`, for a link. `switched` gives a recipe as the environment now has it, if new.

        An object that comes back for the same system has it on purpose, and stays.
        """
        archived = {path.parent for path in linked if path.suffix == ".a"}
        groups: dict[tuple[Recipe, str], list[Compiled]] = {}
        for other in self._objects():
            is_linked = Path(other.object) in linked or Path(other.object).parent in archived
            is_meant = self._file(other.object).with_suffix(".switched").exists()
            if is_linked and not is_meant and (recipe := switched(other.recipe)):
                groups.setdefault((recipe, os.path.dirname(other.source)), []).append(other)
        stale = [other.object for other, is_same in _compared(groups, texts_of) if not is_same]
        for target in stale:
            write_atomically(self._file(target).with_suffix(".switched"), b"")
        _discard(stale, "a change of XEV_SYSTEM or XEV_AUTO", Location())

    def _objects(self) -> Iterator[Compiled]:
        known = filter(None, map(self._read, self._folder.glob("*.json")))
        return (compiled for compiled in known if os.path.isfile(compiled.object))

    def _stale(self, own: Sequence[Compiled], linked: set[Path], texts_of: TextsOf) -> Iterator[str]:
        # A header need not be among the project's sources.
        since = _newest((name for compiled in own for name in compiled.own_files), "st_ctime_ns")
        groups: dict[tuple[Recipe, str], list[Compiled]] = {}
        for other in self._objects():
            if any(other.object == mine.object for mine in own):
                continue
            disagrees = any(_disagree(mine, other) for mine in own)
            is_current = not disagrees and self._is_marked(other, since)
            if is_current or other.is_pending(Path(other.object) in linked):
                continue
            if disagrees:
                yield other.object
            else:
                groups.setdefault((other.recipe, os.path.dirname(other.source)), []).append(other)
        for other, is_same in _compared(groups, texts_of):
            if is_same:
                self._mark(other)
            elif self._read(self._file(other.object)) == other:  # Else it has just been compiled again.
                yield other.object


def _compared(
    groups: dict[tuple[Recipe, str], list[Compiled]], texts_of: TextsOf
) -> Iterator[tuple[Compiled, bool]]:
    """Each object, and whether its group's recipe would now compile the same text."""
    for (recipe, _), group in groups.items():
        texts = texts_of(recipe, list(dict.fromkeys(other.source for other in group)))
        yield from ((other, texts.get(other.source) == other.text) for other in group)


def _discard(objects: Iterable[str], cause: str, at: Location) -> None:
    stale = sorted(set(objects))
    for target in stale:
        _remove(target)
    if stale:
        names = [os.path.relpath(target) for target in stale]
        names[_MOST_NAMED:] = [f"and {len(names) - _MOST_NAMED} more"] * (len(names) > _MOST_NAMED)
        hint = "they have been removed, so run the build again"
        raise XevError(f"{cause} has made these objects stale: {', '.join(names)}", at, hint)


def _disagree(mine: Compiled, other: Compiled) -> bool:
    """Whether two objects of one build are for systems that make different programs."""
    is_same_build = str(mine.sibling(Path(other.source))) == other.object
    return is_same_build and mine.recipe.options != other.recipe.options and mine.shared != other.shared


def _remove(target: str) -> None:
    if os.path.isfile(target):  # It may be /dev/null.
        with file_errors(target), suppress(FileNotFoundError):
            os.unlink(target)
