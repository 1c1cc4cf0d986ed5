"""Nest a file's statements, as XML text. What pycparser cannot read costs one statement, or one header."""

import re
from collections.abc import Callable

from xevolver.c.read.builder import NOT_C, Builder, Open, has_cpp
from xevolver.c.read.extents import Ending, extent, matching
from xevolver.c.read.markup import attribute, element
from xevolver.c.read.notes import comments
from xevolver.c.read.phrases import Names, Phrase
from xevolver.c.read.scanner import PRAGMA_NOTE, Note, Scanner
from xevolver.c.read.shapes import BODY
from xevolver.c.read.tokens import END, MARK, TYPE_NAME, closing
from xevolver.tree.cpp import closed_count
from xevolver.tree.diagnostics import XevError
from xevolver.tree.vocabulary import BEFORE, BLOCK, CPP_OPENERS, INSIDE, PRAGMA, UNPARSED, VERBATIM

Wanted = Callable[[int, int], bool]
"""Whether to parse the function between these lines."""

_IF, _ELSE, _WHILE = MARK["if"], MARK["else"], MARK["while"]
_CASES = MARK["case"] + MARK["default"]
_CASE_END = re.compile(r"[?:;{}$]")
_FUNCTION_NAME = re.compile(r"n(?=\)?\((?!\*))")
_XEV = re.compile(r'pragma(?:="|\s+)xev\b', re.I)
_BLOCK_WORD = re.compile(r"\w*\([^()]*\)|/[/*].*|\w+|[{}]")
_BLOCK_ENDS = {"begin": 1, "{": 1, "end": -1, "}": -1}


def _mark_bare_label(items: list[Open], case: Open | None) -> None:
    """C23 allows a label before a declaration or a closing brace, so one in the source stays so."""
    last = next((item for item in reversed(items) if item.tag != PRAGMA), case)
    if last and (last is case or last.tag == "SgLabelStatement"):
        last.attributes += ' bare="1"'


def _blocks_opened(pragma: str) -> int:
    words = _BLOCK_WORD.findall(pragma.lower()) if _XEV.search(pragma) else []
    return sum(_BLOCK_ENDS.get(word, 0) for word in words)


def _closing_count(notes: list[Note], arm: list[Open]) -> int:
    """How many of the notes before a case it takes to end the xev blocks that are open in the arm above."""
    count, unclosed = 0, sum(_blocks_opened(item.children) for item in arm if item.tag == PRAGMA)
    for position, note in enumerate(notes, 1):
        if unclosed > 0 and note.type == PRAGMA_NOTE and _blocks_opened(note.text) < 0:
            count, unclosed = position, unclosed - 1
    return count


