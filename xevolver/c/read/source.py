"""A C file's bytes, or a few statements, to a finished tree."""

from collections.abc import Container
from pathlib import Path
from typing import TYPE_CHECKING

from xevolver.c.read.characters import character_code
from xevolver.c.read.digest import seal
from xevolver.c.read.phrases import Names
from xevolver.c.read.scanner import Scanner
from xevolver.c.read.statements import Reader, Wanted
from xevolver.c.read.tokens import CHARACTERS, TYPE_NAME
from xevolver.tree.diagnostics import XevError
from xevolver.tree.lines import split_lines
from xevolver.tree.text import decode
from xevolver.tree.vocabulary import BEFORE, BLOCK, COMMENT, Element
from xevolver.tree.xmlio import parse_source

if TYPE_CHECKING:
    from xevolver.c.headers import Headers


def everything(first: int, last: int) -> bool:
    return True


class _TypesOf:
    """Leaves the preprocessor alone until a name is looked up."""

    def __init__(self, headers: "Headers") -> None:
        self.headers = headers

    def __contains__(self, name: object) -> bool:
        return name in self.headers.typedef_names


def read_source(
    data: bytes, path: Path, headers: "Headers | None" = None, *, wanted: Wanted = everything
) -> Element:
    """Functions that are not `wanted` stay text, as XevUnparsed elements."""
    lines, head = split_lines(decode(data), path.name)
    types = _TypesOf(headers) if headers else ()
    lazily = None if wanted is everything else wanted
    xml = _statements("\n".join(lines), types, "external", lazily) if lines else ""
    return _tree(f'<SgSourceFile{head} lang="2" ofmt="2"><SgGlobal>{xml}</SgGlobal></SgSourceFile>')


def parse_fragment(text: str, typedef_names: Container[str], file_scope: bool = False) -> Element:
    """A block of the statements, or of the external declarations, in the text."""
    text = text.removesuffix("\n")
    xml = _statements(text, typedef_names, "external" if file_scope else "statement") if text else ""
    return _tree(f"<{BLOCK}>{xml}</{BLOCK}>")


def parse_unparsed(element: Element, typedef_names: Container[str]) -> None:
    """Make an XevUnparsed element the function that it stands for. It stays the same object."""
    names = Names(typedef_names)
    for earlier in element.itersiblings(preceding=True):
        for type in earlier.iter("SgTypedefDeclaration", "SgTypedefType"):
            names.marks[type.get("name", "")] = TYPE_NAME
    scanner = Scanner(element.get("text", ""), int(element.get("line", "1")))
    [function] = _tree(f"<{BLOCK}>{_read(scanner, names, 'external')}</{BLOCK}>")
    before = [comment for comment in element if comment.get("pos") == BEFORE]
    after = [comment for comment in element if comment not in before]
    code = [child for child in function if child.tag != COMMENT]
    element[:] = [*code, *before, *function.iterchildren(COMMENT), *after]
    column = element.get("column")
    element.tag = function.tag
    element.attrib.clear()
    element.attrib.update([*([("column", column)] if column else []), *function.items()])


def _statements(text: str, types: Container[str], role: str, wanted: Wanted | None = None) -> str:
    try:
        return _read(Scanner(text), Names(types), role, wanted)
    except XevError as error:
        # `#ifdef A` and `#ifndef A` may each open the same brace.
        try:
            return _read(Scanner(text, in_pairs=True), Names(types), role, wanted)
        except XevError:
            raise error from None


def _read(scanner: Scanner, names: Names, role: str, wanted: Wanted | None = None) -> str:
    reader = Reader(scanner, names, wanted)
    try:
        return reader.everything(role)
    except RecursionError:
        raise scanner.error("statements nest too deep", reader.at) from None


def _tree(xml: str) -> Element:
    root = parse_source(xml)
    for character in root.iter(*CHARACTERS):
        character.set("value", str(character_code(character.get("spelling", ""))))
    for listed in root.iter("SgFunctionParameterList"):
        _pair_old_style(listed)
    seal(root)
    return root


def _pair_old_style(listed: Element) -> None:
    """Give the names in `f(a, b)` the types that the declarations after it give them."""
    for declared in [name for name in listed if name.attrib.pop("old", "")]:
        named = next(name for name in listed if name.get("name") == declared.get("name"))
        if named is not declared:
            listed.replace(named, declared)
