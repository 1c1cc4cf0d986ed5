"""What follows a header: which children are its body, and whether they need braces."""

from xevolver.c.read.digest import HEADER_CHILDREN, header_and_body
from xevolver.c.write.expressions import misplaced_text
from xevolver.tree.diagnostics import XevError
from xevolver.tree.vocabulary import BLOCK, CASES, COMMENT, PRAGMA, VERBATIM, Element

Item = Element | str
"""A statement, a comment, or text that a rule wrote."""
LABELS = (*CASES, "SgLabelStatement")


def _with_text(before: str | None, elements: list[Element]) -> list[Item]:
    items: list[Item] = [before] if before and before.strip() else []
    for element in elements:
        items.append(element)
        if (tail := element.tail) and tail.strip():
            items.append(tail)
    return items


def items_of(block: Element) -> list[Item]:
    return _with_text(block.text, list(block))


def body_of(statement: Element) -> list[Item]:
    """For an `if`, both branches."""
    header, body = header_and_body(statement)
    count = HEADER_CHILDREN[str(statement.tag)]
    texts = [statement.text, *(child.tail for child in header)]
    before = texts.pop(count)
    if any(text and text.strip() for text in texts):
        raise misplaced_text(statement)
    return _with_text(before, body)


def branches_of(statement: Element) -> tuple[list[Item], list[Item]]:
    """An `if` has no mark between them, so a rule that puts several statements in one may leave a doubt."""
    items = body_of(statement)
    positions = [at for at, item in enumerate(items) if not isinstance(item, str) and item.tag != PRAGMA]
    had_no_else = statement.get("text") is not None and statement.get("else_text") is None
    if len(positions) < 2 or (had_no_else and len(positions) > 2):
        return items, []
    first, last = positions[0], positions[-1]
    is_block = [not isinstance(item, str) and item.tag == BLOCK for item in items]
    if len(positions) == 2 and not isinstance(items[first + 1], str):
        split = first + 1
    elif (first == 0 and is_block[0]) or (len(positions) == 2 and first == 0 and last < len(items) - 1):
        split = 1
    elif last == len(items) - 1 and (is_block[last] or len(positions) == 2):
        split = last
    else:
        hint = "wrap each branch in an SgBasicBlock"
        raise XevError("cannot tell where the `else` branch of this `if` begins", statement, hint)
    return items[:split], items[split:]


def is_unbraced(item: Item) -> bool:
    return not isinstance(item, str) and item.tag == BLOCK and item.get("braces") == "0"


def statements_in(items: list[Item]) -> list[Item]:
    """Without pragmas and comments, and looking through blocks that have no braces."""
    found: list[Item] = []
    for item in items:
        if isinstance(item, str):
            found.append(item)
        elif is_unbraced(item):
            found += statements_in(items_of(item))
        elif item.tag not in (COMMENT, PRAGMA) and item.get("unparse") != "0":
            found.append(item)
    return found


def is_declaration(item: Item) -> bool:
    return not isinstance(item, str) and str(item.tag).endswith("Declaration") and item.tag != PRAGMA


def needs_braces(items: list[Item], before_else: bool) -> bool:
    while True:
        statements = statements_in(items)
        if len(statements) != 1 or isinstance(only := statements[0], str) or is_declaration(only):
            return True
        if only.tag not in HEADER_CHILDREN or only.tag == "SgDoWhileStmt":
            return False
        if only.tag in LABELS:
            items = body_of(only)
            continue
        return before_else and _ends_in_open_if(only)


def _ends_in_open_if(statement: Element) -> bool:
    """Whether an `else` after it would be taken as its own."""
    while statement.tag in HEADER_CHILDREN and statement.tag != "SgDoWhileStmt":
        items = branches_of(statement)[1] if statement.tag == "SgIfStmt" else body_of(statement)
        if statement.tag == "SgIfStmt" and not items:
            return True
        statements = statements_in(items)
        if len(statements) != 1 or isinstance(statements[0], str):
            return False
        statement = statements[0]
    return False


def has_body(statement: Element) -> bool:
    """Labels and unparsed statements need none."""
    return statement.tag not in (VERBATIM, "SgLabelStatement") or bool(body_of(statement))
