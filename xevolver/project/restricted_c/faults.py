"""The kinds of fault, each with the rewrite that helps."""

from enum import Enum
from pathlib import Path
from typing import NamedTuple

from xevolver.tree.diagnostics import Location, XevError


class Fault(Enum):
    FUNCTION_POINTER = (
        "error",
        "function pointer",
        "call each function by name, from a `switch` if need be; `proc clone` does so for an argument",
    )
    RECURSION = "error", "recursion", "write a loop, with an array for a stack"
    MEMBER_BOUNDS = (
        "error",
        "access across a member's bounds",
        "name each member, or make them elements of one array",
    )
    RECURSIVE_DATA = (
        "warning",
        "recursive data structure",
        "keep the nodes in one array, and link them by index",
    )
    ARRAY_OF_POINTERS = (
        "warning",
        "array of pointers",
        "allocate one block, and reach it as `double (*a)[n]` or as `a[i * n + j]`",
    )
    INTERIOR_POINTER = (
        "warning",
        "pointer into the middle of an array",
        "keep or pass the array's start and an index",
    )
    ONE_REGION_TWICE = (
        "warning",
        "one region passed as two arguments",
        "pass it once, with offsets, or give the result an array of its own",
    )
    ARRAY_MEMBER = (
        "warning",
        "array member in an array of structures",
        "make the member an array of its own, with one more dimension",
    )
    CONDITIONAL_POINTER = (
        "warning",
        "pointer assigned in a branch or a loop",
        "set each pointer once; to choose between arrays, call one function with either",
    )
    UNKNOWN_SIZE = (
        "warning",
        "allocation of unknown size",
        "allocate a constant count, as in `malloc(N * sizeof *p)`",
    )
    NOT_FOLLOWED = (
        "note",
        "pointers are not followed",
        "see docs/pointers.md; `restrict`, `version` and `assume(noalias(a,b))` work without the analysis",
    )

    def __init__(self, severity: str, title: str, hint: str) -> None:
        self.severity, self.title, self.hint = severity, title, hint


class Finding(NamedTuple):
    path: Path
    location: Location
    fault: Fault
    detail: str

    def report(self) -> str:
        error = XevError(f"{self.fault.title}: {self.detail}", self.location, self.fault.hint)
        return error.report(str(self.path), self.fault.severity)
