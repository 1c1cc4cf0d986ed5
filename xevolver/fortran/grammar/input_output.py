"""I/O and FORMAT statements as XML text."""

import re
from collections.abc import Callable
from functools import partial

from xevolver.fortran.grammar import markup
from xevolver.fortran.grammar.expressions import convert, each, literal
from xevolver.fortran.grammar.library import Node, NoMatch, listed, match
from xevolver.fortran.grammar.markup import Parsed, element, expression_list, statement
from xevolver.fortran.lexical import HOLLERITH_KIND, STRING, squeeze, take_group
from xevolver.tree.vocabulary import IO_SPECIFIERS

_FORMAT_TOKEN = re.compile(
    rf"(?P<edit>\d*dt(?:{STRING})?(?:\([^()]*\))?)"
    rf"|(?P<string>(?:{HOLLERITH_KIND}_)?(?:{STRING}))"
    r"|(?P<repeat>\d*|\*)\(|(?P<close>\))|,"
    rf"|(?P<other>(?:(?!{HOLLERITH_KIND}_|\d*\(|\*\()[^,()'\"])+)",
    re.I,
)


def _statement(
    tag: str, items: list[str] | None, specifiers: list[tuple[str | None, Node]], text: str
) -> Parsed:
    order = IO_SPECIFIERS[tag].split()
    positional = iter(("unit", "fmt"))
    named = [((name or next(positional, "")).lower(), value) for name, value in specifiers]
    named.sort(key=lambda pair: order.index(pair[0]) if pair[0] in order else len(order))
    typed = squeeze(text).lower()
    children = [
        markup.keyword_argument(name, convert(value), keyword=name in ("unit", "fmt") and f"{name}=" in typed)
        for name, value in named
    ]
    return statement(tag, "" if items is None else expression_list(*items), *children)


def _specifiers(node: Node) -> list[tuple[str | None, Node]]:
    return [specifier.items for specifier in listed(node)]


def _without_stray_comma(text: str) -> str:
    """Compilers accept `write(*,*), x`."""
    control, rest = take_group(text)
    return f"({control}) {rest[1:]}" if control and rest.startswith(",") else text


def _print(text: str) -> Parsed:
    fmt, items = match("Print_Stmt", f"print {text}").items
    return _statement("SgPrintStatement", each(items), [("fmt", fmt)], "")


def _write(text: str) -> Parsed:
    control, items = match("Write_Stmt", f"write {_without_stray_comma(text)}").items
    return _statement("SgWriteStatement", each(items), _specifiers(control), control.string)


def _read(text: str) -> Parsed:
    control, fmt, items = match("Read_Stmt", f"read {_without_stray_comma(text)}").items
    if control is None:
        return _statement("SgReadStatement", each(items), [("fmt", fmt)], "")
    return _statement("SgReadStatement", each(items), _specifiers(control), control.string)


def _inquire(text: str) -> Parsed:
    control, length, items = match("Inquire_Stmt", f"inquire {text}").items
    specifiers = _specifiers(control) if length is None else [("iolength", length)]
    return _statement("SgInquireStatement", each(items), specifiers, text)


def _file_statement(word: str, text: str) -> Parsed:
    unit, control = match(f"{word}_Stmt", f"{word} {text}").items
    specifiers = [("unit", unit)] if control is None else _specifiers(control)
    return _statement(f"Sg{word}Statement", None, specifiers, text)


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
        word.lower(): partial(_file_statement, word)
        for word in ["Backspace", "Close", "Flush", "Open", "Rewind", "Wait"]
    },
    "end file": partial(_file_statement, "Endfile"),
    "format": _format,
    "inquire": _inquire,
    "print": _print,
    "read": _read,
    "write": _write,
}
