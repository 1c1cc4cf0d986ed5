"""Apply a tree's directives: nested ones innermost first, stacked ones top first."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from xevolver.engine.directives import Clause, parse_clauses
from xevolver.engine.registry import blame
from xevolver.engine.site import Site
from xevolver.engine.splice import flattened, splice
from xevolver.engine.steps import Planner, Step
from xevolver.tree.diagnostics import Location, Refusal, XevError, locate
from xevolver.tree.program import Program
from xevolver.tree.views import AnyLoop, Region, Statement, view
from xevolver.tree.vocabulary import COMMENT, PRAGMA, Element

MAX_REWRITES = 32
"""How deep directives that rules emit may lead to more of them."""
_LEFTOVER = "leftover"


@dataclass
class Directive:
    element: Element
    location: Location
    clauses: list[Clause]
    """Without the sentinel, `begin` and `end`."""
    opens: bool
    closes: bool
    closers: list["Directive"] = field(default_factory=list)
    """For a block, the directive after each of its parts."""


def comment_lines(pragma: Element) -> list[Element]:
    """The comments that print a directive of a source file."""
    if not pragma.get("line"):
        return []
    numbers = {
        str(line) for line in range(int(pragma.get("line", "")), int(pragma.get("last_line") or 0) + 1)
    }
    near = [next(pragma.iterancestors())]
    for siblings in (pragma.itersiblings(), pragma.itersiblings(preceding=True)):
        near += [next((sibling for sibling in siblings if sibling.tag not in (PRAGMA, COMMENT)), pragma)]
    lines = (line for holder in near if holder is not pragma for line in holder.iterchildren(COMMENT))
    return [line for line in lines if line.get("line") in numbers and "$xev" in (line.text or "").lower()]


def remove_directive(pragma: Element) -> None:
    for line in (*comment_lines(pragma), pragma):
        parent = next(line.iterancestors())
        if line.tail:  # A stylesheet's raw text.
            previous = line.getprevious()
            if previous is None:
                parent.text = (parent.text or "") + line.tail
            else:
                previous.tail = (previous.tail or "") + line.tail
        parent.remove(line)


def is_directive(element: Element) -> bool:
    return element.tag == PRAGMA and len(element) > 0 and element[0].get("pragma", "")[:3].lower() == "xev"


def read_directive(pragma: Element, default: Location | None = None) -> Directive:
    lines = comment_lines(pragma)
    location = locate(lines[0]) if lines else default or locate(pragma)
    try:
        _, *clauses = parse_clauses(pragma[0].get("pragma", ""))
    except XevError as error:
        error.places = [location]
        raise
    marks = {clause.name for clause in clauses if not clause.arguments} & {"begin", "end"}
    kept = [clause for clause in clauses if clause.arguments or clause.name not in marks]
    return Directive(pragma, location, kept, "begin" in marks, "end" in marks)


def directives_of(block: Element, default: Location | None = None) -> list[Directive]:
    """The directives of one statement list, with each block's closing ones under its opening one."""
    found, open_blocks = [], []
    for pragma in filter(is_directive, block.iterchildren(PRAGMA)):
        directive = read_directive(pragma, default)
        if directive.closes:
            if not open_blocks:
                raise XevError(
                    "this directive closes no block",
                    directive.location,
                    "both ends must be in one statement list",
                )
            (open_blocks[-1] if directive.opens else open_blocks.pop()).closers.append(directive)
        else:
            found.append(directive)
            open_blocks += [directive] * directive.opens
    if open_blocks:
        raise XevError(
            "this block is not closed", open_blocks[-1].location, "add `!$xev end` in the same statement list"
        )
    return found


