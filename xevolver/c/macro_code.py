"""Statements that a macro expands to: which stay within themselves, and which variables are their own."""

from collections.abc import Iterable

from xevolver.tree.expr import variables_in
from xevolver.tree.vocabulary import Element

LOOPS = ("SgForStatement", "SgWhileStmt", "SgDoWhileStmt")
_SWITCH = ("SgSwitchStatement",)
_BOUND_TO = {
    "SgBreakStmt": LOOPS + _SWITCH,
    "SgContinueStmt": LOOPS,
    "SgCaseOptionStmt": _SWITCH,
    "SgDefaultOptionStmt": _SWITCH,
}
_NOT_FOLLOWED = """SgGotoStatement SgLabelStatement SgLabelRefExp SgAsmStmt SgFunctionDeclaration
    SgTypedefDeclaration SgClassDeclaration SgEnumDeclaration""".split()
_OWN = "own"


def target_of(jump: Element) -> Element | None:
    """The statement that a `break`, `continue` or `case` belongs to."""
    return next(jump.iterancestors(*_BOUND_TO[str(jump.tag)]), None)


def has_loose_jump(code: Element) -> bool:
    """Whether a `break`, `continue` or `case` in it belongs to a statement around it."""
    inside = set(code.iter())
    return any(target_of(jump) not in inside for jump in code.iterdescendants(*_BOUND_TO))


def is_self_contained(code: Element) -> bool:
    """Whether a copy of it means the same anywhere, and only `return` leaves it."""
    lasts = any(held.get("storage_modifier") in ("2", "3") for held in code.iter("SgVariableDeclaration"))
    return not lasts and next(code.iter(*_NOT_FOLLOWED), None) is None and not has_loose_jump(code)


def mark_own_variables(line: Element) -> None:
    """Those that no other statement sees. Their names may be those of other variables outside."""
    entities = line.iterfind(".//SgVariableDeclaration/SgInitializedName")
    for number, entity in reversed(list(enumerate(entities))):  # An inner one takes its uses first.
        declaration, holder, *outer = entity.iterancestors()
        is_in_header = holder.tag == "SgForInitStatement"
        if (outer[0] if is_in_header else holder) is not line:
            scope = [
                declaration,
                *declaration.itersiblings(),
                *(holder.itersiblings() if is_in_header else ()),
            ]
            for use in (entity, *_names_in(scope)):
                if use.get("name") == entity.get("name") and not is_own(use):
                    use.set(_OWN, str(number))


def _names_in(scope: Iterable[Element]) -> Iterable[Element]:
    return (use for code in scope for use in (*variables_in(code), *code.iter("SgFunctionRefExp")))


def is_own(name: Element) -> bool:
    return name.get(_OWN) is not None


def declaration_of(name: Element) -> Element | None:
    """For a variable of the macro's own."""
    return name.getroottree().find(f".//SgInitializedName[@{_OWN}='{name.get(_OWN)}']")
