"""Which form a construct can take, now that rules may have changed what it holds."""

from xevolver.fortran import labels
from xevolver.fortran.write.expressions import parts
from xevolver.tree.diagnostics import XevError
from xevolver.tree.vocabulary import BLOCK, COMMENT, PRAGMA, PROGRAM_UNITS, UNPARSED, Element, is_one_line

END_WORDS = {
    "SgAssociateStatement": "associate",
    "SgDerivedTypeStatement": "type",
    "SgEnumDeclaration": "enum",
    "SgForAllStatement": "forall",
    "SgFortranDo": "do",
    "SgIfStmt": "if",
    "SgInterfaceStatement": "interface",
    "SgSwitchStatement": "select",
    "SgWhereStatement": "where",
    "SgWhileStmt": "do",
    "XevBlockStatement": "block",
    "XevCriticalStatement": "critical",
    "XevSelectRank": "select",
    "XevSelectType": "select",
}
CASES = frozenset({"SgCaseOptionStmt", "SgDefaultOptionStmt", "XevTypeGuard", "XevRankGuard"})
DEFINITIONS = PROGRAM_UNITS | {"SgDerivedTypeStatement", "SgEnumDeclaration", "SgInterfaceStatement"}
CONSTRUCTS = frozenset(END_WORDS) | DEFINITIONS | CASES
NOT_SIMPLE = CONSTRUCTS | {BLOCK, COMMENT, PRAGMA, UNPARSED, "SgInterfaceBody", "SgNullStatement"}


def is_loop(node: Element) -> bool:
    return node.tag in labels.LOOPS and (node.tag != "SgForAllStatement" or node.get("concurrent") == "1")


def blocks(node: Element) -> list[Element]:
    """An executable construct's body, and for an IF its else block, which may be absent."""
    children = parts(node)
    found = [child for child in children if child.tag == BLOCK]
    lone = [child for child in children[1:] if str(child.tag).endswith(("Stmt", "Statement", "Do"))]
    most = 2 if node.tag == "SgIfStmt" else 1
    if not 0 < len(found) <= most or any(child.tag != "SgElseWhereStatement" for child in lone):
        raise XevError(f"the statements of {node.tag!s} must be in one {BLOCK} for each branch", at=node)
    return found


def _only_statement(block: Element) -> Element | None:
    return block[0] if len(block) == 1 and not block.text and not block[0].tail else None


def one_line_parts(node: Element) -> list[Element] | None:
    """A one-line IF, WHERE or FORALL and the statements on its line. None if it needs the block form."""
    if not is_one_line(node) or node.get("slabel") or node.get("elabel"):
        return None
    body, *others = blocks(node)
    action = _only_statement(body)
    if action is None or any(len(other) or other.text for other in others):
        return None
    has_own_lines = action.find(f".//{COMMENT}") is not None or any(action.itertext()) or action.get("cause")
    if has_own_lines or labels.label_of(action) or action.get("unparse") == "0":
        return None
    if node.tag != "SgIfStmt":
        return [node, action] if action.tag == "SgExprStatement" and not _else_where(node) else None
    if action.tag not in NOT_SIMPLE:
        return [node, action]
    nested = one_line_parts(action) if action.tag != "SgIfStmt" else None
    return [node, *nested] if nested else None


def _else_where(node: Element) -> list[Element]:
    return node.findall("SgElseWhereStatement")


def next_branch(node: Element) -> Element | None:
    """The ELSE IF or ELSEWHERE that follows this branch."""
    if node.tag != "SgIfStmt":
        return next(iter(_else_where(node)), None)
    _, *else_block = blocks(node)
    inner = _only_statement(else_block[0]) if else_block and not node.get("ellabel") else None
    if inner is None or inner.tag != "SgIfStmt" or inner.get("end") != "0" or inner.get("then") == "0":
        return None
    return None if inner.get("slabel") or inner.get("elabel") or inner.get("unparse") == "0" else inner


def ends_at_label(loop: Element, label: str) -> bool:
    """Whether the loop's last statement carries the label, so that it needs no END DO."""
    while True:
        body = blocks(loop)[0]
        last = next((child for child in reversed(body) if child.tag not in (COMMENT, PRAGMA)), None)
        if last is None or last.get("unparse") == "0" or any(n.tail for n in (last, *last.itersiblings())):
            return False
        if last.tag not in NOT_SIMPLE or one_line_parts(last):
            return labels.label_of(last) == label
        if last.get("elabel") != label:
            return False
        if not is_loop(last) or last.get("end") == "1":
            return True
        loop = last


def must_supply_label(loop: Element, label: str) -> bool:
    """Whether a rule has dropped the loop's last statement but kept a jump to it."""
    if label not in dict(labels.references([loop])):
        return False
    if any(inner.get("elabel") == label for inner in loop.iterdescendants(*labels.LOOPS)):
        return False
    return label not in dict(labels.definitions([next(loop.iterancestors(*PROGRAM_UNITS), loop)]))


def repeated_name(part: Element, construct: Element) -> str:
    """The construct name after an ELSE IF or CASE, which follows a change to the construct's own."""
    name, repeated = construct.get("slabel", ""), part.get("construct", "")
    return repeated and (repeated if repeated.lower() == name.lower() else name)
