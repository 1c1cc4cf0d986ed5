"""Apply a tree's directives: nested ones innermost first, stacked ones top first."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

from xevolver.engine.attempt import attempt
from xevolver.engine.automatic import apply_where_safe, replaced, tag_nests
from xevolver.engine.finding import Finding
from xevolver.engine.offsets import counting
from xevolver.engine.placed import Directive, blocks_with_directives, directives_of
from xevolver.engine.steps import Planner, Step
from xevolver.engine.targets import aim
from xevolver.engine.tuning import Visitor
from xevolver.tree.diagnostics import Location, Refusal, XevError, locate
from xevolver.tree.expr import depth_of
from xevolver.tree.program import Program
from xevolver.tree.views import Loop, Statement
from xevolver.tree.vocabulary import COMMENT, PRAGMA, Element

MAX_ROUNDS = 32
"""How often the directives that rules emit may lead to more of them."""
MAX_EMITTED = 10_000

Stack = list[tuple[Directive, list[Step]]]


class Applier:
    takes_whole_program = False

    def __init__(
        self,
        program: Program,
        planner: Planner,
        is_left: Callable[[Directive], bool],
        visit: Visitor | None = None,
    ) -> None:
        """`is_left` says which directives are for someone else."""
        self.program = program
        self.planner = planner
        self.is_left = is_left
        self.visit = visit
        self._remembering = ExitStack()
        self.last_applied: Location | None = None
        self.findings: list[Finding] = []
        """For each nest under `kernel`, one that names no rule, and then those of its steps."""

    def tag_nests(self) -> None:
        tag_nests(self.program, self._plan)

    def run(self, within: Element | None = None) -> None:
        """The directives of the whole tree, or of one procedure."""
        with self._remembering:
            self._remember()
            self._run_rounds(self.program.root if within is None else within)

    def _remember(self) -> None:
        """Turn on the memory of what is now the program."""
        self._remembering.close()
        self._remembering.enter_context(self.program.memory.turned(on=True))

    def _run_rounds(self, within: Element) -> None:
        """Directives that a rule emits have their turn in the next round."""
        for round in range(MAX_ROUNDS + 1):
            blocks = blocks_with_directives(within)
            blocks.sort(key=depth_of, reverse=True)
            stacks = [stack for block in blocks for stack in self._stacks(block)]
            if not stacks:
                return
            if round and len(stacks) > MAX_EMITTED:
                break
            stacks = [[(own, self._tuned(own, steps)) for own, steps in stack] for stack in stacks]
            for stack in stacks:
                # One in code that an edit has copied has its turn in the next round.
                if self.program.root in stack[0][0].element.iterancestors():
                    self._apply(stack)
        raise XevError("rules keep emitting directives for each other", self.last_applied or ())

    def _stacks(self, block: Element) -> list[Stack]:
        """The directives on each target. A block's come after those inside it."""
        directives = directives_of(block, self.last_applied)
        openers = {directive.element for directive in directives if directive.opens}
        stacks: dict[Element | None, Stack] = {}
        for directive in directives:
            if (steps := self._plan(directive)) is not None:
                anchor = directive.element if directive.opens else _anchor(directive.element, openers)
                stacks.setdefault(anchor, []).append((directive, steps))
        positions = {element: position for position, element in enumerate(block)}
        return sorted(stacks.values(), key=lambda s: positions[(s[-1][0].closers or [s[-1][0]])[-1].element])

    def _plan(self, directive: Directive) -> list[Step] | None:
        try:
            return None if self.is_left(directive) else self.planner.steps(directive.clauses)
        except XevError as error:
            error.places = [directive.location]
            raise

    def _tuned(self, directive: Directive, steps: list[Step]) -> list[Step]:
        if self.visit is None or not steps:
            return steps
        visit = self.visit(directive, [step.text for step in steps])
        return [] if visit.is_off else [replace(step, choices=visit.choices) for step in steps]

    def _apply(self, stack: Stack) -> None:
        parts = stack[-1][0].targets()
        if any(step.is_automatic for _, steps in stack for step in steps):
            line = locate(parts[0][0]).line if parts[0] else stack[0][0].location.line
            self.findings.append(Finding(line, line, ""))
        for directive, _ in stack:
            for part in (directive, *directive.closers):
                self.program.memory.touched(part.element)
            directive.remove()
        in_order = [(step, directive.location) for directive, steps in stack for step in steps]
        for step, origin in sorted(in_order, key=lambda pair: pair[0].rule.encloses):
            with counting(_loop_targets(step, parts), self.program):
                parts = self.step(step, parts, origin)

    def step(self, step: Step, parts: list[list[Element]], origin: Location) -> list[list[Element]]:
        """Its errors name the step, and where it was asked for."""
        self.last_applied = origin
        try:
            if step.rule.is_whole_program and not self.takes_whole_program:
                raise XevError("a whole-program rule must be asked for in the source, or by a tag there")
            return self._step(step, parts)
        except XevError as error:
            error.message = f"{'cannot apply ' * isinstance(error, Refusal)}{step.text}: {error.message}"
            located = (place for place in map(locate, error.places) if place.line)
            error.places = [*located, origin]
            if step.choices and step.choices.given:
                error.hint = "its choices come from xev.tuned.toml; run `xevolver tune` again"
            raise

    def _step(self, step: Step, parts: list[list[Element]]) -> list[list[Element]]:
        """Returns what now stands where the directive's target did."""
        current = [element for part in parts for element in part]
        if step.is_automatic:
            return [apply_where_safe(step, current, self.findings[-1].nest, self.program, self.findings)]
        for target in aim(step, parts, self.program):
            if rewritten := attempt(step, target, self.program):
                new = replaced(current, rewritten)
                parts, current = (parts if new is current else [new]), new
        return parts


def _loop_targets(step: Step, parts: list[list[Element]]) -> list[Element]:
    """With the next statement, which a rule may absorb. None for a rule that has no use for counted loops."""
    targets = [element for part in parts for element in part]
    if not targets or not (step.rule.target is Loop or step.rule.name.startswith("loop ")):
        return []
    return [*targets, *(after.element for after in [Statement(targets[-1]).following] if after)]


def _anchor(pragma: Element, openers: set[Element]) -> Element | None:
    """The statement or block that a plain directive is stacked on."""
    return next((s for s in pragma.itersiblings() if s.tag not in (PRAGMA, COMMENT) or s in openers), None)
