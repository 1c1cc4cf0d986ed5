"""Caught code keeps its meaning in its new place: how its macros group, what it declares, where it cycles."""

from collections.abc import Iterator
from itertools import count, islice, takewhile

from xevolver.fortran import labels
from xevolver.tgen.builder import Builder
from xevolver.tgen.matcher import Match, is_expression
from xevolver.tgen.shapes import HOLE, unit_of
from xevolver.tree.expansion import Expander
from xevolver.tree.expr import node
from xevolver.tree.program import Program
from xevolver.tree.views import statements_of
from xevolver.tree.vocabulary import BLOCK, ENTITY, SUBSCRIPTED, Element

_DECLARED = (ENTITY, "SgTypedefDeclaration", "SgClassDeclaration", "SgEnumDeclaration")


def _is_torn(operand: Element, expander: Expander) -> bool:
    operation = operand.getparent()
    if operation is None or not is_expression(operation) or not is_expression(operand):
        return False
    return expander.is_torn(operand, operation)


def is_torn_argument(argument: Element, expander: Expander) -> bool:
    """As `a + b` is by `#define TWICE(x) 2*x`."""
    listed, call = [*islice(argument.iterancestors(), 2), None, None][:2]
    if listed is None or call is None or listed.tag != "SgExprListExp" or call.tag not in SUBSCRIPTED:
        return False
    return bool(expander.used_by(call[0])) and expander.is_torn(argument, call)


def has_false_operand(match: Match, expander: Expander) -> bool:
    """Such as N in `2*N`, where N is `m + 1`."""
    caught = (item for mark, items in match.caught if mark.tag == HOLE for item in items)
    return any(_is_torn(item, expander) for item in caught)


def bracket_macros(builder: Builder, expander: Expander) -> None:
    """The new code must be in its place."""
    for _, copies, _ in builder.placed:
        for copy in copies:
            if _is_torn(copy, expander):
                copy.set("paren", "1")


def _runs(builder: Builder) -> Iterator[tuple[list[Element], list[Element]]]:
    """Each run of caught statements, with a copy of it."""
    for hole, copies, bindings in builder.placed:
        caught = bindings.get(hole.get("var", ""))
        if hole.get("place") == "stmt" and copies and isinstance(caught, list):
            yield caught, copies


def keep_scopes(block: Element, old: list[Element], builder: Builder, program: Program) -> None:
    """C statements that have lost their braces get new ones, if a name that they declare would clash."""
    for caught, copies in _runs(builder):
        home, place = next(caught[0].iterancestors()), next(copies[0].iterancestors())
        if home is old[0].getparent() or statements_of(home)[-1:] != caught[-1:]:
            continue
        declarations = (inner for copy in filter(program.declares, copies) for inner in copy.iter())
        names = {inner.get("name") for inner in declarations if inner.tag in _DECLARED}
        if not names:
            continue
        later = {inner for sibling in copies[-1].itersiblings() for inner in sibling.iter()}
        others = [copy for _, placed, _ in builder.placed for copy in placed if copy in later]
        others += filter(program.declares, copies[0].itersiblings(preceding=True))
        if place is block:
            others += (*old[0].itersiblings(preceding=True), *old[-1].itersiblings())
        if any(inner.get("name") in names for other in others for inner in other.iter()):
            copies[0].addprevious(scope := node(BLOCK))
            scope.extend(copies)


def _loops_around(statement: Element, outer: Element | None) -> list[Element]:
    inside = takewhile(lambda holder: holder is not outer, statement.iterancestors())
    return [holder for holder in inside if holder.tag in labels.LOOPS]


def _index(loop: Element) -> str:
    return str(loop.xpath("string(SgAssignOp/SgVarRefExp[1]/@name)")).lower()


def aim_cycles(block: Element, old: list[Element], builder: Builder) -> None:
    """A CYCLE that names the body's own loop acts as a plain one. Any other follows its loop's index."""
    for caught, copies in _runs(builder):
        jumps = [jump for copy in copies for jump in copy.iter("SgContinueStmt") if jump.get("slabel")]
        new, aims = _loops_around(copies[0], block), dict[str, Element]()
        for depth, loop in enumerate(_loops_around(caught[0], old[0].getparent()) if jumps else ()):
            for heir in [own for own in new if not depth or _index(own) == _index(loop) != ""][:1]:
                aims[loop.get("slabel", "").lower()] = heir
        for jump in jumps:
            name = jump.get("slabel", "").lower()
            if name not in aims or aims[name].get("slabel", "").lower() == name:
                continue
            if _loops_around(jump, block)[0] is aims[name]:
                del jump.attrib["slabel"]
                continue
            if not aims[name].get("slabel"):
                aims[name].set("slabel", free_name(name, words_in(unit_of(old[0]), block)))
            jump.set("slabel", aims[name].get("slabel", ""))


def words_in(*code: Element) -> set[str]:
    return {word.lower() for part in code for word in part.xpath(".//@slabel | .//@name")}


def free_name(stem: str, taken: set[str]) -> str:
    return next(name for number in count(2) if (name := f"{stem}{number}").lower() not in taken)
