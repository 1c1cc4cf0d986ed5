"""Names that a destination asks for. They are declared when the pass is over."""

from xevolver.analysis.flow import LOOPS
from xevolver.engine.directives import Clause
from xevolver.tgen.questions import Questions
from xevolver.tgen.shapes import HOLE, ORIGIN, SLOT
from xevolver.tgen.values import Bindings, read, variables_in
from xevolver.tree.cpp import lines_beside, put_lines_around
from xevolver.tree.diagnostics import XevError
from xevolver.tree.expr import Expr, node
from xevolver.tree.program import Program
from xevolver.tree.views import statements_of
from xevolver.tree.vocabulary import AFTER, BEFORE, BLOCK, Element
from xevolver.tree.writer import Fresh

_NEEDS = "xev_fresh"


class FreshNames:
    def __init__(self, questions: Questions | None) -> None:
        self.questions = questions
        self._wanted: list[list[Fresh]] = []

    def make(
        self, destination: Element, bindings: Bindings, old: list[Element], block: Element
    ) -> dict[str, str]:
        """A name for each fresh variable. `block`, which will hold the new code, gets a mark."""
        marks = {mark.get("var", ""): mark for mark in destination.iter(HOLE, SLOT) if mark.get("fresh")}
        if not marks or self.questions is None:
            return {}
        known = (inner for item in old for inner in item.iter() if inner.get(ORIGIN))
        at = self.questions.twin(next(known, old[0]))
        if at is None:
            raise XevError("a fresh name needs a statement to be declared for")
        site, names = self.questions.site(at), {}
        if site.program.threading_in(site.program.loop_directives(old[0]).lines):
            for name in (name for name in marks if _is_set_in_loop(name, destination)):
                hint = "write the rule for the statements in the loop"
                raise XevError(f"the threads or lanes of this loop would share the new {name}", hint=hint)
        for name, mark in marks.items():
            like = read(mark.get("fresh", ""))
            if not isinstance(like, Clause):
                names[name] = site.fresh(name.rstrip("_"), str(like)).name
                continue
            model = next(variables_in(like))
            caught = bindings.get(model, "")
            twin = self.questions.twin(caught[0]) if isinstance(caught, list) and len(caught) == 1 else None
            if twin is None:
                raise XevError(f"{name} needs the type of {model}, which has not caught one expression")
            names[name] = site.fresh(name.rstrip("_"), Expr(twin)).name
        block.set(_NEEDS, str(len(self._wanted)))
        self._wanted.append(site.undeclared)
        return names

    def declare(self, program: Program) -> None:
        for block in program.root.findall(f".//{BLOCK}[@{_NEEDS}]") if self._wanted else ():
            names, parent = self._wanted[int(block.attrib.pop(_NEEDS, ""))], next(block.iterancestors())
            new = block.makeelement(BLOCK)
            first, last = _end_of(block, 0), _end_of(block, -1)
            is_declared = program.writer.declare(names, first)
            own = [line for end in (first, last) for line in program.loop_directives(end).lines]
            before = [line for line in lines_beside(first, BEFORE) if line not in own]
            after = [line for line in lines_beside(last, AFTER) if line not in own]
            new.extend(list(block))
            if not is_declared:  # Labels, #ifs and the ends of regions stay outside the new scope.
                new = program.writer.local_block(names, new, block)
                program.writer.settle([first], new)
                node(BLOCK).extend(before + after)
                put_lines_around(new, before, after)
            parent[parent.index(block) : parent.index(block) + 1] = list(new)


def _end_of(block: Element, side: int) -> Element:
    """Its first or last statement, through the blocks of the names that other rules have asked for."""
    end = (statements_of(block) or [block])[side]
    return _end_of(end, side) if end.get(_NEEDS) else end


def _is_set_in_loop(name: str, destination: Element) -> bool:
    """Other than as a loop's index."""
    first = next(mark for mark in destination.iter(HOLE, SLOT) if mark.get("var") == name)
    holders = [holder.tag for holder in first.iterancestors(BLOCK, *LOOPS)]
    return holders[:1] == [BLOCK] and not set(holders).isdisjoint(LOOPS)
