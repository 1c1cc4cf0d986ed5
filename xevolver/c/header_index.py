"""The declarations in a run of headers, found by name. Only those that are asked for are parsed."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from xevolver.c.read.digest import TAGGED
from xevolver.c.read.source import parse_fragment
from xevolver.c.read.tokens import SPECIFIERS, STRING
from xevolver.c.types import tag_name
from xevolver.tree.diagnostics import XevError
from xevolver.tree.regex import regex
from xevolver.tree.vocabulary import COMMENT, Element

_STOPS = regex(rf"{STRING}|'(?:\\.|.)'|[;{{}}]")
_OPENS_DATA = regex(r"=|\b(?:struct|union|enum)\s*(?:__attribute__\s*\(\(.*\)\)\s*)?\w*\s*\Z", re.S)
_PARAMETERS = regex(r"\((?!\s*\*|\s*\w+\s*\))[^()]*\)")
_KEYWORDS = frozenset({*SPECIFIERS, "sizeof"})
_WORD = regex(r"\w+")
_TYPEDEF = regex(r"\btypedef\b")
_PLAIN_TYPEDEF = regex(r"[\w\s*]*(?:\{.*\}[\s*]*)?\b(\w+)\s*;", re.S)
"""Most of the system's are like this, and need not be parsed to know their names."""


def _ends(text: str) -> Iterator[tuple[int, int]]:
    """For each declaration, where its names end and where it ends. These differ for a function's body."""
    start = depth = body = 0
    for stop in _STOPS.finditer(text):
        if stop[0] == "{" and not depth and not _OPENS_DATA.search(text, start, stop.start()):
            body = stop.start()
        depth = max(0, depth + (stop[0] == "{") - (stop[0] == "}"))
        if not depth and (stop[0] == ";" or (stop[0] == "}" and body)):
            yield body or stop.end(), stop.end()
            start, body = stop.end(), 0


def _declared(declaration: Element) -> Iterator[str]:
    yield from map(tag_name, declaration.iter(*TAGGED))
    yield from declaration.xpath("descendant-or-self::SgEnumDeclaration/SgInitializedName/@name")
    if declaration.tag in ("SgTypedefDeclaration", "SgFunctionDeclaration"):
        yield declaration.get("name", "")
    elif declaration.tag == "SgVariableDeclaration":
        yield from (name.get("name", "") for name in declaration.iterchildren("SgInitializedName"))


class HeaderIndex:
    def __init__(self, runs: Sequence[tuple[str, bool]]) -> None:
        """Each run of text comes with whether it is the system's."""
        self._text = "".join(text for text, _ in runs)
        self._run_ends = list(accumulate(len(text) for text, _ in runs))
        self._is_system = [is_system for _, is_system in runs]
        ends = list(_ends(self._text))
        self._spans = [
            (start, *end) for start, end in zip([0, *(end for _, end in ends)], ends, strict=False)
        ]
        self._parsed: dict[int, list[Element]] = {}
        self._found: dict[str, list[tuple[Element, bool]]] = {}
        self._types: set[str] = set()
        self._typedefs = {
            number
            for number, (start, end, _) in enumerate(self._spans)
            if _TYPEDEF.search(self._text, start, end)
        }

    @cached_property
    def typedef_names(self) -> frozenset[str]:
        for number in sorted(self._typedefs):
            start, _, end = self._spans[number]
            if plain := _PLAIN_TYPEDEF.fullmatch(self._text, start, end):
                self._types.add(plain[1])
                continue
            found = self._elements(number)
            self._types.update(node.get("name", "") for node in found if node.tag == "SgTypedefDeclaration")
        return frozenset(self._types)

    @cached_property
    def _mentions(self) -> dict[str, list[int]]:
        """The declarations that have each word outside their parameters."""
        mentions = defaultdict(list)
        for number, (start, end, _) in enumerate(self._spans):
            for word in set(_WORD.findall(_PARAMETERS.sub(" ", self._text[start:end]))) - _KEYWORDS:
                mentions[word].append(number)
        return mentions

    def _elements(self, number: int) -> list[Element]:
        if number not in self._parsed:
            start, _, end = self._spans[number]
            try:
                block = parse_fragment(self._text[start:end].strip(), self._types, file_scope=True)
            except XevError:
                return self._parsed.setdefault(number, [])
            for node in block.iter():
                # These lines are not the user's file's, and made-up names must differ between declarations.
                node.attrib.pop("line", "")
                if node.get("unnamed"):
                    node.set("name", f"{node.get('name')}_in_{number}")
            self._parsed[number] = [node for node in block if node.tag != COMMENT]
        return self._parsed[number]

    def find(self, name: str) -> list[tuple[Element, bool]]:
        """Its declarations, and whether each is the system's. For a tag or an enumerator, the type's own."""
        if name not in self._found:
            self._found[name] = list(self._search(name))
        return self._found[name]

    def _search(self, name: str) -> Iterator[tuple[Element, bool]]:
        is_type = name in self.typedef_names
        for number in self._mentions.get(name.rpartition(" ")[2], ()):
            if is_type and number not in self._typedefs:
                continue
            is_system = self._is_system[bisect_right(self._run_ends, self._spans[number][2] - 1)]
            for declaration in self._elements(number):
                inner = declaration.iterdescendants(*TAGGED)
                holders = [node for node in (declaration, *inner) if name in _declared(node)]
                if holders:
                    yield holders[-1], is_system
