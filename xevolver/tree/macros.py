"""cpp macros, for analysis only: output keeps them unexpanded.

Every definition counts, whichever `#if` branch it is in, so text may have several expansions.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, product

from xevolver.tree.regex import regex

DEFINE = regex(r"^[ \t]*#[ \t]*define[ \t]+(\w+)(\([^)]*\))?((?:.*\\\r?\n)*.*)", re.M)
CONDITIONAL = regex(
    r"\s*#\s*(?P<word>ifdef|ifndef|if|elif|else|endif)\b"
    r"(?:(?:(?<=def)|\s*(?P<not>!)?\s*defined)[\s(]*(?P<name>\w+)[\s)]*(?:/[*/].*)?$)?"
)
_INCLUDE = regex(r"""^[ \t]*#[ \t]*include\w*[ \t]*["<]([^">\n]*)""", re.M)
_COMMENT_OR_STRING = regex(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|/\*.*?\*/""", re.S)
_TOKEN = regex(r""""(?:\\.|[^"\\])*"|'[^']*'|\.?\d[\w.]*|\w+|##|\s+|.""", re.S)
_CONSTANT = regex(r"\(?\s*\d[\w.]*\s*\)?|\(\s*-\s*\d[\w.]*\s*\)")
_MODIFIER = regex(r"\b(?:reduction|map|if)\((\w+):")
_PASTED = "##"
"""Among a token's origins, it says that pasting made the token."""
MOST_EXPANSIONS = 16
_MOST_TOKENS = 50_000


@dataclass(frozen=True)
class Macro:
    parameters: tuple[str, ...] | None
    body: str


def included_names(text: str) -> list[str]:
    return _INCLUDE.findall(text)


class TooComplex(Exception):
    pass


class Macros:
    def __init__(self, options: Iterable[str] = (), texts: Iterable[str] = ()) -> None:
        """`options` are what follows each `-D`, and `texts` hold `#define` lines."""
        self.definitions: dict[str, list[Macro]] = {}
        self.given: set[str] = set()
        self._pasted: dict[str, set[str]] = {}
        for option in options:
            head, equals, body = option.partition("=")
            self._read(f"#define {head} {body if equals else 1}")
            self.given.add(head.partition("(")[0])
        for text in texts:
            self._read(text)

    def define(self, name: str, parameters: str, body: str) -> None:
        """`parameters` has its brackets, or is empty."""
        body = _COMMENT_OR_STRING.sub(lambda found: found[1] or " ", re.sub(r"\\\r?\n", "", body)).strip()
        names = tuple(filter(None, "".join(parameters[1:-1].split()).split(","))) if parameters else None
        known = self.definitions.setdefault(name, [])
        if Macro(names, body) not in known:
            known.append(Macro(names, body))

    def _read(self, text: str) -> None:
        for name, parameters, body in DEFINE.findall(self._without_excluded(text) if self.given else text):
            self.define(name, parameters, body)

    def _without_excluded(self, text: str) -> str:
        """Without the branches that a `-D` rules out."""
        kept = []
        branches: list[tuple[bool, bool]] = []
        """Whether each open branch is ruled out, and whether those after it are."""
        for line in text.split("\n"):
            if found := CONDITIONAL.match(line):
                is_given = found["name"] in self.given
                is_negated = found["word"] == "ifndef" or bool(found["not"])
                if found["word"].startswith("if"):
                    branches.append((is_given and is_negated, is_given and not is_negated))
                elif branches:
                    _, is_settled = branches.pop()
                    branches += [] if found["word"] == "endif" else [(is_settled, is_settled)]
            kept += [] if any(is_out for is_out, _ in branches) else [line]
        return "\n".join(kept)

    def is_constant(self, name: str) -> bool:
        """Whether it only ever stands for a number, so that it can be treated as a named constant."""
        known = self.definitions.get(name, ())
        return bool(known) and all(m.parameters is None and _CONSTANT.fullmatch(m.body) for m in known)

    def allow_absence(self, names: Iterable[str]) -> None:
        """Let each also stand for the function or variable of its name."""
        for name in names:
            self.definitions[name] = [*self.definitions[name], Macro(None, name)]

    def among_keywords(self, directive: str) -> str | None:
        """A macro that would replace a word of an OpenMP or OpenACC directive's own."""
        modifiers = [(word, "") for word in _MODIFIER.findall(directive)]
        while (outer := re.sub(r"\([^()]*\)", "@", directive)) != directive:
            directive = outer
        for word, arguments in (*re.findall(r"(\w+) ?(@?)", directive), *modifiers):
            if any(arguments or macro.parameters is None for macro in self.definitions.get(word, ())):
                return str(word)
        return None

    def used_in(self, text: str, constants: bool = False) -> set[str]:
        """The macros that expanding the text may involve, constants aside."""
        used: set[str] = set()
        pending = [text] if self.definitions else []
        while pending:
            for word in re.findall(r"\w+", pending.pop()):
                if (
                    word in self.definitions
                    and word not in used
                    and (constants or not self.is_constant(word))
                ):
                    used.add(word)
                    pending += (macro.body for macro in self.definitions[word])
        return used

    def involved_in(self, code: str, constants: bool = False) -> set[str]:
        """As `used_in`, with the macros whose names pasting makes."""
        return self.used_in(" ".join([code, *self._pasted_in(code)]), constants)

    def _pasted_in(self, code: str) -> set[str]:
        if code in self._pasted:
            return self._pasted[code]
        words = self._pasted[code] = set()
        with suppress(TooComplex):
            while True:
                names = self.used_in(" ".join([code, *words]))
                pastes = any("##" in macro.body for name in names for macro in self.definitions[name])
                expanded = self._expanded(code, names) if pastes else []
                made = {token for tokens in expanded for token, origin in tokens if _PASTED in origin}
                if made <= words:
                    break
                words |= made
        return words

    def hidden_words(self, text: str) -> set[str]:
        """The words that macros add to the text, or whose spelling in it matters to them."""
        words = set(self._pasted_in(text))
        for macro in (macro for name in self.involved_in(text) for macro in self.definitions[name]):
            words |= set(re.findall(r"\w+", macro.body)) - set(macro.parameters or ())
            if re.search("[#'\"]", macro.body) and macro.parameters:
                words |= self._argument_words(text)
        return words

    def _argument_words(self, text: str) -> set[str]:
        """Those in the brackets that follow a macro's name."""
        words: set[str] = set()
        depth, follows_macro = 0, False
        for token in filter(str.strip, _TOKEN.findall(text)):
            if depth or (follows_macro and token == "("):
                depth += (token == "(") - (token == ")")
                words.update(re.findall(r"\w+", token))
            else:
                follows_macro = token in self.definitions
        return words

    def expansions(self, text: str, constants: bool = False) -> list[str]:
        """The text under each choice of definitions."""
        expanded = self._expanded(text, self.involved_in(text, constants))
        return list(dict.fromkeys("".join(token for token, _ in tokens) for tokens in expanded))

    def _expanded(self, text: str, used: set[str]) -> list[list["Painted"]]:
        names = sorted(used)
        choices = list(islice(product(*(self.definitions[name] for name in names)), MOST_EXPANSIONS + 1))
        if len(choices) > MOST_EXPANSIONS:
            raise TooComplex
        tables = (dict(zip(names, choice, strict=True)) for choice in choices)
        return [_expand(_painted(text), table) for table in tables]


