"""Directives as trees: each becomes an `xev_pragma` with its clauses, and a block holds its statements.

Patterns then treat directives like any other code. A directive that nothing changes gets its text back.
"""

from collections.abc import Iterator

from lxml import etree

from xevolver.engine.directives import Argument, Clause, Code, Word, parse_clauses
from xevolver.engine.placed import Directive, blocks_with_directives, directives_of
from xevolver.tree.cpp import lines_beside
from xevolver.tree.diagnostics import XevError
from xevolver.tree.expr import duplicate, node
from xevolver.tree.program import Program
from xevolver.tree.vocabulary import AFTER, BEFORE, COMMENT, INSIDE, PRAGMA, CommentType, Element
from xevolver.tree.xmlio import parse_xml, safe_parser

DIRECTIVE, CLAUSES, CLAUSE, TARGET = "xev_pragma", "xev_clause_list", "xev_clause", "xev_target"
CODE = "xevparse_code_exp"
TERMS = ("xev_integer", "xev_string", "xev_boolean", "xev_literal", "xev_func_call", "xev_pair", CODE)


def _members(block: Element) -> list[Element]:
    """An interface holds the comments around it among its statements."""
    is_own = block.tag == "SgInterfaceStatement"
    return [child for child in block if not (is_own and child.tag == COMMENT and child.get("pos") != INSIDE)]


def _in_line_order(members: list[Element]) -> Iterator[Element]:
    for member in members:
        lines = lines_beside(member, BEFORE), lines_beside(member, AFTER)
        yield from (*lines[0], member, *lines[1])


def hang(sequence: list[Element], is_fortran: bool = False) -> list[Element]:
    """Hang the comments among some statements on them. Those at the end stay in the list."""
    result: list[Element] = []
    waiting: list[Element] = []
    previous = None
    for item in sequence:
        if item.tag == COMMENT:
            if item.get("pos") == AFTER and previous is not None and not waiting:
                previous.append(item)
            else:
                waiting.append(item)
            continue
        result.append(item)
        if not (is_fortran and item.tag == PRAGMA):
            waiting += (line for line in lines_beside(item, BEFORE) if line not in waiting)
            for line in waiting:
                line.set("pos", BEFORE)
                item.append(line)
            previous, waiting = item, []
    for line in waiting:
        line.set("pos", INSIDE)
    return result + waiting


def _refill(block: Element, members: list[Element]) -> None:
    for old in _members(block):
        block.remove(old)
    block[:0] = members


def fold(program: Program, as_typed: bool = False) -> None:
    """The innermost blocks go first, so that code in back-quotes is parsed where it stands.

    `as_typed` keeps the letter case of words, and the arguments of the sentinel.
    """
    for block in blocks_with_directives(program.root)[::-1]:
        directives = directives_of(block, as_typed=as_typed)
        if parts := [part for directive in directives for part in (directive, *directive.closers)]:
            _fold_block(block, parts, program, as_typed)


def _fold_block(block: Element, parts: list[Directive], program: Program, as_typed: bool) -> None:
    marks: dict[Element, tuple[Directive, Element]] = {}
    kept: dict[Element, list[Element]] = {}
    for part in parts:
        lines = [] if program.is_c else part.lines
        clauses = _clause_list(part, program, as_typed)
        marks[lines[0] if lines else part.element] = part, clauses
        kept[clauses] = [part.element, *lines]
    taken = {element for elements in kept.values() for element in elements}
    remarks = set() if program.is_c else {line for part in parts for line in part.element.iter(COMMENT)}
    lists: list[list[Element]] = [[]]
    for item in list(_in_line_order(_members(block))):
        if item in marks:
            part, clauses = marks[item]
            if part.closes:
                target = node(TARGET)
                target.extend(hang(lists.pop()))
                lists[-1][-1].extend([target, clauses])
            else:
                lists[-1].append(node(DIRECTIVE))
                lists[-1][-1].append(clauses)
                lists[-1][-1].attrib.update({n: v for n, v in clauses.items() if n in ("line", "text")})
            lists += [[]] if part.opens else []
        elif item not in taken and item not in remarks:
            lists[-1].append(item)
    members = hang(lists[0])
    _refill(block, members)
    for clauses, elements in kept.items():
        holder = node("kept")
        holder.extend(elements)
        clauses.set("kept", etree.tostring(holder, encoding=str))


