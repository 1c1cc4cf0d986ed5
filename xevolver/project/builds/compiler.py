"""Run the user's compiler on transformed sources, and leave no trace of where they were."""

import os
import shlex
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from xevolver.project.builds.compiler_command import CompilerCommand
from xevolver.project.builds.depfiles import escaped, with_prerequisites
from xevolver.project.builds.stage import Stage
from xevolver.project.files import write_atomically
from xevolver.tree.diagnostics import file_errors
from xevolver.tree.regex import regex

_MAPS_PREFIXES = regex(r"Free Software Foundation|clang version")
_PREFIX_MAP = regex(r"-f(?:file|debug)-prefix-map=(.*?)=(.*)")
_LONGEST_COMMAND = 100_000


class Compiler:
    def __init__(self, command: CompilerCommand) -> None:
        self.command = command

    def run(self, stages: Sequence[Stage]) -> int:
        with TemporaryDirectory(prefix="xevolver-") as scratch:
            changed = [stage for stage in stages if stage.outputs]
            names = {
                stage.source: stage.write(Path(scratch, str(stage.source.position))) for stage in changed
            }
            status = self._status(
                self.command.with_sources(names) + self._prefix_maps(changed), Path(scratch)
            )
        for stage in stages:
            self._mend_names(stage)
        return status

    def mpi_folders(self) -> tuple[Path, ...]:
        """Those that an MPI wrapper adds."""
        is_mpi = Path(self.command.compiler[-1]).name.startswith("mpi")
        return tuple(map(Path, CompilerCommand(self._asked("-show").split() * is_mpi).values("-I")))

    @contextmanager
    def for_headers(self) -> Iterator[None]:
        """The analysis learns C's system headers from `$CC`."""
        given = os.environ.get("CC")
        os.environ["CC"] = shlex.join(self.command.compiler)
        try:
            yield
        finally:
            del os.environ["CC"]
            os.environ.update({} if given is None else {"CC": given})

    def _asked(self, option: str) -> str:
        done = subprocess.run([*self.command.compiler, option], stdin=subprocess.DEVNULL, capture_output=True)
        return os.fsdecode(done.stdout) if done.returncode == 0 else ""

    def _prefix_maps(self, stages: Sequence[Stage]) -> list[str]:
        """For debug information, and `__FILE__` in headers. The last that fits a name counts."""
        if not stages or not _MAPS_PREFIXES.search(self._asked("--version")):
            return []
        own = [found.groups() for found in map(_PREFIX_MAP.fullmatch, reversed(self.command.words)) if found]
        maps = {}
        for seen, original in (rename for stage in stages for rename in reversed(stage.renames)):
            mapped = (new + original.removeprefix(old) for old, new in own if original.startswith(old))
            maps[seen] = next(mapped, original)
        return [f"-ffile-prefix-map={old}={new}" for old, new in maps.items() if "=" not in old + new]

    def _status(self, words: list[str], scratch: Path) -> int:
        if sum(map(len, words)) > _LONGEST_COMMAND:  # It has come from an @file.
            first = len(self.command.compiler)
            (scratch / "arguments").write_bytes(os.fsencode(shlex.join(words[first:])))
            words = [*words[:first], f"@{scratch}/arguments"]
        # Make's jobserver speaks through inherited descriptors.
        with subprocess.Popen(words, close_fds=False) as compiler:
            for number in (signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, lambda number, _: compiler.send_signal(number))
            status = compiler.wait()
        return status if status >= 0 else 128 - status

    def _mend_names(self, stage: Stage) -> None:
        """In the depfile, and in preprocessed output."""
        for path in filter(os.path.isfile, self.command.depfiles(stage.source)):
            with file_errors(path):
                text = path.read_bytes()
            if escaped(stage.source.path.name) in text:
                write_atomically(path, with_prerequisites(stage.renamed(text, escaped), stage.inputs))
        for name in filter(os.path.isfile, self.command.values("-o") if self.command.has("-E") else ()):
            with file_errors(name):
                write_atomically(Path(name), stage.renamed(Path(name).read_bytes(), os.fsencode))
