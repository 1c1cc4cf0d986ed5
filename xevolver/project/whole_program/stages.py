"""The two stages in which rules cross files: whole-program rules come first, and requests last."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from xevolver.engine.apply import Applier, Stack
from xevolver.engine.directives import parse_clauses
from xevolver.engine.edits import Request
from xevolver.engine.foresight import rules_named_in
from xevolver.engine.placed import Directive
from xevolver.engine.steps import Planner, Step
from xevolver.engine.tuning import Visitor
from xevolver.project.transform import Transformer
from xevolver.project.whole_program.workspace import NewWords, SourceFile, Workspace, workspace_of
from xevolver.tree.diagnostics import Location, XevError, locate
from xevolver.tree.vocabulary import PROGRAM_UNITS, UNPARSED, Element


class _SharedApplier(Applier):
    """For a file of a workspace, where each step sees what those before it have made of every file."""

    takes_whole_program = True

    def __init__(
        self, file: SourceFile, workspace: Workspace, planner: Planner, visit: Visitor | None = None
    ) -> None:
        super().__init__(file.program, planner, lambda directive: False, visit)
        self.file = file
        self.workspace = workspace
        self.edited = {file.path.resolve()}

    def _plan(self, directive: Directive) -> list[Step] | None:
        is_wanted = any(rule.is_whole_program for rule in rules_named_in(f"$xev {directive}", self.planner))
        return super()._plan(directive) if is_wanted else None

    def run(self, within: Element | None = None) -> None:
        super().run(within)
        if self.file.is_edited:
            self._keep_edits()

    def step(self, step: Step, parts: list[list[Element]], origin: Location) -> list[list[Element]]:
        """While steps only replace this file's statements, it is neither printed nor analysed anew."""
        memory, era = self.program.memory, self.program.memory.era
        memory.survey(self.program.root, NewWords, lambda: NewWords(self.file))
        parts = super().step(step, parts, origin)
        self.file.is_edited = True
        if not memory.is_on or memory.era != era:
            self._keep_edits()
        return parts

    def _apply(self, stack: Stack) -> None:
        super()._apply(stack)
        if not any(steps for _, steps in stack):  # The directives are gone all the same.
            self.file.is_edited = True

    def _keep_edits(self) -> None:
        was_on = self.program.memory.is_on
        self.edited |= self.workspace.keep_edits()
        self.program = self.file.program
        if was_on:
            self._remember()


class WholeProgram:
    def __init__(self, transformer: Transformer, leaders: Iterable[Path]) -> None:
        """Applies the whole-program directives of these files. The library then has the edited text."""
        self.transformer = transformer
        self.workspace = Workspace(transformer.library)
        self.errors: dict[Path, str] = {}
        self.groups: list[set[Path]] = []
        """Files whose outputs are right only together."""
        for path in leaders:
            self._lead(path, self.workspace.files[path])

    def _lead(self, path: Path, file: SourceFile) -> None:
        group = {path}
        self.groups.append(group)
        try:
            visit = self.transformer.visitor(file.path)
            applier = _SharedApplier(file, self.workspace, self.transformer.planner, visit)
            applier.edited = group
            applier.run()
        except XevError as error:
            self.errors[path] = error.report(str(file.path))
            group |= self.workspace.keep_edits()

    def tree_of(self, path: Path) -> Element | None:
        """An edited file's tree, in which the statements still have their lines in the source."""
        if path.resolve() not in self.transformer.library.edited:
            return None
        file = self.workspace.files[path.resolve()]
        file.parse()
        return file.program.public_tree()

    def new_requests(self) -> list[Request]:
        """The list that takes the requests which rules make from now on."""
        workspace = workspace_of(self.transformer.library)
        workspace.requests = []
        return workspace.requests

    def callers_of(self, paths: Iterable[Path], far_askers: Iterable[Path]) -> list[SourceFile]:
        """The requests of `far_askers` may reach files that they do not call."""
        files = self.workspace.files
        given = (files[path] for path in paths if path in files)
        reached = [file for file in given if any(_unit_names(file, with_bodies=True))]
        for file in reached:
            names = list(_unit_names(file))
            reached += [other for other in files.values() if other not in reached and other.mentions(names)]
        far = (files[path] for path in far_askers if reached and path in files)
        return list(dict.fromkeys([*reached, *far]))

    def granted(
        self, asked: Iterable[tuple[str, str, str]], outputs: dict[Path, bytes]
    ) -> tuple[dict[Path, bytes], dict[Path, str]]:
        """The outputs, once the requests and those that they lead to are met, and the errors."""
        requests = {Request(Path(name), procedure, directive) for name, procedure, directive in asked}
        given = self.transformer.library
        edited = given.edited | outputs
        library = given.with_files(given.inputs, edited)
        library.module_index = given.module_index
        workspace = Workspace(library)
        errors: dict[Path, str] = {}
        done: set[Request] = set()
        while pending := (requests | set(workspace.requests)) - done:
            request = min(pending, key=lambda r: (r.path, r.procedure, r.directive))
            done.add(request)
            file = workspace.files[request.path]
            try:
                self._meet(request, file, workspace)
            except XevError as error:
                errors.setdefault(request.path, error.report(str(file.path)))
        return edited, errors

    def _meet(self, request: Request, file: SourceFile, workspace: Workspace) -> None:
        steps = self.transformer.planner.steps(parse_clauses(request.directive), within=("",)) or []
        name = request.procedure.rpartition("::")[2]
        for procedure in file.procedures(name) or file.modules(name):
            parts = [[procedure.element]]
            for step in steps if procedure.full_name == request.procedure else ():
                parts = _SharedApplier(file, workspace, self.transformer.planner).step(
                    step, parts, locate(procedure)
                )


def _unit_names(file: SourceFile, with_bodies: bool = False) -> Iterator[str]:
    """Those by which other files reach its code."""
    with suppress(XevError):  # The file gets its own error.
        for unit in file.code.element.iterchildren(*PROGRAM_UNITS, UNPARSED):
            if not with_bodies or next(unit.iter("SgFunctionDefinition", UNPARSED), None) is not None:
                yield unit.get("name", "")