def _clause_list(part: Directive, program: Program, as_typed: bool) -> Element:
    arguments = parse_clauses(part.element[0].get("pragma", ""))[0].arguments if as_typed else ()
    clauses = node(CLAUSES)
    for clause in (Clause("xev", arguments, "xev"), *part.clauses):
        terms = (_term(argument, part.element, program, as_typed) for argument in clause.arguments)
        clauses.append(node(CLAUSE, *terms, name=clause.typed if as_typed else clause.name))
    if part.location.line:
        clauses.attrib.update({"line": str(part.location.line), "text": part.location.source or ""})
    clauses.set("was", _spelled(clauses, part.opens, part.closes, program))
    return clauses


def _term(argument: Argument, at: Element, program: Program, as_typed: bool) -> Element:
    if isinstance(argument, bool):
        return node("xev_boolean", value=str(argument).lower())
    if isinstance(argument, int):
        return node("xev_integer", value=str(argument))
    if isinstance(argument, Word):
        return node("xev_literal", name=str(argument))
    if isinstance(argument, str):
        return node("xev_string", value=argument)
    if isinstance(argument, Code):
        try:
            return node(CODE, duplicate(program.writer.expression(argument.text, {}, at)))
        except XevError:
            return node(CODE, code=argument.text.strip())
    term = node("xev_pair")
    if isinstance(argument, Clause):
        term = node("xev_func_call", name=argument.typed if as_typed else argument.name)
    inner = argument.arguments if isinstance(argument, Clause) else argument
    term.extend(_term(each, at, program, as_typed) for each in inner)
    return term


def spell(term: Element, program: Program) -> str:
    """A clause, or an argument of one."""
    if term.tag == CODE:
        return f"`{program.writer.spell(term[0]) if len(term) else term.get('code', '')}`"
    if term.tag == "xev_string":
        return "'" + term.get("value", "").replace("'", "''") + "'"
    inner = [spell(child, program) for child in term]
    if term.tag == "xev_pair":
        return ":".join(inner)
    word = term.get("name") or term.get("value", "")
    return f"{word}({', '.join(inner)})" if inner or term.tag == "xev_func_call" else word


def _spelled(clauses: Element, opens: bool, closes: bool, program: Program) -> str:
    sentinel, *words = [spell(clause, program) for clause in clauses] or ["xev"]
    return " ".join([sentinel, *["end"] * closes, *words, *["begin"] * opens])


def unfold(program: Program) -> bool:
    """Says whether any directive is new or changed."""
    has_new = False
    blocks = dict.fromkeys(next(found.iterancestors()) for found in program.root.iter(DIRECTIVE))
    for block in [block for block in blocks if block.tag != TARGET]:
        new: list[Element] = []
        sequence = list(_unfolded(_members(block), program, new))
        _refill(block, hang(sequence, not program.is_c))
        has_new |= bool(new)
    return has_new


def _unfolded(members: list[Element], program: Program, new: list[Element]) -> Iterator[Element]:
    for item in list(_in_line_order(members)):
        if item.tag != DIRECTIVE:
            yield item
            continue
        parts = list(item.iterchildren(CLAUSES, TARGET))
        for position, part in enumerate(parts):
            if part.tag == TARGET:
                yield from _unfolded(list(part), program, new)
                continue
            text = _spelled(part, position < len(parts) - 1, position > 0, program)
            kept = parse_xml(part.get("kept", "<kept/>").encode(), "a directive", safe_parser())
            if text == part.get("was") and len(kept):
                yield from list(kept)
                continue
            new.append(part)
            if program.is_c:
                yield node(PRAGMA, node("SgPragma", pragma=text))
                continue
            remark = kept.findtext(f"{PRAGMA}/{COMMENT}")
            line = node(COMMENT, pos=BEFORE, type=str(CommentType.COMMENT.value))
            line.text = f"!${text} {remark or ''}".rstrip()
            yield line


def words_of(directive: Element) -> list[str]:
    """The names of its clauses, after the sentinel."""
    return [clause.get("name", "") for clause in directive[0][1:]]
