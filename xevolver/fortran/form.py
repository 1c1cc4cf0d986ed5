"""Source form: fixed or free, and how long a line may be."""

from dataclasses import dataclass
from pathlib import PurePath

from xevolver.tree.vocabulary import Element

FIXED_SUFFIXES = frozenset({".f", ".for", ".ftn", ".fpp", ".f77"})
SUFFIXES = FIXED_SUFFIXES | {".f90", ".f95", ".f03", ".f08", ".f18", ".cuf"}
UNLIMITED = 0
_SHORTEST_LINE = 20
"""Leaves room for code after a margin, so that wrapping comes to an end."""


def is_fortran(path: PurePath) -> bool:
    return path.suffix.lower() in SUFFIXES


@dataclass(frozen=True)
class Form:
    fixed: bool = False
    stated_length: int | None = None
    """The line length that the user gave, if any."""

    @property
    def read_length(self) -> int:
        """Fixed-form text past this column is not code."""
        return (72 if self.stated_length is None else self.stated_length) or 1_000_000

    @property
    def write_length(self) -> int:
        if self.fixed:
            length = self.stated_length or (72 if self.stated_length is None else 132)
        else:
            length = min(self.stated_length or 132, 132)
        return max(length, _SHORTEST_LINE)

    @staticmethod
    def of_tree(root: Element) -> "Form":
        ofmt = root.get("ofmt")
        by_suffix = PurePath(root.get("file", "")).suffix.lower() in FIXED_SUFFIXES
        length = root.get("line_length", "")
        return Form(
            ofmt == "1" or (ofmt != "2" and by_suffix),
            int(length) if length.isdecimal() and len(length) < 10 else None,
        )


@dataclass(frozen=True)
class FormOptions:
    """What the command line or a system says about source form."""

    fixed: bool | None = None
    fixed_length: int | None = None
    free_length: int | None = None

    def form_of(self, path: PurePath) -> Form:
        fixed = path.suffix.lower() in FIXED_SUFFIXES if self.fixed is None else self.fixed
        return Form(fixed, self.fixed_length if fixed else self.free_length)
