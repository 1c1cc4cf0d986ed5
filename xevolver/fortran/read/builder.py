"""Turn an outline into XML text, parsing each statement on the way."""

import re
from collections.abc import Callable
from typing import NamedTuple

from xevolver.fortran.form import Form
from xevolver.fortran.grammar.markup import Parsed, attributes
from xevolver.fortran.grammar.shapes import parse
from xevolver.fortran.grammar.units import UNKNOWN_TYPE, procedure_header, program_header
from xevolver.fortran.lexical import NAME, group_end, single_spaced, split_list
from xevolver.fortran.read.keywords import classify
from xevolver.fortran.read.notes import PragmaOptions, closing_count, comments, own_comments, pragmas
from xevolver.fortran.read.outline import PARTS, PROCEDURE_KINDS, UNIT_KINDS, Entry, Node
from xevolver.fortran.read.scanner import Note, Statement
from xevolver.tree.text import escape_attribute
from xevolver.tree.vocabulary import AFTER, BEFORE, INSIDE, UNNAMED_PROGRAM, UNPARSED, VERBATIM
from xevolver.tree.xmlio import MAX_DEPTH


class Open(NamedTuple):
    """An element without its end tag, so that the comments around it can still be added."""

    xml: str
    tag: str
    own_comments: str = ""


_HEADER_NAME = re.compile(rf"(?:subroutine|function)\s+({NAME})", re.I)
_ONE_LINE = {"if statement": "if", "where statement": "where", "forall statement": "forall"}
_OPEN_OR_CLOSE = re.compile(r"<[^/][^>]*(?<!/)>|</")
_DEEPEST_STATEMENT = MAX_DEPTH - 20


def _closed(element: Open) -> str:
    return f"{element.xml}{element.own_comments}</{element.tag}>"


