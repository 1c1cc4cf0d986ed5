"""Declare the variables that rules introduce."""

from collections.abc import Sequence

from xevolver.fortran.declared import statement_list
from xevolver.fortran.openmp import is_threaded
from xevolver.fortran.scopes import Scope, Scopes
from xevolver.fortran.snippets import parse_snippet
from xevolver.fortran.write.neighbours import is_upper_case
from xevolver.fortran.write.statements import Speller
from xevolver.tree.cpp import branches_of
from xevolver.tree.diagnostics import Refusal
from xevolver.tree.expr import Expr, node, variables_in
from xevolver.tree.program import Fresh
from xevolver.tree.vocabulary import AFTER, BLOCK, COMMENT, PRAGMA, PROCEDURES, SPECIFICATIONS, Element

_KINDED = {"SgTypeInt": "integer", "SgTypeFloat": "real", "SgTypeBool": "logical", "SgTypeComplex": "complex"}


def _type_spelling(like: Expr, scope: Scope, at: Element) -> str:
    symbol = scope.symbol(like.name)
    type = scope.type_of(symbol)
    if type is None and at.tag == "SgFortranDo" and at[0][0].get("name", "").lower() == symbol.name:
        return f"integer(kind({like.name}))"
    if type is None or symbol.shape is not None or type.find("SgAsteriskShapeExp") is not None:
        raise Refusal(
            f"cannot declare a variable like {like.name or 'an expression'}: its type is not a known scalar",
            at,
        )
    home = symbol.owner if isinstance(symbol.owner, Scope) else scope
    names = [use.get("name", "") for use in variables_in(type)]
    if all(home.symbol(name) is scope.symbol(name) for name in names):
        return Speller(upper=False).scalar_type(type)
    if type.tag not in _KINDED:
        raise Refusal(
            f"cannot declare a variable like {like.name}: its type uses names that are hidden here", at
        )
    return f"{_KINDED[str(type.tag)]}(kind({like.name}))"


def _declarations(names: Sequence[Fresh], scope: Scope, at: Element) -> list[Element]:
    by_type: dict[str, list[str]] = {}
    for fresh in names:
        spelling = fresh.type if isinstance(fresh.type, str) else _type_spelling(fresh.type, scope, at)
        by_type.setdefault(spelling, []).append(fresh.name)
    source = "\n".join(f"{spelling} :: {', '.join(listed)}" for spelling, listed in by_type.items())
    block = parse_snippet(source, {}, scope)
    for function in block.iter("SgFunctionRefExp") if is_upper_case(at) else ():
        function.set("name", function.get("name", "").upper())
    for declaration in block if scope.scopes.root.get("ofmt") == "1" else ():
        declaration.set("colons", "0")
    return list(block)


def local_block(names: Sequence[Fresh], block: Element, scope: Scope, at: Element) -> Element:
    block[:0] = _declarations(names, scope, at)
    return node("XevBlockStatement", block)


def declare(names: Sequence[Fresh], scopes: Scopes, at: Element) -> bool:
    """After the procedure's last type declaration, unless threads or recursion would then share them."""
    scope = scopes.at(at)
    unit = scope.unit
    likes = [scope.symbol(fresh.type.name) for fresh in names if isinstance(fresh.type, Expr)]
    if (
        unit.element.tag not in PROCEDURES
        or unit.declared.saves_all
        or is_threaded(at, scopes.root.get("ofmt") == "1")
    ):
        return False
    if any(unit.symbol(like.name) is not like for like in likes):
        return False
    block = statement_list(unit.element)
    anchor = _anchor(block, unit)
    if anchor is None:
        return False
    declarations = _declarations(names, unit, at)
    position = block.index(anchor) + (anchor.tag in SPECIFICATIONS)
    while anchor.tag not in SPECIFICATIONS and position and block[position - 1].tag == PRAGMA:
        position -= 1
    block[position:position] = declarations
    scopes.forget(unit.element)
    return True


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
        c.get("type") == "6" for s in statements[: len(leading) + 1] for c in s.iterchildren(COMMENT)
    )
    next_tag = statements[len(leading)].tag if len(leading) < len(statements) else BLOCK
    if not typed and (
        has_unseen or next_tag in ("SgFortranIncludeLine", "XevVerbatim") or unit.declared.missing
    ):
        return None
    if not leading:
        return statements[0]
    anchor = (typed or leading)[-1]
    branches = branches_of(leading)
    closers = [comment for comment in anchor.iterchildren(COMMENT) if comment.get("pos") == AFTER]
    last = closers[-1] if closers else anchor
    return None if branches[last] or last.get("type") in ("14", "15") else anchor
