"""Turn an outline into XML text, parsing each statement on the way."""

import re
from collections.abc import Callable
from typing import NamedTuple

from xevolver.fortran.form import Form
from xevolver.fortran.grammar.markup import Parsed, attributes
from xevolver.fortran.grammar.shapes import parse
from xevolver.fortran.grammar.units import UNKNOWN_TYPE, procedure_header, program_header
from xevolver.fortran.lexical import NAME, split_list
from xevolver.fortran.read.nodes import END_WORDS, PARTS, PROCEDURE_KINDS, UNIT_KINDS, Entry, Node
from xevolver.fortran.read.notes import PragmaOptions, closing_count, comments, own_comments, pragmas
from xevolver.fortran.read.scanner import Note
from xevolver.fortran.read.statements import layout, parse_node, part_layout, verbatim
from xevolver.tree.vocabulary import AFTER, BEFORE, INSIDE, UNNAMED_PROGRAM, UNPARSED
from xevolver.tree.xmlio import MAX_DEPTH, too_deep

_HEADER_NAME = re.compile(rf"(?:subroutine|function)\s+({NAME})", re.I)
_REPEATED_NAME = re.compile(r' construct="([^"]*)')
_INTERFACES = ("interface", "abstract interface")
_MAY_REPEAT_NAME = UNIT_KINDS | {"type", *_INTERFACES}


class Open(NamedTuple):
    """An element without its end tag, so that the comments around it can still be added."""

    xml: str
    tag: str
    own_comments: str = ""

    def closed(self, comments_before: str = "") -> str:
        return f"{self.xml}{comments_before}{self.own_comments}</{self.tag}>"


class Part(NamedTuple):
    """A construct's first line, or an ELSE or CASE line, and the entries up to the next of those."""

    node: Node
    parsed: Parsed
    entries: list[Entry]


