"""The two stages in which rules cross files: whole-program rules come first, and requests last."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from xevolver.engine.apply import Applier, Stack
from xevolver.engine.directives import parse_clauses
from xevolver.engine.edits import Request
from xevolver.engine.foresight import rules_named_in
from xevolver.engine.placed import Directive
from xevolver.engine.rule import Rule
from xevolver.engine.steps import Planner, Step
from xevolver.engine.tuning import Visitor
from xevolver.fortran.library import Library
from xevolver.project.transform import Transformer
from xevolver.project.workspace import SourceFile, Workspace, workspace_of
from xevolver.tree.diagnostics import Location, XevError, locate
from xevolver.tree.vocabulary import PROGRAM_UNITS, UNPARSED, Element

if TYPE_CHECKING:
    from xevolver.project.driver import Outcome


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

    def step(self, step: Step, parts: list[list[Element]], origin: Location) -> list[list[Element]]:
        parts = super().step(step, parts, origin)
        self._keep_edits()
        return parts

    def _apply(self, stack: Stack) -> None:
        super()._apply(stack)
        if not any(steps for _, steps in stack):  # The directives are gone all the same.
            self._keep_edits()

    def _keep_edits(self) -> None:
        self.file.is_edited = True
        self.edited |= self.workspace.keep_edits()
        self.program = self.file.program


class WholeProgram:
    def __init__(self, transformer: Transformer, rules: Mapping[Path, Sequence[Rule]]) -> None:
        """`rules` are those that each file's directives lead to, by its resolved path."""
        self.transformer = transformer
        self.workspace = Workspace(transformer.library)
        self.leaders = sorted(path for path in rules if any(rule.is_whole_program for rule in rules[path]))
        """The files with whole-program directives."""
        self.askers = {path for path in rules if any(rule.makes_requests for rule in rules[path])}
        """Those whose rules may have requests."""
        self._far_askers = {path for path in rules if any(rule.requests_anywhere for rule in rules[path])}
        self.readers = {path for path in rules if any(rule.encloses for rule in rules[path])}
        """Those whose rules look into their callees."""
        self.errors: dict[Path, str] = {}
        self._groups: list[set[Path]] = []
        """Files whose outputs are right only together."""

    def apply_first(self) -> None:
        """The library then has the edited files' text."""
        for path in self.leaders:
            file = self.workspace.files[path]
            self._groups.append({path})
            try:
                applier = _SharedApplier(
                    file, self.workspace, self.transformer.planner, self.transformer.visitor(file.path)
                )
                applier.edited = self._groups[-1]
                applier.run()
            except XevError as error:
                self.errors[path] = error.report(str(file.path))
                self._groups[-1] |= self.workspace.keep_edits()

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

    def callers_of(self, paths: Iterable[Path]) -> list[SourceFile]:
        """The files through which a request might reach these, as far as names tell."""
        files = self.workspace.files
        given = (files[path.resolve()] for path in paths if self.askers and path.resolve() in files)
        reached = [file for file in given if any(_unit_names(file, with_bodies=True))]
        for file in reached:
            names = list(_unit_names(file))
            reached += [other for other in files.values() if other not in reached and other.mentions(names)]
        far = (files[path] for path in sorted(self._far_askers) if reached and path in files)
        return list(dict.fromkeys([*reached, *far]))

    def settle(self, outcomes: Sequence["Outcome"], asked: set[Path]) -> None:
        """Meet their requests, and fail those that are right only together with one that has failed."""
        done = {outcome.job.source.resolve(): outcome for outcome in outcomes if not outcome.failed}
        requests = {request for outcome in done.values() for request in outcome.requests}
        outputs = self._granted(requests, {path: outcome.output for path, outcome in done.items()})
        blamed = self._blamed({*self.errors, *(o.job.source.resolve() for o in outcomes if o.failed)})
        unreported = {path: error for path, error in self.errors.items() if path not in asked}
        for outcome in outcomes:
            path = outcome.job.source.resolve()
            outcome.output = outputs.get(path, outcome.output)
            if path in self.errors:
                outcome.fail(self.errors[path])
            elif path in blamed and not outcome.failed and path in asked:
                culprit = self.workspace.files[blamed[path]].path
                cause = f"it gets no output, since it changes together with {culprit}"
                note = XevError(cause).report(str(outcome.job.source), "note")
                outcome.fail("\n".join(filter(None, [unreported.pop(blamed[path], ""), note])))

    def _blamed(self, failed: set[Path]) -> dict[Path, Path]:
        """The files that must have no output if these have none, each with the one that is at fault."""
        blamed = {path: path for path in failed}
        for _ in self._groups:
            for group in self._groups:
                if culprits := sorted(group & blamed.keys()):
                    blamed = dict.fromkeys(group, blamed[culprits[0]]) | blamed
        return blamed

    def _granted(self, requests: set[Request], outputs: dict[Path, bytes]) -> dict[Path, bytes]:
        """The outputs, once the requests and those that they lead to are met."""
        given = self.transformer.library
        edited = given.edited | outputs
        workspace = Workspace(
            Library(given.inputs, given.include_folders, given.defines, given.forms, edited)
        )
        done: set[Request] = set()
        while pending := (requests | set(workspace.requests)) - done:
            request = min(pending, key=lambda r: (r.path, r.procedure, r.directive))
            done.add(request)
            file = workspace.files[request.path]
            try:
                self._meet(request, file, workspace)
            except XevError as error:
                self.errors.setdefault(request.path, error.report(str(file.path)))
        return edited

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