def _nests_too_deep(xml: str) -> bool:
    depth = 0
    for tag in _OPEN_OR_CLOSE.findall(xml):
        depth += -1 if tag == "</" else 1
        if depth > _DEEPEST_STATEMENT:
            return True
    return False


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
        previous: str | None = None
        pending = entries[::-1]
        while True:
            entry = pending.pop() if pending else None
            if isinstance(entry, Note):
                notes.append(entry)
                continue
            element = None
            if entry:
                element = self._element(entry, depth, parent)
                if element is None:
                    pending += reversed(entry.flattened("its construct has a line that could not be parsed"))
                    continue
            before = directives = ""
            if notes:
                directives = pragmas(notes, self.fixed, self.pragma_options)
                closing = closing_count(notes, self.fixed) if previous else 0
                out.append(comments(notes[:closing], AFTER))
                before = comments(notes[closing:], BEFORE if element else INSIDE)
                notes = []
            if previous:
                out.append(f"</{previous}>")
            if element is None:
                return "".join(out) + before + directives
            out += directives, element.xml, before, element.own_comments
            previous = element.tag

    def _element(self, node: Node, depth: int, parent: str) -> Open | None:
        """None if this is a construct that cannot be parsed."""
        if parent.endswith("interface") and node.kind in ("module procedure", "procedure"):
            return self._interface_names(node, depth)
        if node.body is None:
            return self._simple(node, depth, parent)
        if node.kind in UNIT_KINDS:
            unit = self._unit(node, depth, parent)
            return (
                Open(f"<SgInterfaceBody>{_closed(unit)}", "SgInterfaceBody")
                if parent.endswith("interface")
                else unit
            )
        header = self._parse(node)
        if header is None or (node.end and node.end.statement.doubt):
            return None
        if node.kind in PARTS:
            return self._with_parts(node, header, depth)
        body = self.block(node.body, depth + 1, node.kind)
        if node.kind in ("type", "enum"):
            body = f"<SgClassDefinition{self._type_flags(node)}>{body}</SgClassDefinition>"
        elif not node.kind.endswith("interface"):
            body = f"<SgBasicBlock>{body}</SgBasicBlock>"
        return self._construct(node, header, depth, body)

    def _parse(self, node: Node) -> Parsed | None:
        if node.statement.doubt:
            return None
        parsed = self._parse_code(node.kind, node.rest)
        if parsed and len(parsed.children) > 20 * _DEEPEST_STATEMENT and _nests_too_deep(parsed.children):
            node.statement.doubt = f"its expression nests more than {_DEEPEST_STATEMENT} deep"
            return None
        return parsed

    def _parse_code(self, kind: str, rest: str) -> Parsed | None:
        if kind not in _ONE_LINE:
            return parse(kind, rest)
        end = group_end(rest, 0)
        header = parse(_ONE_LINE[kind], rest[:end] + (" then" if kind == "if statement" else ""))
        inner = classify(rest[end:].strip(), self.fixed)
        is_action = inner.kind not in ("do", "if", "where", "forall", "if statement") and not inner.name
        action = self._parse_code(inner.kind, inner.rest) if is_action else None
        if header is None or action is None:
            return None
        body = f"{header.children}<SgBasicBlock>{action.closed()}</SgBasicBlock>"
        if kind == "if statement":
            return Parsed(header.tag, ' end="0" then="0"', body + "<SgBasicBlock/>")
        return Parsed(header.tag, ' end="0"', body + header.last_children)

    @staticmethod
    def _layout(statement: Statement, depth: int) -> str:
        label = f' label="{statement.label}"' if statement.label else ""
        column = f' column="{statement.column}"' if statement.column else ""
        return f'{label} line="{statement.line}"{column} depth="{depth}" text="{escape_attribute(statement.text)}"'

    @staticmethod
    def _line(statement: Statement, slot: str, label: str) -> str:
        """The attributes for an ELSE or END line."""
        values = {label: statement.label, f"{slot}_column": statement.column or None}
        return f'{attributes(**values)} {slot}_text="{escape_attribute(statement.text)}"'

    def _simple(self, node: Node, depth: int, parent: str) -> Open:
        statement = node.statement
        layout = self._layout(statement, depth)
        parsed = None if node.name else self._parse(node)
        if parsed is None:
            code = f' code="{escape_attribute(single_spaced(statement.code))}"'
            parsed = Parsed(VERBATIM, attributes(cause=statement.doubt) or code)
        elif parsed.tag == "SgLabelStatement":
            layout = " n" + layout[1:] if statement.label else ' slabel=""' + layout
        elif (
            parsed.tag == "XevProcedureDeclaration"
            and parent == "type"
            and 'pointer="1"' not in parsed.attributes
        ):
            parsed = parsed._replace(tag="XevTypeBoundProcedure")
        own = own_comments(statement) if statement.trailing or statement.within else ""
        return Open(f"<{parsed.tag}{parsed.attributes}{layout}>{parsed.children}", parsed.tag, own)

    def _construct(self, node: Node, header: Parsed, depth: int, body: str, extra: str = "") -> Open:
        end = node.end
        head = header.attributes + extra + attributes(slabel=node.name)
        own = own_comments(node.statement)
        if node.kind in ("do", "if", "where", "forall"):
            head += f' end="{int(end is not None)}"'
        if header.tag == "SgWhileStmt" and not node.name and not node.do_label:
            head += ' slabel=""'
        if end and (node.kind in UNIT_KINDS or node.kind == "type" or node.kind.endswith("interface")):
            head += attributes(end_name=int(bool(end.rest)), bare_end=end.kind == "end")
        if node.statement.text:
            head += self._layout(node.statement, depth)
        else:
            head += f' line="{node.statement.line}" depth="{depth}" text=""'
        if end:
            head += self._line(end.statement, "end", "elabel").replace(f' elabel="{node.do_label}"', "", 1)
            own += own_comments(end.statement, "end_text")
        return Open(f"<{header.tag}{head}>{header.children}{body}{header.last_children}", header.tag, own)

    def _with_parts(self, node: Node, header: Parsed, depth: int) -> Open | None:
        """IF, WHERE and SELECT, whose ELSE and CASE lines divide their statements."""
        assert node.body is not None
        parts: list[tuple[Node, Parsed, list[Entry]]] = [(node, header, [])]
        for entry in node.body:
            if isinstance(entry, Node) and entry.kind in PARTS[node.kind]:
                parsed = Parsed("") if entry.kind == "else" else self._parse(entry)
                is_bad_else = entry.kind == "else" and entry.rest.lower() not in ("", node.name.lower())
                if parsed is None or is_bad_else or parts[-1][0].kind == "else" or entry.statement.doubt:
                    return None
                parts.append((entry, parsed, []))
            else:
                parts[-1][2].append(entry)
        if node.kind.startswith("select"):
            return self._construct(node, header, depth, self._cases(parts, depth))
        nested = extra = ""
        for part, parsed, entries in reversed(parts):
            block = f"<SgBasicBlock>{self.block(entries, depth + 1)}</SgBasicBlock>"
            if part.kind == "else":
                extra = attributes(else_name=bool(part.rest)) + self._line(part.statement, "else", "ellabel")
                nested, else_comments = block, own_comments(part.statement, "else_text")
                continue
            body = block + nested if node.kind == "where" else block + (nested or "<SgBasicBlock/>")
            body += else_comments if extra else ""
            if part is node:
                return self._construct(node, header, depth, body, extra + (' then="1"' * (node.kind == "if")))
            head = parsed.attributes + extra + (' end="0" then="1"' * (node.kind == "if"))
            nested = (
                Parsed(parsed.tag, head + self._layout(part.statement, depth), parsed.children + body)
                ._replace(last_children=own_comments(part.statement))
                .closed()
            )
            nested, extra = (f"<SgBasicBlock>{nested}</SgBasicBlock>" if node.kind == "if" else nested), ""
        raise AssertionError("the first part is the construct's own")

    def _cases(self, parts: list[tuple[Node, Parsed, list[Entry]]], depth: int) -> str:
        # Comments before the first CASE belong to it, unless statements stand there too.
        only_comments = len(parts) > 1 and all(isinstance(entry, Note) for entry in parts[0][2])
        leading = comments([e for e in parts[0][2] if isinstance(e, Note)], BEFORE) if only_comments else ""
        cases = [] if only_comments else [self.block(parts[0][2], depth + 1)]
        for part, parsed, entries in parts[1:]:
            body = f"{parsed.children}<SgBasicBlock>{self.block(entries, depth + 2)}</SgBasicBlock>"
            head = parsed.attributes + self._layout(part.statement, depth + 1)
            cases.append(Parsed(parsed.tag, head, body, leading + own_comments(part.statement)).closed())
            leading = ""
        return f"<SgBasicBlock>{''.join(cases)}</SgBasicBlock>"

    def _unit(self, node: Node, depth: int, parent: str) -> Open:
        assert node.body is not None and node.end
        first, last = node.statement, node.end.statement
        last_line = last.line + last.text.count("\n")
        named = _HEADER_NAME.search(node.rest) if node.kind in ("function", "subroutine") else None
        name = named[1] if named else node.rest
        can_wait = node.kind in PROCEDURE_KINDS and not parent.endswith("interface")
        is_whole_lines = not first.column and self.lines[last_line - 1].endswith(last.text + last.trailing)
        if can_wait and is_whole_lines and not self.wanted(first.line, last_line):
            text = escape_attribute("\n".join(self.lines[first.line - 1 : last_line]))
            head = attributes(name=name, line=first.line, depth=depth)
            return Open(f'<{UNPARSED}{head} text="{text}">', UNPARSED)
        header = self._parse(node) if first.text else program_header(UNNAMED_PROGRAM)
        if header is None:
            header = self._opaque_header(node, name)
        body = self.block(node.body, depth + 1, node.kind)
        if header.tag == "SgModuleStatement":
            body = f"<SgClassDefinition>{body}</SgClassDefinition>"
        else:
            body = f"<SgFunctionDefinition><SgBasicBlock>{body}</SgBasicBlock></SgFunctionDefinition>"
        return self._construct(node, header, depth, body)

    @staticmethod
    def _opaque_header(node: Node, name: str) -> Parsed:
        """A unit keeps its scope even when its first line is kept as text."""
        header = parse(node.kind, node.rest)
        if header is None:
            if node.kind in ("module", "submodule"):
                header = Parsed("SgModuleStatement", attributes(name=name, type=1))
            else:
                header = procedure_header(name, 1 if node.kind == "function" else 2, result_type=UNKNOWN_TYPE)
        return header._replace(attributes=header.attributes + ' verbatim="1"')

    def _interface_names(self, node: Node, depth: int) -> Open:
        """`module procedure a, b` is one line, but one SgInterfaceBody for each name."""
        names = split_list(node.rest.removeprefix("::"))
        if node.statement.doubt or not names or not all(re.fullmatch(NAME, name) for name in names):
            node.kind = "unknown"
            return self._simple(node, depth, "")
        head = attributes(names=",".join(names), module=int(node.kind != "procedure"))
        head += self._layout(node.statement, depth)
        bodies = [f'<SgInterfaceBody name="{name}" listed="1"/>' for name in names[:-1]]
        last = f'<SgInterfaceBody name="{names[-1]}"{head}>'
        return Open("".join(bodies) + last, "SgInterfaceBody", own_comments(node.statement))

    @staticmethod
    def _type_flags(node: Node) -> str:
        kinds = [entry.kind for entry in node.body or () if isinstance(entry, Node)]
        components = kinds[: kinds.index("contains")] if "contains" in kinds else kinds
        return attributes(sequence=int("sequence" in components), private=int("private" in components))
