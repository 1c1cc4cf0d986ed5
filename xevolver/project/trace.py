"""The source after each step of one file's transformation: NAME_0.EXT, NAME_1.EXT, ..., beside a log."""

from pathlib import Path

from xevolver.project.files import write_atomically
from xevolver.tree.text import encode


class Trace:
    def __init__(self, folder: Path, source: bytes, output: Path) -> None:
        """Each file has a folder named like its output, plus `.trace` where a file has that name."""
        is_taken = folder.is_file() or folder.resolve() == output.resolve()
        self.folder = folder.with_name(f"{folder.name}.trace") if is_taken else folder
        self._name = Path(folder.name)
        self._log: list[str] = []
        self._last: bytes | None = None
        number = 0
        while (stale := self._file(number)).is_file():
            stale.unlink()
            number += 1
        self.add("source", source)

    def _file(self, number: int) -> Path:
        return self.folder / f"{self._name.stem}_{number}{self._name.suffix}"

    def add(self, what: str, source: bytes) -> None:
        """A step that changes nothing is left out."""
        if source != self._last:
            self._last, path = source, self._file(len(self._log))
            self._log.append(f"{path.name}: {what}\n")
            write_atomically(path, source)
            write_atomically(self.folder / "log", encode("".join(self._log)))
