"""How new text follows its neighbours' indentation and letter case."""

from collections import Counter
from functools import cache
from itertools import chain, islice, pairwise

from lxml.etree import XPath

from xevolver.fortran.form import Form
from xevolver.fortran.write.layout import FIXED_MARGIN, margin_of
from xevolver.tree.regex import regex
from xevolver.tree.vocabulary import BLOCK, COMMENT, PROGRAM_UNITS, Element

_DEFAULT_STEP = "  "
_FIRST_WORD = regex(r"[A-Za-z]+")
_NEIGHBOURS = 8
_FARTHEST_MODEL = 400
_ON_OWN_LINES = XPath(".//*[@text][@line > 0][not(@column)]")


def is_upper_case(element: Element) -> bool:
    """Whether keywords are in upper case near this element."""
    for node in chain([element], element.iterancestors()):
        near = [node]
        for siblings in (node.itersiblings(), node.itersiblings(preceding=True)):
            near += islice(siblings, _NEIGHBOURS)
        for candidate in near:
            text = candidate.get("end_text") or (candidate.tag != "SgExprStatement" and candidate.get("text"))
            if text and (word := _FIRST_WORD.search(text)):
                return word[0].isupper()
    return False


class Indentation:
    """Margins for one file. A statement keeps its own until it moves to another depth."""

    def __init__(self, form: Form, reformat: bool) -> None:
        self.form = form
        self.reformat = reformat
        self.least = FIXED_MARGIN if form.fixed else ""
        self.step_in = cache(self._step_in)

    def _step_in(self, unit: Element) -> str:
        """The commonest indentation against a construct's header, in the order that lines were typed."""
        typed = {int(s.get("line", "")): s for s in _ON_OWN_LINES(unit)}
        steps: Counter[str] = Counter()
        for (_, header), (_, first) in pairwise(sorted(typed.items())):
            if header.find(BLOCK) is not None and first.get("depth") != header.get("depth"):
                outer, inner = (margin_of(node.get("text", ""), self.form) for node in (header, first))
                if inner.startswith(outer):
                    steps[inner[len(outer) :]] += 1
        return steps.most_common(1)[0][0] if steps else _DEFAULT_STEP

    def step(self, near: Element) -> str:
        return self.step_in(next(near.iterancestors(*PROGRAM_UNITS), near))

    def moved(self, margin: str, statement: Element, depth: int) -> str:
        """A margin of this statement's, at the depth where it now stands."""
        recorded = statement.get("depth", "")
        levels = depth - int(recorded) if recorded.isdecimal() else 0
        if levels >= 0:
            return margin + self.step(statement) * levels if levels else margin
        shorter = margin[: max(0, len(margin) + len(self.step(statement)) * levels)]
        return shorter if shorter.startswith((self.least, "\t")) else self.least

    def margin(self, statement: Element, depth: int) -> str:
        if self.reformat:
            return self.least + _DEFAULT_STEP * depth
        levels = 0
        node: Element | None = statement
        while node is not None and depth - levels >= 0:
            model = _model_among_siblings(node)
            if model is not None:
                margin = self.moved(margin_of(model.get("text", ""), self.form), model, depth - levels)
                return margin + self.step(statement) * levels
            node = next((outer for outer in node.iterancestors() if _is_statement(outer)), None)
            levels += 1
        return self.least + self.step(statement) * depth


def _is_statement(node: Element) -> bool:
    return node.tag not in ("SgBasicBlock", "SgFunctionDefinition", "SgClassDefinition", "SgInterfaceBody")


def _model_among_siblings(statement: Element) -> Element | None:
    def is_model(node: Element) -> bool:
        return node.tag != COMMENT and bool(node.get("text")) and not node.get("column")

    if is_model(statement):
        return statement
    # A labelled CONTINUE is often set out from the statements around it.
    for siblings in (statement.itersiblings(preceding=True), statement.itersiblings()):
        for sibling in islice(siblings, _FARTHEST_MODEL):
            if is_model(sibling) and sibling.tag not in ("SgLabelStatement", "SgFormatStatement"):
                return sibling
    return None
