"""Driver scripts: a Python function that takes one source file through a series of steps."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from xevolver.engine.registry import blame, run_file
from xevolver.project.languages import Source
from xevolver.project.trace import Trace
from xevolver.project.transform import Transformer
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.text import decode, encode
from xevolver.tree.vocabulary import Element


class Script:
    def __init__(self, path: Path, main: Transformer) -> None:
        self.path = path
        self.main = main
        function = vars(run_file(path)).get("transform")
        if not callable(function):
            raise XevError("this script defines no transform(file)", Location(str(path), 1, 1))
        self.function: Callable[[File], object] = function
        self.transformer = cache(self.load)

    def load(self, name: str | Path) -> Transformer:
        """A rule file is sought beside the script, and then among the shipped ones."""
        path, shipped = self.path.parent / name, Path(str(files("xevolver.rules.meta")), name)
        path = shipped if shipped.is_file() and not path.exists() else path
        return Transformer([path], self.main.system, self.main.library, is_alone=path.suffix != ".py")

    def run(self, data: bytes, path: Path, messages: list[str], trace: Trace | None) -> bytes:
        file = File(self, data, path, messages, trace)
        try:
            self.function(file)
        except XevError as error:
            error.places = [*error.places, blame(error, str(self.path))]
            raise
        except (Exception, SystemExit) as error:
            cause = f"the script raised {type(error).__name__} on {path}: {error}"
            raise XevError(cause, blame(error, str(self.path))) from None
        return encode(file.text)


class File:
    """A source file, as the steps so far have left it."""

    def __init__(
        self, script: Script, data: bytes, path: Path, messages: list[str], trace: Trace | None
    ) -> None:
        self.path = path
        self.text = decode(data)
        self._script = script
        self._messages = messages
        self._trace = trace

    def _step(self, transformer: Transformer) -> bool:
        old = encode(self.text)
        if self._trace:
            self._trace.add("script", old)
        new = transformer.transform(old, self.path, self._messages, self._trace)
        self.text = decode(new)
        return new != old

    def apply(self, rules: str | Path) -> bool:
        """Apply a rule file, and say whether anything changed."""
        return self._step(self._script.transformer(rules))

    def apply_text(self, rules: str) -> bool:
        """Apply rules by example that are given as source, in the file's language and source form."""
        with TemporaryDirectory() as folder:
            path = Path(folder, f"generated{self.path.suffix}")
            path.write_bytes(encode(rules))
            return self._step(self._script.load(path))

    def apply_directives(self) -> bool:
        """Do what the driver does without a script."""
        return self._step(self._script.main)

    def repeat(self, *rule_files: str | Path, most: int = 100) -> None:
        """Apply them in turn until none changes anything."""
        for _ in range(most + 1):
            changes = [self.apply(rules) for rules in rule_files]
            if not any(changes):
                return
        raise XevError(f"repeat found no fixed point for {self.path} in {most} passes")

    def extract(self, rules: str | Path) -> str:
        """What a rule file makes of the source, which stays as it is."""
        return decode(self._script.transformer(rules).transform(encode(self.text), self.path, self._messages))

    def tree(self) -> Element:
        """For queries. Changing it changes nothing."""
        return Source.of(encode(self.text), self.path, self._script.main.library).tree()
