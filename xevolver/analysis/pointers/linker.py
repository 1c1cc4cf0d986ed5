"""The functions of all files as one program: whether it is whole, and what unseen code may run or reach."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Protocol

from xevolver.analysis.pointers.code import Function, Unknowable
from xevolver.analysis.pointers.memory import Region
from xevolver.analysis.pointers.statements import initializers, lowered
from xevolver.c.program import CProgram
from xevolver.c.read.tokens import STRING
from xevolver.tree.cpp import branches_in, branches_of, has_conditional
from xevolver.tree.diagnostics import XevError, locate
from xevolver.tree.program import Program
from xevolver.tree.regex import regex
from xevolver.tree.vocabulary import Element

_MOST_CHARACTERS = 500_000
_MAIN = regex(r"\bmain\s*\(")
_NOT_CODE = regex(rf"{STRING}|'(?:\\.|[^'\\\n])*'|/\*[\s\S]*?\*/|//.*")
_UNFOLLOWED = regex(
    r"\b(\w*setjmp|(?:get|swap)context|vfork|dl(?:m?open|sym)|_*asm_*)\b"
    r"|__attribute(?:__)?\s*\(\([^;{]*?\b_*(constructor|destructor|ifunc|alias|weak)_*\b"
    r"|#\s*pragma\s+(weak|redefine_extname)\b"
)


class SourceFile(Protocol):
    path: Path
    is_c: bool

    @property
    def text(self) -> str: ...

    @property
    def program(self) -> Program: ...

    @property
    def included(self) -> list[Path]: ...

    def mentions(self, names: Iterable[str], text: str | None = None) -> bool: ...

    def parse(self, names: Sequence[str] | None = None) -> None: ...


def _definitions(code: Iterable[Element]) -> list[Element]:
    return [
        e for e in code if e.tag == "SgFunctionDeclaration" and e.find("SgFunctionDefinition") is not None
    ]


def _reached_from(starts: Iterable[Function], callees: Callable[[Function], list[Function]]) -> set[Function]:
    found = set(starts)
    pending = list(found)
    while pending:
        new = set(callees(pending.pop())) - found
        found |= new
        pending += new
    return found


class Linker:
    """Raises Unknowable unless the files are a whole program, or several."""

    def __init__(self, sources: Sequence[SourceFile]) -> None:
        files, foreign = ([file for file in sources if file.is_c == is_c] for is_c in (True, False))
        units = [file for file in files if file.path.suffix == ".c"]
        _require_plain_text(files, units)
        self._programs: dict[Path, CProgram] = {}
        self._own: dict[tuple[Path, str], list[Function]] = {}
        self._external: dict[str, list[Function]] = {}
        self._variables: set[str] = set()
        self.functions: list[Function] = []
        self.initializers: list[Function] = []
        self._read(files, units)
        for function in self.functions:  # It grows by those of the headers.
            self._require_definitions(function)
        for function in self.initializers:
            self._require_definitions(function)
        self.mains = self._external.get("main", [])
        if not self.mains:
            raise Unknowable("no file defines `main`")
        self.recursive = {f for f in self.functions if f in _reached_from(self.callees(f), self.callees)}
        for function in self.recursive:
            function.is_opaque = True
        self.open = _reached_from(self._entered_from_outside(foreign), self.callees)
        """The functions whose calls are not all seen."""
        everyone = (*self.functions, *self.initializers)
        in_text = {name for function in everyone for name in function.addressed}
        self.exposed: set[Region] = {
            region
            for function in everyone
            for region in function.statics
            if function in self.open
            or region in function.exposed
            or region.name in in_text
            or (isinstance(region.name, str) and any(file.mentions([region.name]) for file in foreign))
        }

    def _read(self, files: Sequence[SourceFile], units: Sequence[SourceFile]) -> None:
        included = {path for unit in units for path in unit.included}
        for file in files:
            path = file.path.resolve()
            try:
                if path in included:
                    _require_plain_header(file)
                elif file in units:
                    file.parse()
                    assert isinstance(file.program, CProgram)
                    self._add(path, file.program)
            except XevError as error:
                raise Unknowable(f"it cannot be read: {error.message}", file.path) from None

    def _add(self, path: Path, program: CProgram) -> None:
        self._programs[path] = program
        top = program.root[0]
        branches = branches_in(top)
        self.initializers.append(initializers(program, path))
        for entity in top.iterfind("SgVariableDeclaration/SgInitializedName"):
            words = program.types.words(next(entity.iterancestors()))
            if "static" not in words and ("extern" not in words or "Initializer" in str(entity[0].tag)):
                self._variables.add(entity.get("name", ""))
        for definition in _definitions(top):
            function = self._define(path, definition)
            binding = next(program.scopes.bindings(function.name, program.root))
            if function.name in program.hidden.macros.definitions or not function.name.isidentifier():
                function.addressed.add(function.name)
            if not any("static" in program.types.words(entity) for entity, _ in binding.declarations):
                if branches.get(definition) and function.name == "main":
                    raise Unknowable("`main` is there only in some builds", path, locate(definition).line)
                # Where it is left out, a library may stand in.
                function.is_opaque |= bool(branches.get(definition))
                self._external.setdefault(function.name, []).append(function)

    def _define(self, path: Path, definition: Element) -> Function:
        function = lowered(self._programs[path], path, definition)
        self._own.setdefault((path, function.name), []).append(function)
        self.functions.append(function)
        return function

    def _require_definitions(self, function: Function) -> None:
        path = function.path
        for name, at in function.needed.items():
            if (path, name) not in self._own:
                for definition in _definitions(self._programs[path].headers.declarations(name)):
                    self._require_definitions(self._define(path, definition))
            if not self.named(name, path) and (name in function.calls or name not in self._variables):
                raise Unknowable(f"no file defines `{name}`", path, locate(at).line)

    def named(self, name: str, path: Path) -> list[Function]:
        """The definitions that a name in a file may stand for."""
        return self._own.get((path, name)) or self._external.get(name, [])

    def callees(self, function: Function) -> list[Function]:
        return [callee for name in function.calls for callee in self.named(name, function.path)]

    def _entered_from_outside(self, foreign: Sequence[SourceFile]) -> set[Function]:
        """One that nothing calls must be there for some other caller."""
        used = _reached_from(self.mains, self.callees)
        found = {function for function in self.functions if function.is_opaque or function not in used}
        for function in (*self.functions, *self.initializers):
            found.update(own for name in function.addressed for own in self.named(name, function.path))
        for name, functions in self._external.items():
            is_interposed = any(program.headers.is_system(name) for program in self._programs.values())
            if name != "main" and (is_interposed or any(f.mentions([name.rstrip("_")]) for f in foreign)):
                found.update(functions)
        return found


def _require_plain_text(files: Sequence[SourceFile], units: Sequence[SourceFile]) -> None:
    """What can be told without parsing."""
    if not any(_MAIN.search(unit.text) for unit in units):
        raise Unknowable("no file defines `main`")
    if sum(len(unit.text) for unit in units) > _MOST_CHARACTERS:
        raise Unknowable(f"the sources have more than {_MOST_CHARACTERS:,} characters")
    for file in files:
        code = _NOT_CODE.sub(lambda found: "\n" * found[0].count("\n") or " ", file.text)
        for found in _UNFOLLOWED.finditer(code):
            if not code.startswith(".h", found.end()):
                line = code.count("\n", 0, found.start()) + 1
                raise Unknowable(f"`{found[found.lastindex or 0]}` is not followed", file.path, line)


def _require_plain_header(file: SourceFile) -> None:
    """Its functions are seen as the preprocessor leaves them, and so with one branch of each #if."""
    if re.search(r"\)\s*\{", file.text):
        file.parse()
        top = file.program.root[0]
        definitions, branches = _definitions(top), branches_of([top])
        for definition in definitions:
            has_choice = any(map(has_conditional, definition.iterchildren("SgFunctionDefinition")))
            has_twin = sum(other.get("name") == definition.get("name") for other in definitions) > 1
            if has_choice or has_twin or len(branches.get(definition, ())) > 1:
                why = "a function of an included file differs between builds"
                raise Unknowable(why, file.path, locate(definition).line)
