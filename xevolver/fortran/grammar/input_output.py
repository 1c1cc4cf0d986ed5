"""I/O and FORMAT statements as XML text. Control lists are split here, to take vendors' specifiers."""

import re
from collections.abc import Callable
from functools import partial

from xevolver.fortran.grammar import markup
from xevolver.fortran.grammar.expressions import each, expression, literal
from xevolver.fortran.grammar.library import NoMatch, match
from xevolver.fortran.grammar.markup import ASTERISK, Parsed, element, expression_list, statement
from xevolver.fortran.lexical import HOLLERITH_KIND, KEYWORD_VALUE, STRING, split_list, squeeze, take_group
from xevolver.tree.vocabulary import IO_SPECIFIERS

_TAKE_LABELS = ("fmt", "err", "end", "eor")
_FORMAT_TOKEN = re.compile(
    rf"(?P<edit>\d*dt(?:{STRING})?(?:\([^()]*\))?)"
    rf"|(?P<string>(?:{HOLLERITH_KIND}_)?(?:{STRING}))"
    r"|(?P<repeat>\d*|\*)\(|(?P<close>\))|,"
    rf"|(?P<other>(?:(?!{HOLLERITH_KIND}_|\d*\(|\*\()[^,()'\"])+)",
    re.I,
)


def _specifier(name: str, value: str, has_keyword: bool = False) -> str:
    if value == "*":
        xml = ASTERISK
    else:
        xml = markup.label(value) if value.isdecimal() and name in _TAKE_LABELS else expression(value)
    return markup.keyword_argument(name, xml, keyword=has_keyword and name in ("unit", "fmt"))


def _specifiers(tag: str, control: str) -> list[str]:
    """In ROSE's order, and then those that it lacks."""
    order = IO_SPECIFIERS[tag].split()
    positional = [name for name in ("unit", "fmt") if name in order]
    found: dict[str, str] = {}
    items = split_list(control)
    for position, item in enumerate(items):
        if named := KEYWORD_VALUE.fullmatch(item):
            found[named[1].lower()] = _specifier(named[1].lower(), named[2].strip(), True)
        elif position < len(positional):
            found[positional[position]] = _specifier(positional[position], item)
    if len(found) != len(items) or not found:
        raise NoMatch(control)
    return [found[name] for name in dict.fromkeys([*order, *found]) if name in found]


def _items(texts: list[str]) -> str:
    """Only an item in brackets may be an implied DO."""
    items = (each(match("Output_Item", text))[0] if text[:1] == "(" else expression(text) for text in texts)
    return expression_list(*items)


def _formatted(tag: str, text: str) -> Parsed:
    """PRINT, and the READ that has a format in place of a control list."""
    fmt, *items = split_list(text) or [""]
    return statement(tag, _items(items), _specifier("fmt", fmt))


def _transfer(tag: str, text: str) -> Parsed:
    control, rest = take_group(text)
    if control is None and tag == "SgReadStatement":
        return _formatted(tag, text)
    # Compilers accept `write(*,*), x`.
    return statement(tag, _items(split_list(rest.removeprefix(","))), *_specifiers(tag, control or ""))


def _file_statement(tag: str, text: str) -> Parsed:
    control, rest = take_group(text)
    return statement(tag, *([_specifier("unit", text)] if rest else _specifiers(tag, control or "")))


def _format(text: str) -> Parsed:
    """Each edit descriptor is kept as typed, so vendors' descriptors need no grammar."""
    text = squeeze(text)
    open_lists: list[tuple[str, list[str]]] = [("", [])]
    position = 0
    while position < len(text):
        token = _FORMAT_TOKEN.match(text, position)
        if not token or (token["close"] and len(open_lists) == 1):
            raise NoMatch(text)
        position = token.end()
        if token["repeat"] is not None:
            open_lists.append((token["repeat"], []))
        elif token["close"]:
            repeat, items = open_lists.pop()
            open_lists[-1][1].append(element("SgFormatItem", *items, list=True, repeat=repeat))
            if len(open_lists) == 1:
                if position < len(text) or repeat or len(open_lists[0][1]) > 1:
                    raise NoMatch(text)
                return statement("SgFormatStatement", *items)
        elif token["string"]:
            double = token[0].endswith('"')
            open_lists[-1][1].append(
                element("SgFormatItem", literal(token[0]), single=not double, double=double)
            )
        elif token[0] != ",":
            open_lists[-1][1].append(element("SgFormatItem", markup.string(token[0])))
    raise NoMatch(text)


INPUT_OUTPUT: dict[str, Callable[[str], Parsed]] = {
    **{
        word.lower(): partial(_file_statement, f"Sg{word}Statement")
        for word in ("Backspace", "Close", "Flush", "Open", "Rewind", "Wait")
    },
    "end file": partial(_file_statement, "SgEndfileStatement"),
    "format": _format,
    "inquire": partial(_transfer, "SgInquireStatement"),
    "print": partial(_formatted, "SgPrintStatement"),
    "read": partial(_transfer, "SgReadStatement"),
    "write": partial(_transfer, "SgWriteStatement"),
}
