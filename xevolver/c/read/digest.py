"""A C statement's fingerprint: its own attributes and expressions, without its bodies or its layout."""

from collections.abc import Sequence

from lxml.etree import tostring

from xevolver.tree.digest import fingerprint
from xevolver.tree.vocabulary import BLOCK, COMMENT, LAYOUT, PRAGMA, Element

_NOT_OWN = LAYOUT | {"bare"}
HEADER_CHILDREN = {
    "SgForStatement": 3,
    "SgIfStmt": 1,
    "SgWhileStmt": 1,
    "SgSwitchStatement": 1,
    "SgCaseOptionStmt": 1,
    "SgDefaultOptionStmt": 0,
    "SgLabelStatement": 0,
    "SgDoWhileStmt": 0,
    "XevVerbatim": 0,
}
"""The statements that may have a body, and how many children come before it."""
PLAIN = frozenset({"SgExprStatement", "SgReturnStmt", "SgBreakStmt"})
"""The commonest statements. They have neither bodies nor attributes, which saves looking."""
_WITHOUT_ATTRIBUTES = PLAIN | {"SgIfStmt", "SgForStatement"}
DECLARATORS = frozenset({"SgVariableDeclaration", "SgTypedefDeclaration", "SgFunctionDeclaration"})
TAGGED = ("SgClassDeclaration", "SgEnumDeclaration")
_OTHERS = "SgContinueStmt SgGotoStatement SgNullStatement SgStaticAssertionDeclaration SgAsmStmt".split()
STATEMENTS = frozenset({*HEADER_CHILDREN, *PLAIN, *DECLARATORS, *TAGGED, *_OTHERS, PRAGMA})
"""All but blocks and unparsed functions, which have no code of their own to change."""
_DEFINITIONS = ("SgFunctionDefinition", "SgClassDefinition")


def header_and_body(statement: Element) -> tuple[list[Element], list[Element]]:
    """The children of one that may have a body. A rule may have put any number of statements there."""
    children = [child for child in statement if child.tag != COMMENT]
    count = HEADER_CHILDREN[str(statement.tag)]
    header, body = children[:count], children[count:]
    is_ranged = statement.tag == "SgCaseOptionStmt" and body and body[-1].tag not in (BLOCK, *STATEMENTS)
    if is_ranged or statement.tag == "SgDoWhileStmt":
        header += body[-1:]
        del body[-1:]
    return header, body


def joined_to(declaration: Element) -> list[Element]:
    """The declarators after this one that were typed in the same declaration."""
    group = []
    following = declaration.getnext()
    while following is not None and following.get("joined"):
        group.append(following)
        following = following.getnext()
    return group


def digest(statement: Element, joined: Sequence[Element] = ()) -> str:
    tag = str(statement.tag)
    if tag in PLAIN and len(statement) == 1:
        parts = [tag, statement.text or "", tostring(statement[0], encoding=str)]
    else:
        parts = []
        for member in (statement, *joined):
            _add_own(member, parts)
    return fingerprint(parts)


def _add_own(statement: Element, parts: list[str]) -> None:
    tag = str(statement.tag)
    parts.append(tag)
    if tag not in _WITHOUT_ATTRIBUTES:
        parts += [f"{name}={statement.get(name)}" for name in statement.keys() if name not in _NOT_OWN]  # noqa: SIM118
    if tag in HEADER_CHILDREN:
        parts += [tostring(child, encoding=str, with_tail=False) for child in header_and_body(statement)[0]]
        parts += [child.text or "" for child in statement if child.get("within")]
        return
    parts.append(statement.text or "")
    for child in statement:
        child_tag = child.tag
        if child_tag == COMMENT:
            if child.get("within"):
                parts.append(child.text or "")
        elif child_tag == "SgClassDeclaration":
            _add_own(child, parts)
        else:
            parts.append(str(child_tag) if child_tag in _DEFINITIONS else tostring(child, encoding=str))


def seal(root: Element) -> None:
    """Declare that every statement's text is true to its tree."""
    for statement in root.iter(*STATEMENTS):
        if statement.get("depth"):
            joined = joined_to(statement) if statement.tag in DECLARATORS else ()
            statement.set("digest", digest(statement, joined))