class Builder:
    def __init__(
        self, lines: list[str], form: Form, pragma_options: PragmaOptions, wanted: Callable[[int, int], bool]
    ) -> None:
        """`wanted` says, from a procedure's first and last line, whether to parse it."""
        self.lines = lines
        self.fixed = form.fixed
        self.pragma_options = pragma_options
        self.wanted = wanted

    def block(self, entries: list[Entry], depth: int, parent: str = "") -> str:
        """The statements and comments of one statement list. `parent` is the kind of its construct."""
        out: list[str] = []
        notes: list[Note] = []
        end_tag = ""  # Held back, since closing comments go inside the statement before them.
        pending = entries[::-1]
        while pending:
            entry = pending.pop()
            if isinstance(entry, Note):
                notes.append(entry)
            elif (element := self._element(entry, depth, parent)) is None:
                pending += reversed(entry.flattened("its construct has a line that could not be parsed"))
            elif not notes:
                out += end_tag, element.xml, element.own_comments
                end_tag = f"</{element.tag}>"
            else:
                after, directives, before = self._divided(notes, bool(end_tag), BEFORE)
                out += after, end_tag, directives, element.xml, before, element.own_comments
                end_tag, notes = f"</{element.tag}>", []
        after, directives, inside = self._divided(notes, bool(end_tag), INSIDE)
        out += after, end_tag, inside, directives
        return "".join(out)

    def _divided(self, notes: list[Note], follow_statement: bool, position: str) -> tuple[str, str, str]:
        """The comments for the statement before, the pragmas, and the other comments."""
        if not notes:
            return "", "", ""
        closing = closing_count(notes, self.fixed) if follow_statement else 0
        directives = pragmas(notes, self.fixed, self.pragma_options)
        after = comments(notes[:closing], AFTER) if closing else ""
        return after, directives, comments(notes[closing:], position)

    def _basic_block(self, entries: list[Entry], depth: int) -> str:
        return f"<SgBasicBlock>{self.block(entries, depth)}</SgBasicBlock>"

    def _element(self, node: Node, depth: int, parent: str) -> Open | None:
        """None if this is a construct that cannot be parsed."""
        if node.kind not in END_WORDS:
            is_list = parent in _INTERFACES and node.kind in ("module procedure list", "procedure")
            return (is_list and _interface_names(node, depth)) or self._simple(node, depth, parent)
        if node.kind in UNIT_KINDS:
            if parent in _INTERFACES:
                return Open(f"<SgInterfaceBody>{self._unit(node, depth).closed()}", "SgInterfaceBody")
            return self._unparsed(node, depth) or self._unit(node, depth)
        header = parse_node(node, self.fixed)
        if header is None or (node.end and node.end.statement.doubt):
            return None
        if node.kind in PARTS:
            parts = self._parts(node, header)
            build = self._select if node.kind.startswith("select") else self._branches
            return None if parts is None else build(parts, depth)
        body = self.block(node.body, depth + 1, node.kind)
        if node.kind in ("type", "enum"):
            body = f"<SgClassDefinition{_type_flags(node)}>{body}</SgClassDefinition>"
        elif node.kind not in _INTERFACES:
            body = f"<SgBasicBlock>{body}</SgBasicBlock>"
        return _construct(node, header, depth, body)

    def _simple(self, node: Node, depth: int, parent: str) -> Open:
        statement = node.statement
        tag, head, children, _ = (not node.name and parse_node(node, self.fixed)) or verbatim(statement)
        if tag == "SgLabelStatement":
            head += ' slabel=""' * (not statement.label) + layout(statement, depth, "nlabel")
        else:
            head += layout(statement, depth)
        if parent == "type" and tag == "XevProcedureDeclaration" and 'pointer="1"' not in head:
            tag = "XevTypeBoundProcedure"
        return Open(f"<{tag}{head}>{children}", tag, own_comments(statement))

    def _parts(self, node: Node, header: Parsed) -> list[Part] | None:
        """None if an ELSE or CASE line cannot be parsed, is out of order or names another construct."""
        parts = [Part(node, header, [])]
        dividers = PARTS[node.kind]
        for entry in node.body:
            if isinstance(entry, Note) or entry.kind not in dividers:
                parts[-1].entries.append(entry)
                continue
            parsed = Parsed("") if entry.kind == "else" else parse_node(entry, self.fixed)
            if parsed is None or entry.statement.doubt or parts[-1].node.kind == "else":
                return None
            repeated = _REPEATED_NAME.search(parsed.attributes)
            name = entry.rest if entry.kind == "else" else repeated and repeated[1]
            if name and name.lower() != node.name.lower():
                return None
            parts.append(Part(entry, parsed, []))
        return parts

    def _branches(self, parts: list[Part], depth: int) -> Open:
        """IF or WHERE. Each part holds the next, so they are built from the last."""
        is_if = parts[0].node.kind == "if"
        if len(parts) * (1 + is_if) > MAX_DEPTH:  # Building it first would take quadratic time.
            raise too_deep(parts[0].node.statement.line)
        rest = "<SgBasicBlock/>" if is_if else ""
        else_line = ""
        if parts[-1].node.kind == "else":
            node, _, entries = parts.pop()
            rest = self._basic_block(entries, depth + 1) + own_comments(node.statement, "else_text")
            else_line = attributes(else_name=bool(node.rest)) + part_layout(node.statement, "else", "ellabel")
        for node, parsed, entries in reversed(parts[1:]):
            head = else_line + ' end="0" then="1"' * is_if + layout(node.statement, depth)
            part = _opened(node, parsed, head, self._basic_block(entries, depth + 1) + rest).closed()
            rest, else_line = f"<SgBasicBlock>{part}</SgBasicBlock>" if is_if else part, ""
        node, header, entries = parts[0]
        body = self._basic_block(entries, depth + 1) + rest
        return _construct(node, header, depth, body, else_line + ' then="1"' * is_if)

    def _select(self, parts: list[Part], depth: int) -> Open:
        (select, header, first_entries), *cases = parts
        # Comments before the first CASE belong to it, unless statements stand there too.
        notes = [entry for entry in first_entries if isinstance(entry, Note)]
        only_notes = cases and len(notes) == len(first_entries)
        leading = comments(notes, BEFORE) if only_notes else ""
        body = [] if only_notes else [self.block(first_entries, depth + 1)]
        for node, parsed, entries in cases:
            case = _opened(
                node, parsed, layout(node.statement, depth + 1), self._basic_block(entries, depth + 2)
            )
            body.append(case.closed(leading))
            leading = ""
        return _construct(select, header, depth, f"<SgBasicBlock>{''.join(body)}</SgBasicBlock>")

    def _unparsed(self, node: Node, depth: int) -> Open | None:
        """A procedure that is not wanted, as text. None if it is wanted or shares a line with another."""
        if node.kind not in PROCEDURE_KINDS or node.end is None:
            return None
        first, last = node.statement, node.end.statement
        last_line = last.line + last.text.count("\n")
        ends_line = self.lines[last_line - 1].endswith(last.text + last.trailing)
        if first.column or not ends_line or self.wanted(first.line, last_line):
            return None
        text = "\n".join(self.lines[first.line - 1 : last_line])
        head = attributes(name=_unit_name(node), line=first.line, depth=depth, text=text)
        return Open(f"<{UNPARSED}{head}>", UNPARSED)

    def _unit(self, node: Node, depth: int) -> Open:
        header = parse_node(node, self.fixed) if node.statement.text else program_header(UNNAMED_PROGRAM)
        header = header or _opaque_header(node)
        if header.tag == "SgModuleStatement":
            body = f"<SgClassDefinition>{self.block(node.body, depth + 1)}</SgClassDefinition>"
        else:
            body = f"<SgFunctionDefinition>{self._basic_block(node.body, depth + 1)}</SgFunctionDefinition>"
        return _construct(node, header, depth, body)