class Applier:
    def __init__(self, program: Program, planner: Planner, is_left: Callable[[Directive], bool]) -> None:
        """`is_left` says which directives are for someone else."""
        self.program = program
        self.planner = planner
        self.is_left = is_left
        self.changed = False

    def run(
        self, within: list[Element] | None = None, depth: int = 0, origin: Location | None = None
    ) -> None:
        """`within` limits it to the directives that a rule has just put among or inside these statements."""
        roots = within or [self.program.root]
        blocks = dict.fromkeys(next(pragma.iterancestors()) for root in roots for pragma in root.iter(PRAGMA))
        for block in sorted(blocks, key=lambda block: -sum(1 for _ in block.iterancestors())):
            self._in_block(block, depth, origin)

    def _in_block(self, block: Element, depth: int, origin: Location | None, only_new: bool = False) -> None:
        directives = directives_of(block, origin)
        planned = {
            d.element: steps
            for d in directives
            if not (only_new and d.element.get("line")) and (steps := self._plan(d)) is not None
        }
        stacks: dict[Element | None, list[Directive]] = {}
        for directive in directives:
            if directive.element in planned:
                anchor = (
                    directive.element if directive.opens else _next_statement_or_block(directive, directives)
                )
                stacks.setdefault(anchor, []).append(directive)
        positions = {element: position for position, element in enumerate(block)}

        def end_of(stack: list[Directive]) -> int:
            return positions[(stack[-1].closers or stack)[-1].element]

        for stack in sorted(stacks.values(), key=end_of):
            if depth > MAX_REWRITES:
                raise XevError(f"rules have emitted directives {MAX_REWRITES} times over", stack[0].location)
            parts = self._targets(stack[-1])
            for directive in stack:
                for pragma in (directive, *directive.closers):
                    remove_directive(pragma.element)
            self.changed = True
            for directive in stack:
                for step in planned[directive.element]:
                    parts = self._step(step, directive, parts)
            new = [element for part in parts for element in part]
            if any(not pragma.get("line") for pragma in block.iter(PRAGMA)):
                self.run(new, depth + 1, stack[0].location) if new else None
                self._in_block(block, depth + 1, stack[0].location, only_new=True) if self._has_new(
                    block
                ) else None

    def _has_new(self, block: Element) -> bool:
        return any(not pragma.get("line") and is_directive(pragma) for pragma in block.iterchildren(PRAGMA))

    def _plan(self, directive: Directive) -> list[Step] | None:
        if self.is_left(directive):
            return None
        try:
            return self.planner.steps(directive.clauses)
        except XevError as error:
            error.places = [directive.location]
            raise

    def _targets(self, directive: Directive) -> list[list[Element]]:
        parts: list[list[Element]] = [[]]
        closers = [closer.element for closer in directive.closers]
        for sibling in directive.element.itersiblings():
            if sibling in closers[-1:]:
                break
            if sibling in closers:
                parts.append([])
            elif sibling.tag not in (PRAGMA, COMMENT):
                parts[-1].append(sibling)
                if not closers:
                    break
        if not any(parts):
            raise XevError(
                "no statement follows this directive", directive.location, "put it just before its target"
            )
        return parts

    def _step(self, step: Step, directive: Directive, parts: list[list[Element]]) -> list[list[Element]]:
        current = [element for part in parts for element in part]
        try:
            for target in list(self._aims(step, parts, current)):
                old = [s.element for s in (target.statements if isinstance(target, Region) else [target])]
                new = self._call(step, target, old)
                if old[0] in current and new is not old:
                    current[current.index(old[0]) : current.index(old[-1]) + 1] = new
                    parts = [current]
        except XevError as error:
            error.message = f"{'cannot apply ' * isinstance(error, Refusal)}{step.text}: {error.message}"
            places = [place if isinstance(place, Location) else locate(place) for place in error.places]
            error.places = [*(place for place in places if place.line), directive.location]
            raise
        return parts

    def _aims(
        self, step: Step, parts: list[list[Element]], current: list[Element]
    ) -> Iterator[Statement | Region]:
        wanted, index = step.rule.target, step.index
        statements = [view(element) for element in current]
        if index is not None:
            loops = [
                loop
                for statement in statements
                for loop in statement.loops()
                if not loop.element.get(_LEFTOVER)
            ]
            loops = [loop for loop in loops if self.program.key(loop.index.name) == self.program.key(index)]
            inside = {inner.element for loop in loops for inner in list(loop.loops())[1:]}
            leftovers = [
                loop for loop in loops if any(outer.get(_LEFTOVER) for outer in loop.element.iterancestors())
            ]
            loops = [loop for loop in loops if loop.element not in inside and loop not in leftovers]
            if not loops:
                raise XevError(f"the target has no loop over {index}", current[:1])
            yield from (Region([[loop]]) if wanted is Region else loop for loop in loops)
        elif wanted is Region:
            yield Region([[view(element) for element in part] for part in parts])
        else:
            # An earlier step may have put set-up code, or a block, around the loop.
            nested = (
                inner
                for s in statements
                if not s.element.get("line") or s.element.tag == "XevBlockStatement"
                for inner in s.walk()
            )
            loops_first = [s for s in statements if isinstance(s, AnyLoop)] if wanted is Statement else []
            found = next((s for s in (*loops_first, *statements, *nested) if isinstance(s, wanted)), None)
            if found is None:
                cause = current[0].get("cause") if current else None
                raise XevError(
                    f"it needs {wanted.description}"
                    + (f", and this line is kept as text because {cause}" if cause else ""),
                    current[:1],
                )
            yield found

    def _call(self, step: Step, target: Statement | Region, old: list[Element]) -> list[Element]:
        site = Site(self.program, old[0], step.assumptions(self.program))
        positional, named = step.rule.bind(step.arguments, step.own_clauses, site)
        try:
            rewrite = step.rule.function(target, *positional, **named)
            result = None if rewrite is None else list(flattened(rewrite))
        except XevError:
            raise
        except (Exception, SystemExit) as error:
            code = step.rule.function.__code__
            where = blame(error, code.co_filename)
            where = where if where.line else Location(code.co_filename, code.co_firstlineno, 1)
            raise XevError(f"the rule raised {type(error).__name__}: {error}", where) from None
        return old if result is None else splice(old, result, site.undeclared, self.program)


def _next_statement_or_block(directive: Directive, directives: list[Directive]) -> Element | None:
    """What a plain directive is stacked on."""
    openers = {other.element for other in directives if other.opens}
    return next(
        (s for s in directive.element.itersiblings() if s.tag not in (PRAGMA, COMMENT) or s in openers), None
    )
