"""One outlined statement as XML text: what the grammar makes of it, and the attributes that keep its text."""

import re

from xevolver.fortran.grammar.atoms import TooDeep
from xevolver.fortran.grammar.markup import Parsed, attributes
from xevolver.fortran.grammar.shapes import parse
from xevolver.fortran.lexical import group_end, single_spaced
from xevolver.fortran.read.keywords import classify
from xevolver.fortran.read.nodes import END_WORDS, PARTS, Node
from xevolver.fortran.read.scanner import Statement
from xevolver.tree.text import escape_attribute
from xevolver.tree.vocabulary import VERBATIM
from xevolver.tree.xmlio import MAX_DEPTH

_ONE_LINE = {"if statement": "if", "where statement": "where", "forall statement": "forall"}
_NOT_ACTIONS = frozenset(
    {*END_WORDS, *(part for parts in PARTS.values() for part in parts), "declaration", "if statement"}
)
_OPEN_OR_CLOSE = re.compile(r"<[^/][^>]*(?<!/)>|</")
_DEEPEST = MAX_DEPTH - 20
_ALWAYS_SHALLOW = len("<SgOrOp></SgOrOp>") * _DEEPEST


def parse_node(node: Node, fixed: bool) -> Parsed | None:
    """None if the statement has to be kept as text."""
    if node.statement.doubt:
        return None
    kind, rest = node.kind, node.rest
    try:
        parsed = _one_line(kind, rest, fixed) if kind in _ONE_LINE else parse(kind, rest)
        if not parsed or len(parsed.children) <= _ALWAYS_SHALLOW or not _nests_too_deep(parsed.children):
            return parsed
    except TooDeep:
        pass
    node.statement.doubt = f"its expression nests more than {_DEEPEST} deep"
    return None


def _one_line(kind: str, rest: str, fixed: bool) -> Parsed | None:
    """IF, WHERE or FORALL with its one statement, which in an IF may be a WHERE or FORALL."""
    is_if = kind == "if statement"
    end = group_end(rest, 0)
    inner = classify(rest[end:].strip(), fixed)
    if inner.name or inner.kind in _NOT_ACTIONS or not (is_if or inner.kind == "assignment"):
        return None
    header = parse(_ONE_LINE[kind], rest[:end] + " then" * is_if)
    action = (
        _one_line(inner.kind, inner.rest, fixed) if inner.kind in _ONE_LINE else parse(inner.kind, inner.rest)
    )
    if header is None or action is None:
        return None
    children = f"{header.children}<SgBasicBlock>{action.closed()}</SgBasicBlock>"
    if is_if:
        return Parsed(header.tag, ' end="0" then="0"', children + "<SgBasicBlock/>")
    return Parsed(header.tag, ' end="0"', children + header.last_children)


def _nests_too_deep(xml: str) -> bool:
    depth = 0
    for tag in _OPEN_OR_CLOSE.findall(xml):
        depth += -1 if tag == "</" else 1
        if depth > _DEEPEST:
            return True
    return False


def verbatim(statement: Statement) -> Parsed:
    """It says why it is text, or else has code that can be laid out afresh."""
    code = f' code="{escape_attribute(single_spaced(statement.code))}"'
    return Parsed(VERBATIM, attributes(cause=statement.doubt) or code)


def layout(statement: Statement, depth: int, label_name: str = "label") -> str:
    """The attributes for a simple statement, or for a construct's first line."""
    label = f' {label_name}="{statement.label}"' if statement.label else ""
    column = f' column="{statement.column}"' if statement.column else ""
    text = escape_attribute(statement.text)
    return f'{label} line="{statement.line}"{column} depth="{depth}" text="{text}"'


def part_layout(statement: Statement, part: str, label_name: str | None) -> str:
    """The attributes for an `else` or `end` line. Its label is left out if there is no name for it."""
    label = f' {label_name}="{statement.label}"' if statement.label and label_name else ""
    column = f' {part}_column="{statement.column}"' if statement.column else ""
    return f'{label}{column} {part}_text="{escape_attribute(statement.text)}"'