def _opened(node: Node, parsed: Parsed, head: str, body: str, end_comments: str = "") -> Open:
    xml = f"<{parsed.tag}{parsed.attributes}{head}>{parsed.children}{body}{parsed.last_children}"
    return Open(xml, parsed.tag, own_comments(node.statement) + end_comments)


def _construct(node: Node, header: Parsed, depth: int, body: str, head: str = "") -> Open:
    """The element for a construct's first line, its body and its END."""
    end = node.end
    if node.name or (header.tag == "SgWhileStmt" and not node.do_label):
        head += f' slabel="{node.name}"'
    if node.kind in ("do", "if", "where", "forall"):
        head += ' end="1"' if end else ' end="0"'
    if end and node.kind in _MAY_REPEAT_NAME:
        head += attributes(end_name=int(bool(end.rest)), bare_end=end.kind == "end")
    head += layout(node.statement, depth)
    if end is None:
        return _opened(node, header, head, body)
    # The header of a labelled DO has already given the label of its END DO.
    head += part_layout(end.statement, "end", None if ' elabel="' in header.attributes else "elabel")
    return _opened(node, header, head, body, own_comments(end.statement, "end_text"))


def _unit_name(node: Node) -> str:
    named = _HEADER_NAME.search(node.rest) if node.kind in ("function", "subroutine") else None
    return named[1] if named else node.rest


def _opaque_header(node: Node) -> Parsed:
    """A unit keeps its scope even when its first line is kept as text."""
    header = parse(node.kind, node.rest) or _bare_header(node.kind, _unit_name(node) or "?")
    return header._replace(attributes=header.attributes + ' verbatim="1"')


def _bare_header(kind: str, name: str) -> Parsed:
    if kind in ("module", "submodule"):
        return Parsed("SgModuleStatement", attributes(name=name, type=1))
    if kind == "program":
        return program_header(name)
    number = {"function": 1, "subroutine": 2, "block data": 3, "module procedure": 4}[kind]
    return procedure_header(name, number, result_type=UNKNOWN_TYPE)


def _interface_names(node: Node, depth: int) -> Open | None:
    """`module procedure a, b` is one line, but one SgInterfaceBody for each name."""
    names = split_list(node.rest.removeprefix("::"))
    if node.statement.doubt or not names or not all(re.fullmatch(NAME, name) for name in names):
        return None
    head = attributes(name=names[-1], names=",".join(names), module=int(node.kind != "procedure"))
    earlier = "".join(f'<SgInterfaceBody name="{name}" listed="1"/>' for name in names[:-1])
    xml = f"{earlier}<SgInterfaceBody{head}{layout(node.statement, depth)}>"
    return Open(xml, "SgInterfaceBody", own_comments(node.statement))


def _type_flags(node: Node) -> str:
    kinds = [entry.kind for entry in node.body if isinstance(entry, Node)]
    components = kinds[: kinds.index("contains")] if "contains" in kinds else kinds
    return attributes(sequence=int("sequence" in components), private=int("private" in components))
