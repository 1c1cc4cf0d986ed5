"""Runs of tokens to XML text through their shapes, keeping track of which names are types."""

import re
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager

from xevolver.c.read.extents import TAGGED_BODY, matching
from xevolver.c.read.scanner import Scanner
from xevolver.c.read.shapes import SEPARATOR, Parts, Shape, doubtful_names, shape_of
from xevolver.c.read.tokens import NAME, QUALIFIERS, SCALARS, TYPE_NAME, Marks, marks_of
from xevolver.tree.text import escape_attribute

_STRUCT = re.compile(rf"[{marks_of('struct', 'union')}]{TAGGED_BODY}")
_BODY = re.compile(rf"(?P<struct>{_STRUCT.pattern})|\(\{{")
_QUALIFIERS = rf"[{marks_of(*QUALIFIERS)}]*"
_BEFORE_CLOSURE = re.compile(
    rf"(?:\(\*[*{marks_of(*QUALIFIERS)}]*[nT]?(?:\[[^][]*\])*\)|[nT*}}{marks_of(*SCALARS)}]{_QUALIFIERS}(?P<name>n))\Z"
)
_QUOTED = re.compile("[\"']")

InnerBody = Callable[[str, str], str]
"""The XML for the code between braces inside an expression, given the role of its statements."""


def _slot(token: str) -> str:
    if token[-1:] == '"':
        token = token[token.index('"') + 1 : -1]
    return escape_attribute(token)


class Names:
    """Which names are types at the reader's place. Headers are asked only where the syntax leaves a doubt."""

    def __init__(self, outside_types: Container[str]) -> None:
        self.marks = Marks()
        self._outside_types = outside_types
        self._settled: set[str] = set()
        self._hidden: list[str] = []

    def learn(self, shape: Shape, tokens: list[str]) -> None:
        for at in shape.types:
            self.marks[tokens[at]] = TYPE_NAME
        for at in shape.objects:
            self._settled.add(name := tokens[at])
            if self.marks[name] == TYPE_NAME:
                self.marks[name] = NAME
                self._hidden.append(name)

    def marks_for(self, tokens: list[str]) -> str:
        marks = "".join(map(self.marks.__getitem__, tokens))
        for at in doubtful_names(marks):
            name = tokens[at]
            if name not in self._settled and name in self._outside_types:
                self.marks[name] = TYPE_NAME
                marks = "".join(map(self.marks.__getitem__, tokens))
        return marks

    def without_closures(self, tokens: list[str]) -> tuple[list[str], tuple[int, ...]]:
        """The tokens but for the keyword in `void f closure (int)`, and where each one stood.

        It is a keyword only between a declarator and its parameters. In `API T closure(int)` and
        `void CALL closure(int)`, a type or a name like a macro's comes before a function of that name.
        """
        kept: list[str] = []
        places = []
        for token, following in zip(tokens, [*tokens[1:], ""], strict=True):
            is_candidate = (token, following) == ("closure", "(")
            found = is_candidate and _BEFORE_CLOSURE.search("".join(map(self.marks.__getitem__, kept)))
            if found and not (found["name"] and self._may_precede_name(kept[-1])):
                places.append(len(kept))
            else:
                kept.append(token)
        return kept, tuple(places)

    def _may_precede_name(self, word: str) -> bool:
        return (word.isupper() and len(word) > 1) or word.startswith("__") or word in self._outside_types

    @contextmanager
    def scope(self) -> Iterator[None]:
        """A variable hides a type of its name only until the end of its block."""
        count = len(self._hidden)
        yield
        while len(self._hidden) > count:
            self.marks[self._hidden.pop()] = TYPE_NAME


class Phrase:
    """Tokens that pycparser reads at one go. Bodies among them are cut out, and read as statements."""

    __slots__ = ("members", "members_slot", "shape", "slots")

    def __init__(
        self, role: str, first: int, last: int, scanner: Scanner, names: Names, inner_body: InnerBody
    ) -> None:
        self.members: tuple[int, int] | None = None
        """The braces of the struct that a declaration defines. The caller reads what is between them."""
        self.members_slot = 0
        tokens = scanner.tokens[first : last + 1]
        filled: dict[int, str] = {}
        if has_braces := scanner.marks.find("{", first, last) >= 0:
            tokens = self._without_bodies(role, first, last, scanner, inner_body, filled)
        tokens, closures = names.without_closures(tokens) if "closure" in tokens else (tokens, ())
        for gap in closures:
            filled = {at - (at > gap): xml for at, xml in filled.items()}
            self.members_slot -= self.members_slot > gap
        self.shape = shape_of(role, names.marks_for(tokens), closures)
        is_quoted = _QUOTED.search(scanner.text, scanner.starts[first], scanner.ends[last])
        self.slots = [_slot(each) if each[-1] in "\"'" else each for each in tokens] if is_quoted else tokens
        if self.shape:
            if self.shape.types or self.shape.objects:
                names.learn(self.shape, tokens)
            if has_braces:
                place = f"{scanner.line_of(first)}_{scanner.column_of(first)}"
                filled |= {
                    at: f"__unnamed_{place}_{at}" for at, token in enumerate(tokens) if token in ("}", "%>")
                }
        for at, xml in filled.items():
            self.slots[at] = xml

    def _without_bodies(
        self,
        role: str,
        first: int,
        last: int,
        scanner: Scanner,
        inner_body: InnerBody,
        filled: dict[int, str],
    ) -> list[str]:
        tokens: list[str] = []
        at = first
        while found := _BODY.search(scanner.marks, at, last + 1):
            opening = found.end() - 1
            end = matching(scanner, opening)
            tokens += scanner.tokens[at : opening + 1]
            before = scanner.marks[first : found.start()]
            is_outermost = at == first and before.count("(") == before.count(")") and "=" not in before
            if found["struct"] and is_outermost and role in ("statement", "external", "member"):
                self.members, self.members_slot = (opening, end), len(tokens) - 1
            else:
                code = scanner.code(opening + 1, end - 1) if end > opening + 1 else ""
                filled[len(tokens) - 1] = inner_body(code, "member" if found["struct"] else "statement")
            at = end
        return tokens + scanner.tokens[at : last + 1]

    def parts(self, members: str = "") -> Parts:
        """Empty if the tokens cannot play their role."""
        if self.members:
            self.slots[self.members_slot] = members
        return self.shape.template.format(*self.slots).split(SEPARATOR) if self.shape else []