class Reader(Builder):
    def __init__(self, scanner: Scanner, names: Names, wanted: Wanted | None = None) -> None:
        super().__init__(scanner, names)
        self.wanted = wanted
        self._linkages = 0
        """How many `extern "C" {` are open."""

    def everything(self, role: str, depth: int = 0) -> str:
        """`role` is `external`, `member` or `statement`."""
        xml = self._sequence(role, depth)
        if self.marks[self.at] != END:
            raise self.scanner.error("this '}' closes nothing", self.at)
        return xml

    def _inner_body(self, code: str, role: str) -> str:
        """Its text belongs to the statement around it."""
        try:
            with self.names.scope():
                xml = Reader(Scanner(code), self.names).everything(role) if code else ""
        except XevError:
            return element(VERBATIM, attribute("code", code) + attribute("cause", NOT_C))
        return re.sub(r' (?:line|depth|(?:else_|end_)?(?:text|column))="[^"]*"', "", xml)

    # Lists of statements.

    def _sequence(self, role: str, depth: int, case: Open | None = None) -> str:
        """Statements up to a closing brace. Those of a `case` also end at the next."""
        items: list[Open] = []
        while True:
            notes = self._take_notes()
            mark = self.marks[self.at]
            if case and mark in _CASES:
                count = _closing_count(notes, items)
                self._pragmas(notes[:count], items, depth)
                self._notes = self._give_closers(notes[count:], items)
                return "".join([item.xml() for item in items])
            if notes:
                notes = self._pragmas(notes, items, depth)
            if mark == END or (mark == "}" and not (role == "external" and self._ends_linkage(notes))):
                _mark_bare_label(items, case)
                return "".join([item.xml() for item in items]) + comments(notes, INSIDE)
            new = self._statement(role, depth, is_listed=True)
            if notes:
                new[0].comments = comments(notes, BEFORE) + new[0].comments
            if new[0].is_declaration():
                _mark_bare_label(items, case)
            items += new

    def _ends_linkage(self, notes: list[Note]) -> bool:
        """Of a `}` at file scope. Under an #if, its `extern "C" {` may be in a branch that is not read."""
        return self._linkages > 0 or any(note.type in CPP_OPENERS for note in notes)

    def _block(self, depth: int, owner: Open | None = None, slot: str = "open") -> Open:
        """The comments beside a body's braces are its owner's, so they outlive a rule that replaces it."""
        opening = self.at
        block = Open(BLOCK, f'{self._piece(opening)} depth="{depth}"')
        (owner or block).comments += self._trailing(slot)
        with self.names.scope():
            block.children = self._sequence("statement", depth + 1)
        if self.marks[self.at] != "}":
            raise self.scanner.error("this '{' is never closed", opening)
        block.attributes += self._piece(self.at, "end_")
        return block

    def _body(self, owner: Open, depth: int, slot: str = "text") -> str:
        """The one statement after a header. `slot` is `text`, or `else_text` after an `else`."""
        owner.comments += self._trailing(slot)
        notes = self._take_notes()
        has_pragma = notes and any(note.type == PRAGMA_NOTE for note in notes)
        if self.marks[self.at] == "{" and not has_pragma:
            owner.comments += self._trailing(slot, notes)
            return self._block(depth, owner, slot.replace("text", "open")).xml()
        if self.marks[self.at] in (END, "}"):
            raise self.scanner.error("a statement is missing here", self.at - 1)
        # Where #if branches choose the header, any braces that the printer adds must follow the #endif.
        count = closed_count([note.type for note in notes])
        owner.comments += self._trailing(slot, notes[:count])
        items: list[Open] = []
        notes = self._pragmas(notes[count:], items, depth + 1)
        [statement] = self._statement("statement", depth + 1, is_listed=False)
        statement.comments = comments(notes, BEFORE) + statement.comments
        if not items:
            return statement.xml()
        return element(BLOCK, ' braces="0"', "".join([item.xml() for item in (*items, statement)]))

    # Statements.

    def _statement(self, role: str, depth: int, is_listed: bool) -> list[Open]:
        """Several for a declaration with several declarators."""
        mark = self.marks[self.at]
        compound = _COMPOUNDS.get(mark) if role == "statement" else None
        if compound:
            statement = compound(self, depth)
        elif role == "statement" and (mark in _CASES or self.marks.startswith("n:", self.at)):
            statement = self._label(depth, is_listed)
        elif mark in "{}":
            return [self._stray_brace(depth)]
        else:
            return self._plain(role, depth, is_listed)
        statement.comments += self._trailing("end_text")
        return [statement]

    def _stray_brace(self, depth: int) -> Open:
        """The end of `extern "C" {`, or one row of a table that is meant to be included."""
        first = self.at
        is_linkage = self.marks[first] == "}"
        self._linkages = max(0, self._linkages - is_linkage)
        last = first if is_linkage else matching(self.scanner, first)
        return self._verbatim(last + (self.marks[last + 1] == ","), depth)

    def _plain(self, role: str, depth: int, is_listed: bool) -> list[Open]:
        first = self.at
        last, ending = extent(self.scanner, first, role == "statement")
        if ending is Ending.BODY:
            return [self._with_body(last, role, depth)]
        self._linkages += ending is Ending.LINKAGE
        phrase = self._phrase(role, first, last) if ending is Ending.SEMICOLON else None
        statements = self._parsed(phrase, last, depth, is_listed) if phrase and phrase.shape else None
        statements = statements or [self._verbatim(last, depth)]
        statements[-1].comments += self._trailing("text" if not (phrase and phrase.members) else "end_text")
        return statements

    def _parsed(self, phrase: Phrase, last: int, depth: int, is_listed: bool) -> list[Open] | None:
        opening, end = phrase.members or (last, last)
        inner = self.scanner.inner_notes(self.at, opening)
        tail = self.scanner.inner_notes(end, last) if phrase.members else []
        if has_cpp(inner + tail):
            return None
        if not is_listed and Open(phrase.parts()[0]).is_declaration():
            return None
        line = self.scanner.line_of(self.at)
        own = self._own_text(opening, depth, inner)
        members = ""
        if phrase.members:
            own.comments += self._trailing("open") + comments(tail, BEFORE, ' within="end_text"')
            members = self._sequence("member", depth + 1)
            own.attributes += self._piece(last, "end_")
        own.tag, attributes, own.children, *others = phrase.parts(members)
        own.attributes += attributes
        if not others:
            return [own]
        return [
            own,
            *map(Open, others[::3], (f'{each} line="{line}"' for each in others[1::3]), others[2::3]),
        ]

    def _with_body(self, last: int, role: str, depth: int) -> Open:
        """A function's definition, or a macro that stands for a header."""
        first = self.at
        is_macro = self.marks[first] == "n" and (last == first or self.marks[first + 1] == "(")
        if role != "external" and (is_macro or self.marks[last] != ")"):
            statement = self._verbatim(last, depth)
            statement.children = self._body(statement, depth)
        else:
            statement = self._unparsed(last, depth) or self._function(last, depth)
        statement.comments += self._trailing("end_text")
        return statement

    def _function(self, last: int, depth: int) -> Open:
        first = self.at
        inner = self.scanner.inner_notes(first, last)
        with self.names.scope():
            parts = self._parts("definition", first, last, inner)
            if not parts:
                attributes = (
                    f'{self._function_name(last)} definition="1"{self._code(first, last, inner, "verbatim")}'
                )
                parts = [
                    "SgFunctionDeclaration",
                    attributes,
                    f"<SgFunctionParameterList/>{BODY}<SgTypeDefault/>",
                ]
            function = self._own_text(last, depth, inner)
            function.tag = parts[0]
            function.attributes += parts[1]
            function.comments += self._trailing("text", self._take_notes())
            body = self._block(depth, function).xml()
        function.children = parts[2].replace(BODY, element("SgFunctionDefinition", "", body))
        return function

    def _function_name(self, last: int) -> str:
        """A guess, for a header that is not parsed."""
        found = _FUNCTION_NAME.finditer(self.marks, self.at, last + 1)
        names = [self.scanner.tokens[name.start()] for name in found]
        return f' name="{next((name for name in names if self.names.marks[name] != TYPE_NAME), "")}"'

    def _unparsed(self, last: int, depth: int) -> Open | None:
        scanner = self.scanner
        if not self.wanted or depth:
            return None
        end = closing(self.marks, last + 1)
        if end < 0 or self.marks[end] != "}":
            return None
        span = range(scanner.starts[self.at], scanner.ends[end])
        if self.wanted(scanner.line_of(self.at), scanner.line_of(end)):
            return None
        # Read again on its own, such a function would lack the #if that explains it.
        if any(
            branch.after.end in span or branch.before.start in span for branch in scanner.skipped.values()
        ):
            return None
        with self.names.scope():
            parts = self._phrase("definition", self.at, last).parts()
        name = re.match(r' name="[^"]*"', parts[1]) if parts else None
        return Open(UNPARSED, (name[0] if name else self._function_name(last)) + self._piece(end))

    def _label(self, depth: int, is_listed: bool) -> Open:
        first = self.at
        last = self._colon(first)
        inner = self.scanner.inner_notes(first, last)
        is_case = self.marks[first] in _CASES
        parts = (
            self._parts("case", first + 1, last - 1, inner) if self.marks[first] == MARK["case"] else ["", ""]
        )
        if not parts or has_cpp(inner) or (self.marks[first] == MARK["default"] and last > first + 1):
            label = self._verbatim(last, depth)
            label.children = "" if is_listed else self._body(label, depth)
            return label
        label = self._own_text(last, depth, inner)
        if not is_case:
            label.tag = "SgLabelStatement"
            label.attributes += attribute("slabel", self.scanner.tokens[first])
            label.children = "" if is_listed else self._body(label, depth)
            return label
        label.tag = "SgCaseOptionStmt" if parts[0] else "SgDefaultOptionStmt"
        label.children = (
            parts[0] + (self._arm(label, depth) if is_listed else self._body(label, depth)) + parts[1]
        )
        return label

    def _arm(self, label: Open, depth: int) -> str:
        """The statements up to the next case."""
        label.comments += self._trailing("text")
        return element(BLOCK, ' braces="0"', self._sequence("statement", depth + 1, label))

    def _colon(self, first: int) -> int:
        open_conditions = 0
        for found in _CASE_END.finditer(self.marks, first):
            open_conditions += 1 if found[0] == "?" else -1
            if found[0] not in "?:":
                break
            if open_conditions < 0:
                return found.start()
        raise self.scanner.error("this label has no ':'", first)

    def _control(self, keyword: int) -> int:
        """The last token of the brackets after a keyword, or of a macro that stands for them."""
        opening = keyword + 1 + (self.marks[keyword + 1] == "n")
        if self.marks[opening] == "(":
            return matching(self.scanner, opening)
        if opening == keyword + 1:
            raise self.scanner.error(f"'{self.scanner.tokens[keyword]}' needs a '('", keyword)
        return keyword + 1

    def _condition(self, first: int, last: int, inner: list[Note]) -> str:
        parts = self._parts("condition", first, last, inner)
        return parts[0] if parts else element(VERBATIM, self._code(first, last, inner))

    def _header(self, tag: str, depth: int) -> Open:
        keyword, last = self.at, self._control(self.at)
        inner = self.scanner.inner_notes(keyword, last)
        condition = self._condition(keyword + 1, last, inner)
        statement = self._own_text(last, depth, inner)
        statement.tag = tag
        statement.children = condition + self._body(statement, depth)
        return statement

    def _if(self, depth: int) -> Open:
        """A chain of `else if` may be long, so this is a loop."""
        chain = [self._header("SgIfStmt", depth)]
        while self.marks[self.at] == _ELSE:
            statement = chain[-1]
            statement.comments += self._trailing("then", self._take_notes())
            statement.attributes += self._piece(self.at, "else_")
            if self.marks[self.at] != _IF or self.scanner.gap_before(self.at).strip():
                statement.children += self._body(statement, depth, "else_text")
                break
            statement.comments += self._trailing("else_text", self._take_notes())
            chain.append(self._header("SgIfStmt", depth))
        # Each holds the next. Joining them one by one would take quadratic time.
        for inner in chain[1:]:
            inner.children += "\0"
        halves = [inner.xml().split("\0") for inner in chain[1:]]
        chain[0].children += "".join([*(start for start, _ in halves), *(end for _, end in halves[::-1])])
        return chain[0]

    def _for(self, depth: int) -> Open:
        keyword, last = self.at, self._control(self.at)
        inner = self.scanner.inner_notes(keyword, last)
        with self.names.scope():
            parts = self._parts("for", keyword + 1, last, inner)
            loop = self._own_text(last, depth, inner) if parts else self._verbatim(last, depth)
            loop.tag = "SgForStatement" if parts else VERBATIM
            loop.children = "".join(parts) + self._body(loop, depth)
        return loop

    def _do(self, depth: int) -> Open:
        first = self.at
        loop = self._own_text(first, depth, [])
        loop.tag = "SgDoWhileStmt"
        loop.children = self._body(loop, depth)
        if self.marks[self.at] != _WHILE or self.marks[self._control(self.at) + 1] != ";":
            # A macro stands for its end, and is read as the next statement.
            loop.tag = VERBATIM
            loop.attributes += self._code(first, first, [])
            return loop
        loop.comments += self._trailing("then", self._take_notes())
        last = self._control(self.at)
        inner = self.scanner.inner_notes(self.at, last + 1)
        loop.children += self._condition(self.at + 1, last, inner)
        loop.comments += comments(inner, BEFORE, ' within="end_text"')
        loop.attributes += self._piece(last + 1, "end_")
        return loop

    def _else(self, depth: int) -> Open:
        """One whose `if` is in a macro, or in another branch of an #if."""
        statement = self._verbatim(self.at, depth)
        statement.children = self._body(statement, depth)
        return statement


_COMPOUNDS: dict[str, Callable[[Reader, int], Open]] = {
    "{": Reader._block,
    _IF: Reader._if,
    _ELSE: Reader._else,
    MARK["for"]: Reader._for,
    MARK["do"]: Reader._do,
    _WHILE: lambda reader, depth: reader._header("SgWhileStmt", depth),
    MARK["switch"]: lambda reader, depth: reader._header("SgSwitchStatement", depth),
}
