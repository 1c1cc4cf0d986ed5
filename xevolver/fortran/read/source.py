"""A Fortran file's bytes to its finished tree."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from xevolver.fortran.form import Form
from xevolver.fortran.library import Library
from xevolver.fortran.read.notes import PragmaOptions
from xevolver.fortran.read.reader import Wanted, everything, parse_text
from xevolver.fortran.read.resolve import resolve_file
from xevolver.fortran.scopes import Scopes
from xevolver.tree.digest import seal
from xevolver.tree.text import decode
from xevolver.tree.vocabulary import Element


@contextmanager
def _without_collections() -> Iterator[None]:
    """Reading makes many objects and few cycles, so looking for those meanwhile only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def read_source(
    data: bytes,
    path: Path,
    library: Library | None = None,
    *,
    form: Form | None = None,
    wanted: Wanted = everything,
    pragmas: PragmaOptions | None = None,
) -> Element:
    """Procedures that are not `wanted` stay text, as XevUnparsed elements."""
    library = library or Library()
    form = form or library.forms.form_of(path)
    with _without_collections():
        root = parse_text(decode(data), path.name, form, wanted, pragmas)
        resolve_file(root, Scopes(root, path.parent, library))
        seal(root)
    return root
