"""Declare the variables that rules introduce."""

from collections.abc import Sequence
from itertools import takewhile

from xevolver.fortran.declared import statement_list, type_class
from xevolver.fortran.lexical import names_in
from xevolver.fortran.openmp import threading_around
from xevolver.fortran.scopes import Scope, Scopes
from xevolver.fortran.sentinels import conditional_code
from xevolver.fortran.snippets import parse_snippet
from xevolver.fortran.types import ARITHMETIC, designated, intrinsic_name
from xevolver.fortran.write.neighbours import is_upper_case
from xevolver.fortran.write.statements import Speller
from xevolver.tree.cpp import branches_of, comment_type
from xevolver.tree.diagnostics import Refusal
from xevolver.tree.expr import variables_in
from xevolver.tree.memory import Memory, Survey
from xevolver.tree.vocabulary import (
    AFTER,
    BLOCK,
    COMMENT,
    CPP_BRANCHES,
    PRAGMA,
    PROCEDURES,
    SPECIFICATIONS,
    CommentType,
    Element,
)
from xevolver.tree.writer import Fresh

_DESIGNATORS = ("SgVarRefExp", "SgPntrArrRefExp", "SgDotExp")
_REDUCTIONS = ("maxval", "minval", "norm2", "product", "sum")
_MAGNITUDES = ("abs", "dabs")
_KEEP_TYPE = ("sqrt", "exp", "log", "sin", "cos", "tan", "min", "max")


def _leaf_type(leaf: Element, scope: Scope, is_reduced: bool) -> str | None:
    if leaf.tag == "SgIntVal":
        return "integer" if leaf.get("value", "").isdecimal() else None
    if leaf.tag == "SgFloatVal":
        digits, _, kind = leaf.get("value", "").lower().partition("_")
        exponent = "double precision" if "d" in digits else None if "q" in digits else "real"
        return f"real({kind})" if kind else exponent
    symbol, is_array = designated(leaf, scope) if leaf.tag in _DESIGNATORS else (None, False)
    is_array &= not is_reduced
    type = scope.type_of(symbol) if symbol else None
    if symbol is None or type is None or is_array or type.xpath("SgAsteriskShapeExp | SgColonShapeExp"):
        return None
    if leaf.tag != "SgVarRefExp" and (type.tag in ("SgTypeString", "SgTypeChar") or type.get("polymorphic")):
        return None
    home = symbol.owner if isinstance(symbol.owner, Scope) else scope
    names = [named.get("name", "") for named in type.iter("SgVarRefExp", "SgClassType")]
    is_constant = all(home.symbol(name).flags & {"parameter", "type", "unknown"} for name in names)
    if (
        is_constant and symbol.type is type and all(home.symbol(name) is scope.symbol(name) for name in names)
    ) or not names:
        return Speller(upper=False).scalar_type(type).replace("(kind=", "(")
    name = leaf.get("name") or (leaf[0].get("name") if leaf.tag == "SgPntrArrRefExp" else None)
    return f"{type_class(type)}(kind({name}))" if type_class(type) and name else None


def type_spelling(expression: Element, scope: Scope) -> str | None:
    """For a variable, an element, or arithmetic on one real type and on integers."""
    found, pending = set(), [(expression, False)]
    has_magnitude = False
    while pending:
        node, is_reduced = pending.pop()
        name = intrinsic_name(node, scope)
        has_magnitude |= name in _MAGNITUDES
        if node.tag in ARITHMETIC or name in (*_KEEP_TYPE, *_MAGNITUDES):
            pending += ((operand, is_reduced) for operand in (node[1] if name else node))
        elif name in _REDUCTIONS and len(node[1]) == 1:
            pending.append((node[1][0], True))
        else:
            found.add(_leaf_type(node, scope, is_reduced))
    spellings = {spelling.lower(): spelling for spelling in found if spelling}
    reals = [spelling for key, spelling in spellings.items() if not key.startswith("integer")]
    if "double precision" in spellings and "real" in spellings:
        reals.remove("real")
    if has_magnitude and any("complex" in key for key in spellings):
        return None
    candidates = reals or list(spellings.values())
    return candidates[0] if None not in found and len(candidates) == 1 else None


