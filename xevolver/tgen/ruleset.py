"""The rules of one generated stylesheet, ready to run on a tree."""

from collections.abc import Iterator
from copy import deepcopy
from typing import TYPE_CHECKING

from lxml import etree

from xevolver.engine.directives import Argument, Clause
from xevolver.engine.placed import Directive
from xevolver.engine.source import Origin, write_tree
from xevolver.tgen.checks import place_of
from xevolver.tgen.folded import fold, hang, unfold
from xevolver.tgen.fresh import FreshNames
from xevolver.tgen.matcher import Matcher
from xevolver.tgen.questions import Questions
from xevolver.tgen.rewriter import MODE, Rewriter
from xevolver.tgen.rules import Rule
from xevolver.tgen.shapes import COUNTED, ORIGIN, Shapes
from xevolver.tgen.values import atoms, read
from xevolver.tree.diagnostics import XevError
from xevolver.tree.expr import node
from xevolver.tree.vocabulary import BLOCK, UNNAMED_PROGRAM, Element

if TYPE_CHECKING:
    from xevolver.engine.xslt.stylesheet import Stylesheet

_MOST_GROWTH = 50_000
"""The elements that repeated passes may add, beyond doubling the tree."""


def _words(argument: Argument) -> Iterator[str]:
    yield argument.name if isinstance(argument, Clause) else str(argument).lower()
    inner = argument.arguments if isinstance(argument, Clause) else argument
    for each in inner if isinstance(inner, tuple) else ():
        yield from _words(each)


def require_bounded_growth(root: Element, size: int, cause: XevError) -> None:
    if size_of(root) > 2 * size + _MOST_GROWTH:
        raise cause


def size_of(root: Element) -> int:
    return int(root.xpath("count(//*)"))


class RuleSet:
    def __init__(self, element: Element, sheet: "Stylesheet") -> None:
        self.element = element
        self.sheet = sheet
        self.is_c = element.get("language") == "c"
        self.shapes = Shapes(self.is_c)
        self.rules = [Rule(rule, self.shapes) for rule in element.iterchildren("rule")]
        self._matcher = Matcher(element, self.shapes)
        tests = (atom for text in element.xpath(".//@cond") for atom in atoms(read(text)))
        self._asks = any(isinstance(atom, Clause) for atom in tests) or element.xpath(
            f".//@fresh | .//{COUNTED}"
        )
        self.has_fired = False
        self.has_new_directives = False

    def rules_for(self, directive: Directive) -> list[Rule]:
        """Those whose source mentions it."""
        first = [clause.name for clause in directive.clauses[:2]]
        words = {word for clause in directive.clauses for word in _words(clause)}

        def is_named(rule: Rule) -> bool:
            named = (names for names in rule.directives if any(names))
            return any(all(n in (None, w) for n, w in zip(names, first, strict=False)) for names in named)

        return [rule for rule in self.rules if rule.words & words or is_named(rule)]

    def matcher_for(self, root: Element, source: Origin) -> Matcher:
        self._matcher.questions = Questions(root, source) if self._asks else None
        return self._matcher

    def apply(self, root: Element, source: Origin, messages: list[str], is_first: bool = True) -> Element:
        """After the first time, only the rules that directives trigger are tried."""
        self.has_fired = self.has_new_directives = False
        if (root.get("lang") == "2") != self.is_c:
            return root
        repeat = self.element.find("repeat")
        if repeat is None or not is_first:
            root = self._pass(root, source, messages, is_first)
        else:
            root = self._repeated(root, source, messages, repeat)
        if self.element.find("include") is not None and (is_first or self.has_fired):
            root = self.sheet.apply(root)
            etree.strip_attributes(
                root, *{n for e in root.iterfind(f".//*[@{MODE}]") for n in e.attrib if MODE in n}
            )
            messages += self.sheet.messages
            self.has_fired = self.has_new_directives = True
        return root

    def _repeated(self, root: Element, source: Origin, messages: list[str], repeat: Element) -> Element:
        most, size, text = int(repeat.get("most", "")), size_of(root), write_tree(root)
        hint = "a rule matches what it makes; give it a condition, or raise the bound with repeat(N)"
        for count in range(1, most + 2):
            root = self._pass(root, source, messages, True)
            text, old = write_tree(root), text
            if text == old:
                return root
            cause = XevError(
                f"repeat found no fixed point in {min(count, most)} passes", place_of(repeat), hint
            )
            require_bounded_growth(root, size, cause)
            root = source.rebuilt(root)
        raise cause

    def _pass(self, root: Element, source: Origin, messages: list[str], is_first: bool) -> Element:
        matcher = self.matcher_for(root, source)
        program, fresh = source.program(root), FreshNames(matcher.questions)
        fold(program)
        rewriter = Rewriter(self.rules, matcher, program, fresh)
        rewriter.only_triggered = not is_first
        rewriter.extracts = [] if self.element.get("clean") and is_first else None
        rewriter.run()
        if rewriter.extracts is not None:
            keep_only(root, [item for block in rewriter.extracts for item in block], self.is_c)
        self.has_new_directives |= unfold(program) or any(r.is_triggered for r in rewriter.fired)
        if matcher.questions:
            etree.strip_attributes(root, ORIGIN)
            fresh.declare(source.program(root))
        self.has_fired |= bool(rewriter.fired) or rewriter.extracts is not None
        messages += (rule.message for rule in rewriter.fired if rule.message)
        reports = (warning.report(str(source.path), "warning") for warning in rewriter.warnings)
        messages += [report for report in dict.fromkeys(reports) if report not in messages]
        return program.public_tree()


def keep_only(root: Element, statements: list[Element], is_c: bool) -> None:
    """In a bare main program."""
    body = node(BLOCK)
    body.extend(hang([deepcopy(statement) for statement in statements]))
    parts = node("SgFunctionParameterList"), node("SgFunctionDefinition", body)
    if is_c:
        unit = node("SgFunctionDeclaration", *parts, node("SgTypeInt"), name="main", definition="1")
    else:
        unit = node("SgProgramHeaderStatement", *parts, node("SgTypeVoid"), name=UNNAMED_PROGRAM)
    root[0][:] = [unit]
