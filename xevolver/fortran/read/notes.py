"""Comment, cpp and directive lines as XML text, each attached to the statement that it belongs with."""

from typing import NamedTuple

from xevolver.fortran.grammar.markup import attributes
from xevolver.fortran.read.scanner import Note, Statement
from xevolver.fortran.sentinels import join_directives, region_word
from xevolver.tree.cpp import closed_count
from xevolver.tree.lines import comment_xml
from xevolver.tree.text import escape_attribute
from xevolver.tree.vocabulary import AFTER, BEFORE, CPP_OPENERS, CommentType

_COMMENT, _BLANK = CommentType.COMMENT, CommentType.BLANK


class PragmaOptions(NamedTuple):
    wanted: bool = True
    """Whether `!$xev` lines also become SgPragmaDeclaration elements."""
    printed: bool = False


def comments(notes: list[Note], position: str) -> str:
    return "".join([comment_xml(note.type, note.text, note.line, position) for note in notes])


def own_comments(statement: Statement, slot: str = "text") -> str:
    """The comments between a statement's lines, and the one after it. `slot` names its text attribute."""
    xml = ""
    for note in statement.within:
        xml += comment_xml(note.type, note.text, note.line, BEFORE, f' within="{slot}"')
    if statement.trailing:
        last_line = statement.line + statement.text.count("\n")
        xml += comment_xml(_COMMENT, statement.trailing, last_line, AFTER, f' trailing="{slot}"')
    return xml


def closing_count(notes: list[Note], fixed: bool) -> int:
    """How many of these lines belong to the statement before: those up to the last that closes something."""
    if not any(note.type > _BLANK or "$" in note.text for note in notes):
        return 0
    count = closed_count(note.type for note in notes)
    open_regions: list[str] = []
    texts = [note.text if note.type == _COMMENT and "$" in note.text else "" for note in notes]
    if any(texts):
        for directive in join_directives(texts, fixed):
            word, closes = region_word(directive)
            if not closes:
                open_regions.append(word)
            elif word in open_regions:
                open_regions.remove(word)
            else:
                count = max(count, _after_conditionals(notes, directive.lines[-1] + 1))
    return count


def _after_conditionals(notes: list[Note], count: int) -> int:
    """Extend `count` over the #endif of any #if among the first lines."""
    depth = 0
    for position, note in enumerate(notes):
        if position >= count and depth == 0:
            return position
        depth = max(0, depth + (note.type in CPP_OPENERS) - (note.type == CommentType.ENDIF))
    return len(notes) if depth == 0 else count


def pragmas(notes: list[Note], fixed: bool, options: PragmaOptions) -> str:
    """An SgPragmaDeclaration for each `!$xev` directive. Its lines are also in the tree as comments."""
    if not options.wanted or not any("xev" in note.text.lower() for note in notes):
        return ""
    xml = ""
    for found in join_directives([n.text if n.type == _COMMENT else "" for n in notes], fixed):
        if found.name == "xev":
            lines = [notes[position].line for position in found.lines]
            head = attributes(unparse=None if options.printed else 0, line=lines[0], last_line=lines[-1])
            remark = found.remark and comment_xml(_COMMENT, found.remark, lines[-1], AFTER)
            pragma = escape_attribute(found.spelling + found.body)
            xml += f'<SgPragmaDeclaration{head}><SgPragma pragma="{pragma}"/>{remark}</SgPragmaDeclaration>'
    return xml
