"""What statements and expressions are once their macros are expanded."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from xevolver.tree.expr import Expr, duplicate, own_parts, twins_of
from xevolver.tree.macros import Macros, TooComplex
from xevolver.tree.memory import Memory, until_change
from xevolver.tree.regex import regex
from xevolver.tree.vocabulary import BODIES, COMMENT, VERBATIM, Element

_INNERMOST_GROUP = regex(r"\([^()\[\]]*\)|\[[^()\[\]]*\]")
_ONE_OPERAND = regex(r"[\w.]*@*")


@dataclass
class LooseCode:
    """Code that is in the tree only as text."""

    names: set[str]
    why: str
    may_jump: bool = False
    """It may hold a label, a jump within the procedure, or part of a construct."""
    may_return: bool = False
    is_directive: bool = False
    """It only reads the variables that it names."""
    names_everything: bool = False
    """Its text is not to be had."""


@dataclass
class Expansions:
    """What a statement's own line becomes under each choice of macro definitions."""

    lines: list[Element]
    names: set[str]
    """The variables that the macros' own text names, where substitution cannot reach them."""


class Expander(ABC):
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self._statements: dict[tuple[object, str], Expansions | LooseCode] = {}
        self._texts: dict[str, list[str]] = {}
        self._expressions: dict[str, list[Element] | None] = {}

    @property
    @abstractmethod
    def macros(self) -> Macros: ...

    @abstractmethod
    def key(self, name: str) -> str: ...

    @abstractmethod
    def spell(self, element: Element, is_statement: bool) -> str: ...

    @abstractmethod
    def parse_line(self, text: str, like: Element) -> Element | None:
        """A statement's own line. None unless it is one statement, of the same kind."""

    @abstractmethod
    def parse_expression(self, text: str) -> Element | None: ...

    @abstractmethod
    def loose(self, code: str, why: str) -> LooseCode:
        """For code whose macros are expanded already."""

    def used_by(self, *elements: Element) -> set[str]:
        """The macros in these expressions or types, but for those that are plain numbers."""
        if not (definitions := self.macros.definitions):
            return set()
        texts = [node.get("name") or node.get("code") for element in elements for node in element.iter()]
        doubtful = [text for text in texts if text and (text in definitions or not text.isidentifier())]
        return self.macros.used_in(" ".join(doubtful)) if doubtful else set()

    def unexpanded(self, code: str, why: str) -> LooseCode:
        """For text, with all that its macros might bring into it."""
        macros = self.macros
        bodies = (macro.body for name in macros.involved_in(code) for macro in macros.definitions[name])
        return self.loose("\n".join([code, *bodies]), why)

    @until_change
    def of_statement(self, statement: Element) -> Expansions | LooseCode | None:
        """None if its own line has no macros."""
        if statement.tag in (VERBATIM, COMMENT) or statement.tag in BODIES or not self.macros.definitions:
            return None
        used = self.used_by(*own_parts(statement))
        if not used:
            return None
        code = self.spell(statement, is_statement=True)
        if (statement.tag, code) not in self._statements:
            self._statements[statement.tag, code] = self._expanded(code, statement, min(used))
        return self._statements[statement.tag, code]

    def _expanded(self, code: str, statement: Element, macro: str) -> Expansions | LooseCode:
        lines = [self.parse_line(text, statement) for text in self.texts(code)]
        parsed = [line for line in lines if line is not None]
        if lines and len(parsed) == len(lines):
            return Expansions(parsed, set(map(self.key, self.macros.hidden_words(code))))
        loose, own = (
            self.unexpanded(text, f"it uses the macro {macro}")
            for text in (code, " ".join(self.macros.involved_in(code)))
        )
        loose.may_jump, loose.may_return = own.may_jump, own.may_return
        return loose

    def texts(self, code: str) -> list[str]:
        """Nothing if there are too many."""
        if code not in self._texts:
            try:
                self._texts[code] = self.macros.expansions(code)
            except TooComplex:
                self._texts[code] = []
        return self._texts[code]

    @until_change
    def of_expression(self, expression: Element) -> list[Element] | None:
        """Itself if it has no macros. None if it need not be an expression."""
        if not self.used_by(expression):
            return [expression]
        code = self.spell(expression, is_statement=False)
        if code not in self._expressions:
            found = [self.parse_expression(text) for text in self.texts(code)]
            parsed = [element for element in found if element is not None]
            self._expressions[code] = parsed if found and len(parsed) == len(found) else None
        return self._expressions[code]

    def has_loose_macro(self, code: Element) -> bool:
        """Whether a macro in it may be more than one operand."""
        for name in self.used_by(code):
            for macro in self.macros.definitions[name]:
                body, count = "".join(macro.body.split()), 1
                while count:
                    body, count = _INNERMOST_GROUP.subn("@", body)
                is_argument = macro.body in (macro.parameters or ())
                if not _ONE_OPERAND.fullmatch(body) or (is_argument and not self._is_operand(Expr(code))):
                    return True
        return False

    def sealed(self, expression: Expr) -> Expr:
        """In brackets that nothing is folded into, if it has such a macro."""
        return expression.sealed() if self.has_loose_macro(expression.element) else expression

    def is_torn(self, part: Element, whole: Element) -> bool:
        """Whether macros in or around this part of an expression would group otherwise, had it brackets."""
        is_argument = next(part.iterancestors()).tag == "SgExprListExp" and self.used_by(whole[0])
        if part.get("paren") or not (is_argument or self.has_loose_macro(part)):
            return False
        bracketed = duplicate(whole)
        twins_of(whole, bracketed)[part].set("paren", "1")
        shown, meant = (
            [[(node.tag, len(node)) for node in found.iter()] for found in self.of_expression(code) or ()]
            for code in (whole, bracketed)
        )
        return bool(meant) and shown != meant

    def _is_operand(self, expression: Expr) -> bool:
        """Whether expanding it adds no operator to the ones that it shows."""
        shown = sum(str(node.tag).endswith("Op") for node in expression.element.iter())
        is_flat = expression.element.find(".//SgExprListExp") is None
        found = self.of_expression(expression.element) if is_flat else None
        return found is not None and all(
            sum(str(n.tag).endswith("Op") for n in e.iter()) == shown for e in found
        )
