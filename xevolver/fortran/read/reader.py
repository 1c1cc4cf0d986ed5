"""Fortran source to a tree that prints back byte for byte."""

from collections.abc import Callable
from pathlib import PurePath

from lxml import etree

from xevolver.fortran.form import Form
from xevolver.fortran.grammar.markup import attributes
from xevolver.fortran.read.builder import Builder
from xevolver.fortran.read.notes import PragmaOptions
from xevolver.fortran.read.outline import outline
from xevolver.fortran.read.scanner import scan
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.text import BOM, decode
from xevolver.tree.vocabulary import LAYOUT_VERSION, ROSE_FORMAT, Element
from xevolver.tree.xmlio import MAX_DEPTH, safe_parser

Wanted = Callable[[int, int], bool]
"""Says, from a procedure's first and last line, whether to parse it."""


def everything(first_line: int, last_line: int) -> bool:
    return True


def nothing(first_line: int, last_line: int) -> bool:
    return False


def parse_text(
    text: str,
    name: str,
    form: Form,
    wanted: Wanted = everything,
    pragmas: PragmaOptions | None = None,
    fragment: bool = False,
    first_line: int = 1,
    depth: int = 0,
) -> Element:
    """The tree from syntax alone: every `f(x)` is an array, and no statement is sealed."""
    pragmas = pragmas or PragmaOptions()
    if text.startswith(("\uf7ff\uf7fe", "\uf7fe\uf7ff")):
        raise XevError(
            "the file is UTF-16, which compilers do not read", Location(line=1), "save it as UTF-8"
        )
    has_bom, text = text.startswith(BOM), text.removeprefix(BOM)
    is_crlf = "\r\n" in text and text.count("\r\n") == text.count("\n")
    lines = (text.replace("\r\n", "\n") if is_crlf else text).split("\n")
    ends_in_newline = not lines[-1]
    if ends_in_newline:
        lines.pop()
    entries = outline(scan(lines, form, first_line), form, fragment)
    head = attributes(
        file=decode(PurePath(name).name.encode("utf-8", "surrogateescape")),
        lang=4,
        ofmt=1 if form.fixed else 2,
        version=ROSE_FORMAT,
        format=ROSE_FORMAT,
        layout=LAYOUT_VERSION,
        line_length=form.stated_length,
        bom=has_bom,
        crlf=is_crlf,
        last_newline=None if ends_in_newline else 0,
        print_pragmas=pragmas.printed,
    )
    body = Builder([""] * (first_line - 1) + lines, form, pragmas, wanted).block(entries, depth)
    try:
        return etree.fromstring(
            f"<SgSourceFile{head}><SgGlobal>{body}</SgGlobal></SgSourceFile>", safe_parser()
        )
    except etree.XMLSyntaxError as error:
        if "depth" not in error.msg:
            raise
        before = body[: error.position[1]]
        line = before.rpartition(' line="')[2].partition('"')[0]
        raise XevError(
            f"the tree is more than {MAX_DEPTH} levels deep here",
            Location(line=int(line) if line.isdecimal() else 1),
            "split the ELSE IF chain or the expression",
        ) from None
