"""Names that a destination asks for. They are declared when the pass is over."""

from xevolver.engine.directives import Clause
from xevolver.tgen.questions import Questions
from xevolver.tgen.shapes import HOLE, ORIGIN, SLOT
from xevolver.tgen.values import Bindings, read, variables_in
from xevolver.tree.diagnostics import XevError
from xevolver.tree.expr import Expr
from xevolver.tree.program import Program
from xevolver.tree.vocabulary import BLOCK, Element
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
            is_declared = program.writer.declare(names, block)
            new.extend(list(block))
            new = new if is_declared else program.writer.local_block(names, new, block)
            parent[parent.index(block) : parent.index(block) + 1] = list(new)
