"""Fortran source to a tree that prints back byte for byte."""

from collections.abc import Callable

from xevolver.fortran.form import Form
from xevolver.fortran.grammar.markup import attributes
from xevolver.fortran.read.builder import Builder
from xevolver.fortran.read.notes import PragmaOptions
from xevolver.fortran.read.outline import outline
from xevolver.fortran.read.scanner import scan
from xevolver.tree.lines import split_lines
from xevolver.tree.vocabulary import Element
from xevolver.tree.xmlio import parse_source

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
    """The tree from syntax alone: every `f(x)` is an array, and no statement is sealed.

    Text with no `name` is a part of a file, or new code.
    """
    pragmas = pragmas or PragmaOptions()
    lines, head = split_lines(text, name, is_part=not name)
    entries = outline(scan(lines, form, first_line), form, fragment)
    head += attributes(
        lang=4, ofmt=1 if form.fixed else 2, line_length=form.stated_length, print_pragmas=pragmas.printed
    )
    body = Builder([""] * (first_line - 1) + lines, form, pragmas, wanted).block(entries, depth)
    return parse_source(f"<SgSourceFile{head}><SgGlobal>{body}</SgGlobal></SgSourceFile>")
