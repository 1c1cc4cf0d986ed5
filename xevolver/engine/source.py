"""What a runner needs of the file that a tree came from, whichever its language."""

from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from xevolver.tree.vocabulary import Element

if TYPE_CHECKING:
    from xevolver.tree.program import Program


class Origin(Protocol):
    path: Path

    def program(self, root: Element) -> "Program": ...

    def rebuilt(self, root: Element) -> Element: ...


def is_c_tree(root: Element) -> bool:
    return root.get("lang") == "2"


def write_tree(root: Element, reformat: bool = False) -> bytes:
    if is_c_tree(root):
        from xevolver.c.write.printer import write_source
    else:
        from xevolver.fortran.write.printer import write_source
    return write_source(root, reformat)