def declarations(names: Sequence[Fresh], scope: Scope, at: Element) -> list[Element]:
    by_type: dict[str, list[str]] = {}
    for fresh in names:
        by_type.setdefault(fresh.type, []).append(fresh.name + f"(0:{fresh.length - 1})" * bool(fresh.length))
    source = "\n".join(f"{spelling} :: {', '.join(listed)}" for spelling, listed in by_type.items())
    block = parse_snippet(source, {}, scope)
    for function in block.iter("SgFunctionRefExp") if is_upper_case(at) else ():
        function.set("name", function.get("name", "").upper())
    for declaration in block if scope.scopes.root.get("ofmt") == "1" else ():
        declaration.set("colons", "0")
    return list(block)


def declare(names: Sequence[Fresh], scopes: Scopes, at: Element, memory: Memory) -> list[Element]:
    """After the procedure's last type declaration. Nothing if threads or recursion would then share them."""
    scope = scopes.at(at)
    unit = scope.unit
    fixed = scopes.root.get("ofmt") == "1"
    if (
        unit.element.tag not in PROCEDURES
        or (unit.declared.saves_all and unit.element.get("recursive"))
        or threading_around(at, fixed, memory)
    ):
        return []
    words = [word for fresh in names for word in names_in(fresh.type)]
    if any(unit.lookup(word) is not scope.lookup(word) for word in words):
        return []
    if unit.declared.has_macro_lines and any(word in unit.declared.symbols for word in words):
        return []  # A line that is kept as text may declare it further down.
    block = statement_list(unit.element)
    new = declarations(names, unit, at)
    place = memory.survey(block, _Place, _Place)
    if place.after is None:
        anchor = _anchor(block, unit)
        if anchor is None:
            return []
        position = block.index(anchor) + (anchor.tag in SPECIFICATIONS)
        while anchor.tag not in SPECIFICATIONS and position and block[position - 1].tag == PRAGMA:
            position -= 1
        block[position:position] = new
    else:
        for declaration in reversed(new):
            place.after.addnext(declaration)
    place.after = new[-1]
    return new


class _Place(Survey):
    after: Element | None = None
    """The last declaration that a rule has added to a procedure."""

    def enter(self, old: Sequence[Element], new: Sequence[Element]) -> bool:
        return True


def require_no_first_use(block: Element, scope: Scope, at: Element) -> None:
    """gfortran takes an implicitly typed variable that first appears in a BLOCK to be local to it."""
    names = {use.get("name", "").lower() for use in variables_in(block)}
    undeclared = {n for n in names if all("implicit" in own.symbol(n).flags for own in (scope, scope.unit))}
    inside = set(at.iter("SgVarRefExp"))
    uses = list(variables_in(scope.unit.element)) if undeclared else []
    earlier = {use.get("name", "").lower() for use in takewhile(lambda use: use not in inside, uses)}
    later = {use.get("name", "").lower() for use in uses if use not in inside} - earlier
    for name in sorted(later & undeclared):
        message = f"the new variables need a BLOCK here, which would capture the undeclared {name}"
        raise Refusal(message, at, "declare it")


def _anchor(block: Element, unit: Scope) -> Element | None:
    """The last specification statement to declare after, or the first statement of a unit that has none."""
    statements = [child for child in block if child.tag not in (COMMENT, PRAGMA)]
    leading: list[Element] = []
    for statement in statements:
        if statement.tag not in SPECIFICATIONS or statement.tag == "SgStatementFunctionStatement":
            break
        leading.append(statement)
    typed = [statement for statement in leading if statement.tag == "SgVariableDeclaration"]
    has_unseen = any(
        comment_type(c) == CommentType.INCLUDE or conditional_code(c.text or "")
        for s in statements[: len(leading) + 1]
        for c in s.iterchildren(COMMENT)
    )
    next_tag = statements[len(leading)].tag if len(leading) < len(statements) else BLOCK
    if not typed and (
        has_unseen
        or next_tag in ("SgFortranIncludeLine", "XevVerbatim", "SgEntryStatement")
        or unit.declared.missing
    ):
        return None
    if not leading:
        return statements[0]
    anchor = (typed or leading)[-1]
    branches = branches_of(leading)
    closers = [comment for comment in anchor.iterchildren(COMMENT) if comment.get("pos") == AFTER]
    last = closers[-1] if closers else anchor
    return None if branches[last] or comment_type(last) in CPP_BRANCHES else anchor
