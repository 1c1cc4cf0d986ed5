"""A first rule file from a hand edit. What the old and the new code share becomes variables."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from lxml import etree

from xevolver.engine.source import write_tree
from xevolver.fortran.library import Library
from xevolver.project.languages import Source
from xevolver.tgen.folded import DIRECTIVE, fold, unfold
from xevolver.tgen.matcher import is_expression
from xevolver.tgen.ruleset import keep_only
from xevolver.tgen.shapes import LISTS, Shapes
from xevolver.tree.diagnostics import Location, XevError, errors_in, locate
from xevolver.tree.expr import duplicate, node
from xevolver.tree.program import Program
from xevolver.tree.text import decode, encode
from xevolver.tree.vocabulary import COMMENT, PROGRAM_UNITS, Element
from xevolver.tree.xmlio import MAX_DEPTH

Edit = tuple[list[Element], list[Element]]


def _folded(path: Path) -> tuple[Source, Program]:
    with errors_in(path):
        source = Source.of_file(path, Library())
        program = source.program(source.tree())
        fold(program)
    etree.strip_elements(program.root, COMMENT)
    return source, program


@contextmanager
def _deep_recursion() -> Iterator[None]:
    """Enough for the walks below to reach the bottom of any tree."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + 3 * MAX_DEPTH)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


@_deep_recursion()
def draft(before: Path, after: Path) -> bytes:
    (source, old), (_, new) = _folded(before), _folded(after)
    if old.is_c != new.is_c:
        raise XevError("the two files are not in one language", Location(str(after)))
    drafter = _Drafter(source, old, new)
    edits = list(drafter.edits(old.root[0], new.root[0]))
    if not edits:
        raise XevError(f"its code is the same as that of {before}", Location(str(after)))
    rules = "".join(dict.fromkeys(map(drafter.rule, edits)))
    return encode(
        f"void rules(void)\n{{\n{rules}}}\n" if old.is_c else f"program rules\n{rules}end program\n"
    )


class _Drafter:
    def __init__(self, source: Source, old: Program, new: Program) -> None:
        self.source = source
        self.program = old
        self.shapes = Shapes(old.is_c)
        self.taken = {name.lower() for program in (old, new) for name in program.root.xpath("//@name")}
        self.variables: list[tuple[list[Element], str, bool]] = []

    def _is_same(self, one: Element, other: Element) -> bool:
        return self.shapes.are_equal([one], [other])

    def edits(self, old_list: Element, new_list: Element) -> Iterator[Edit]:
        """The shortest runs of statements that differ."""
        old, new = self.shapes.items(old_list), self.shapes.items(new_list)
        most = min(len(old), len(new))
        start = next((n for n in range(most) if not self._is_same(old[n], new[n])), most)
        end = next((n for n in range(most - start) if not self._is_same(old[~n], new[~n])), most - start)
        if start + end == len(old) < len(new):
            # An insertion is tied to a neighbour.
            start, end = (start - 1, end) if start else (0, end - 1)
        old, new = old[start : len(old) - end], new[start : len(new) - end]
        inner = [self._lists(a, b) for a, b in zip(old, new, strict=False)]
        if len(old) == len(new) and None not in inner:
            for pair in (pair for pairs in inner for pair in pairs or ()):
                yield from self.edits(*pair)
        elif any(item.tag in PROGRAM_UNITS or old_list.tag == "SgGlobal" for item in (*old, *new)):
            cause = "a rule can be drafted only from an edit inside procedures"
            raise XevError(cause, Location(str(self.source.path), locate(old[0]).line if old else 1, 1))
        else:
            yield old, new

    def _lists(self, old: Element, new: Element) -> list[tuple[Element, Element]] | None:
        """Their lists of statements, if they differ in nothing else."""
        if self._is_same(old, new):
            return []
        if is_expression(old):
            return None
        if old.tag in LISTS and new.tag in LISTS:
            return [(old, new)] if self.shapes.items(old) else None
        ones, others = self.shapes.items(old), self.shapes.items(new)
        if (old.tag, self.shapes.attributes(old), len(ones)) != (
            new.tag,
            self.shapes.attributes(new),
            len(others),
        ):
            return None
        inner = [self._lists(one, other) for one, other in zip(ones, others, strict=True)]
        return None if None in inner else [pair for pairs in inner for pair in pairs or ()]

    def _places(self, element: Element) -> Iterator[list[Element]]:
        """The code that a variable could stand for here."""
        parent = element.getparent()
        if element.tag in LISTS and (items := self.shapes.items(element)):
            yield items
        elif parent is not None and is_expression(element):
            is_whole = parent.tag == "SgExprStatement" and next(parent.iterancestors()).tag in LISTS
            is_fixed = element.tag in ("SgAssignOp", "SgFunctionRefExp", "SgActualArgumentExpression")
            is_part = parent.tag in ("SgDotExp", "SgArrowExp") and parent[0] is not element
            is_part |= parent.tag in ("SgMinusOp", "SgSubscriptExpression") and element.tag == "SgIntVal"
            is_part |= element.tag in ("SgAsteriskShapeExp", "SgSubscriptExpression", "SgPlusPlusOp")
            if not (is_whole or is_fixed or is_part):
                yield [element]

    def _generalised(self, old: Element, shared: list[list[Element]], may_add: bool) -> Element:
        new = node(str(old.tag))
        new.attrib.update({n: v for n, v in old.items() if n not in ("elabel", "label", "text", "end_text")})
        if old.get("elabel"):
            new.set("end", "1")
        for code in self._places(old):
            known = next((v for v in self.variables if self.shapes.are_equal(v[0], code)), None)
            if known is None and may_add and any(self.shapes.are_equal(code, other) for other in shared):
                stem = "body" if old.tag in LISTS else "x"
                used = self.taken | {variable[1] for variable in self.variables}
                known = code, next(n for k in count(1) if (n := f"{stem}{k}") not in used), old.tag in LISTS
                self.variables.append(known)
            if known and not known[2]:
                return node("SgVarRefExp", name=known[1])
            if known:
                call = f"xev_exec({known[1]});" if self.program.is_c else f"call xev_exec({known[1]})"
                new.extend(self.program.writer.snippet(call, {}, self.program.root))
                return new
        for child in self.shapes.items(old):
            new.append(
                duplicate(child) if child.tag == DIRECTIVE else self._generalised(child, shared, may_add)
            )
        return new

    def rule(self, edit: Edit) -> str:
        self.variables = []
        shared = [code for item in edit[1] for inner in item.iter() for code in self._places(inner)]
        old = self._text([self._generalised(item, shared, True) for item in edit[0]])
        new = self._text([self._generalised(item, shared, False) for item in edit[1]])
        tgen = "#pragma xev tgen" if self.program.is_c else "!$xev tgen"
        lines = [
            f"{tgen} list({n}) stmt" if is_list else f"{tgen} var({n}) exp"
            for _, n, is_list in self.variables
        ]
        return "\n".join([*lines, f"{tgen} src begin", *old, f"{tgen} end dst begin", *new, f"{tgen} end\n"])

    def _text(self, statements: list[Element]) -> list[str]:
        """In free form."""
        root = node("SgSourceFile", node("SgGlobal"), lang=self.program.root.get("lang", ""), ofmt="2")
        keep_only(root, statements, self.program.is_c)
        unfold(self.source.program(root))
        lines = decode(write_tree(root, reformat=True)).splitlines()
        return lines[
            next(n for n, line in enumerate(lines) if "{" in line) + 1 if self.program.is_c else 0 : -1
        ]