Painted = tuple[str, frozenset[str]]
"""A token, and the macros that it came from, which may not expand in it again."""


@lru_cache(maxsize=4096)
def _painted(text: str) -> tuple[Painted, ...]:
    return tuple((token, frozenset()) for token in _TOKEN.findall(text))


def _expand(tokens: Sequence[Painted], table: dict[str, Macro]) -> list[Painted]:
    out: list[Painted] = []
    pending = list(reversed(tokens))
    for _ in range(_MOST_TOKENS):
        if not pending:
            return out
        token, origin = pending.pop()
        macro = None if token in origin else table.get(token)
        arguments = _take_arguments(pending) if macro and macro.parameters is not None else []
        if macro is None or arguments is None:
            out.append((token, origin))
        else:
            pending += reversed(_replacement(macro, arguments, origin | {token}, table))
    raise TooComplex


def _take_arguments(pending: list[Painted]) -> list[list[Painted]] | None:
    position = len(pending) - 1
    while position >= 0 and pending[position][0].isspace():
        position -= 1
    if position < 0 or pending[position][0] != "(":
        return None
    arguments: list[list[Painted]] = [[]]
    depth = 0
    for position in range(position - 1, -1, -1):  # noqa: B020
        token = pending[position][0]
        if token == ")" and depth == 0:
            del pending[position:]
            return arguments
        depth += (token == "(") - (token == ")")
        if token == "," and depth == 0:
            arguments.append([])
        else:
            arguments[-1].append(pending[position])
    raise TooComplex


def _replacement(
    macro: Macro, arguments: list[list[Painted]], origin: frozenset[str], table: dict[str, Macro]
) -> list[Painted]:
    names = list(macro.parameters or ())
    if names and names[-1].endswith("..."):
        names[-1] = names[-1][:-3] or "__VA_ARGS__"
        rest = [token for argument in arguments[len(names) - 1 :] for token in [(",", origin), *argument]]
        arguments = [*arguments[: len(names) - 1], rest[1:]]
    made: list[str] = []
    given = dict(zip(names, arguments, strict=False))

    def text_of(word: str) -> str:
        return "".join(token for token, _ in given[word]).strip() if word in given else word

    def pasted(found: re.Match[str]) -> str:
        made.append("".join(text_of(word.strip()) for word in found[0].split("##")))
        return made[-1]

    body = macro.body
    if "#" in body:
        body = re.sub(r"[\w,]+(?:\s*##\s*\w+)+", pasted, body)
        body = re.sub(r"#\s*(\w+)", lambda found: '"text"' if found[1] in given else found[0], body)
    expanded: dict[str, list[Painted]] = {}
    out: list[Painted] = []
    for token, _ in _painted(body):
        if token not in given:
            out.append((token, origin | {_PASTED} if token in made else origin))
            continue
        if token not in expanded:
            expanded[token] = [(text, own | origin) for text, own in _expand(given[token], table)]
        out += expanded[token]
    return out
