"""What a procedure will be once its directives are applied, for rules that depend on their callees."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from xevolver.engine.apply import Applier
from xevolver.engine.placed import Directive
from xevolver.engine.steps import Planner
from xevolver.engine.tuning import Tuned, Tuning
from xevolver.fortran.library import Library
from xevolver.project.languages import Source
from xevolver.tree.diagnostics import XevError
from xevolver.tree.program import Program
from xevolver.tree.views import Procedure
from xevolver.tree.vocabulary import PROCEDURES, Element

LeftOver = Callable[[Element, Source], Callable[[Directive], bool] | None]


class Previews:
    """Each file is read once more, and its procedures are transformed there as they are asked for."""

    def __init__(
        self,
        library: Library,
        planner: Planner,
        is_auto: bool,
        left_over: LeftOver,
        output_of: Callable[[bytes, Path], bytes],
        tuned: Tuned | None,
    ) -> None:
        """`left_over` tells, for a tree, which directives are not for Python rules.

        Where other kinds of rule may change the file anywhere it cannot, and `output_of` is asked.
        """
        self._output_of = output_of
        self._outputs: dict[Path, Program | None] = {}
        self._circles = 0
        """How often an output was wanted that depends on itself."""
        self._circular: set[Path] = set()
        self.library, self.planner, self.is_auto, self.left_over = library, planner, is_auto, left_over
        self._tuning = Tuning(tuned) if tuned else None
        self._files: dict[Path, tuple[Program, Callable[[Directive], bool] | None]] = {}
        self._is_finished: dict[Element, bool] = {}

    def finished(self, path: Path, full_name: str) -> tuple[Program, Procedure] | None:
        """None if it fails, has several definitions, or is needed for its own transformation."""
        try:
            program, is_left = self._read(path.resolve())
            if is_left is None:
                output = self._output(path.resolve())
                found = _definitions(output, full_name) if output else []
                return (output, found[0]) if output and len(found) == 1 else None
            found = _definitions(program, full_name)
            if len(found) != 1:
                return None
            unit = found[0].element

            def is_elsewhere(directive: Directive) -> bool:
                return next(directive.element.iterancestors(*PROCEDURES), None) is not unit or is_left(
                    directive
                )

            if unit not in self._is_finished:
                self._is_finished[unit] = False
                visit = self._tuning.visitor(path) if self._tuning else None
                Applier(program, self.planner, is_elsewhere, visit).run(within=unit)
                self._is_finished[unit] = True
        except XevError:
            return None
        return (program, found[0]) if self._is_finished[unit] else None

    def _output(self, path: Path) -> Program | None:
        """None also if it needs itself, or a file that does: it might then differ from the real output."""
        if path in self._circular:
            self._circles += 1
            return None
        if path not in self._outputs:
            circles, self._outputs[path] = self._circles, None
            self._circular.add(path)
            with suppress(XevError):
                source = Source.of(self._output_of(self.library.read(path), path), path, self.library)
                self._outputs[path] = program = source.program(source.tree())
                program.preview = self.finished
            if self._circles > circles:
                return None
            self._circular.remove(path)
        return self._outputs[path]

    def _read(self, path: Path) -> tuple[Program, Callable[[Directive], bool] | None]:
        if path not in self._files:
            source = Source.of(self.library.read(path), path, self.library)
            program = source.program(source.tree())
            program.preview = self.finished
            is_left = self.left_over(program.root, source)
            self._files[path] = program, is_left
            if self.is_auto and is_left:
                Applier(program, self.planner, is_left).tag_nests()
        return self._files[path]


def _definitions(program: Program, full_name: str) -> list[Procedure]:
    name = full_name.rpartition("::")[2]
    units = (Procedure(unit) for unit in program.root.iter(*PROCEDURES) if unit.get("name", "") == name)
    return [unit for unit in units if unit.has_body and unit.full_name == full_name]
