"""Blanks and letter case are free in a directive, but a stylesheet compares its text with strings."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from xevolver.tree.regex import regex
from xevolver.tree.vocabulary import Element

_TOKEN = regex(r"""('[^']*'|"[^"]*"|`[^`]*`)|(!.*)|\w+|\S""")
_TYPED = "xevTyped"


def _tokens(text: str) -> tuple[str, ...]:
    return tuple(found[1] or found[0].lower() for found in _TOKEN.finditer(text) if not found[2])


class Respelling:
    def __init__(self, strings: Iterable[str]) -> None:
        self._strings = {string for string in strings if string[:3].lower() == "xev"}
        self._by_tokens = {_tokens(string): string for string in sorted(self._strings)}

    @contextmanager
    def applied(self, root: Element) -> Iterator[None]:
        """Meanwhile, a directive that means the same as one of the strings is spelt as that is."""
        for pragma in root.iter("SgPragma") if self._strings else ():
            text = pragma.get("pragma", "")
            if text not in self._strings and (string := self._by_tokens.get(_tokens(text))):
                pragma.attrib.update({"pragma": string, _TYPED: text})
        try:
            yield
        finally:
            self.undo(root)

    def undo(self, root: Element) -> None:
        """Also for the stylesheet's result, where it may have changed some."""
        for pragma in root.iter("SgPragma") if self._strings else ():
            typed = pragma.attrib.pop(_TYPED, None)
            if typed is not None and _tokens(typed) == _tokens(pragma.get("pragma", "")):
                pragma.set("pragma", typed)
