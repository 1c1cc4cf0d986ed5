"""Split source lines into statements and comment lines, keeping every character."""

import re
from typing import TypeAlias

from xevolver.fortran.form import Form
from xevolver.fortran.lexical import HOLLERITH_KIND, quote
from xevolver.fortran.sentinels import conditional_code, cpp_type, opens_dead_text, sentinel
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.text import BLANKS, fitting
from xevolver.tree.vocabulary import CPP_BRANCHES, CPP_OPENERS, CommentType


class Note:
    """A comment, blank or cpp line."""

    __slots__ = ("line", "text", "type")

    def __init__(self, type: CommentType, text: str, line: int) -> None:
        self.type = type
        self.text = text
        self.line = line


class Statement:
    __slots__ = ("code", "column", "doubt", "label", "line", "text", "trailing", "within")

    def __init__(self, line: int, text: str, code: str, label: str = "", column: int = 0) -> None:
        self.line = line
        self.text = text
        """As typed, without the comment on its last line."""
        self.code = code
        """Without label, comments and continuation marks."""
        self.label = label
        self.column = column
        """How many characters precede it on its line, after a `;`."""
        self.trailing = ""
        self.within: tuple[Note, ...] = ()
        self.doubt = ""
        """Why the code may not be what the compiler sees."""

    @property
    def location(self) -> Location:
        return Location.of_line(self.line, self.text)


Item: TypeAlias = Note | Statement

# A count starts a token, or follows a dotted operator or, in a FORMAT, the likes of `3X`.
_HOLLERITH = r"(?:(?<![\w.$])|(?<=[A-Za-z]\.)|(?<=[(, /]\d[Xx])|(?<=[(, /]\d\d[Xx]))\d+ *[Hh]"
_COUNT = re.compile(r"\d+ *[Hh]")
"""For a count directly after another constant, as in `2HAB3HCDE`."""
_SPECIAL = re.compile(rf"""(?=['"!;\d])(?:['"!;]|{_HOLLERITH})""")
# Most lines hold no open string, `;`, odd blank or Hollerith count, and are code up to any comment.
_PLAIN = r"""[^'"!;&0-9\uf70b\uf70c\uf71a]++|[0-9]++(?! *[Hh])|'[^']*+'|"[^"]*+\""""
_PLAIN_CODE = re.compile(rf"(?:{_PLAIN}|&)*+")
_WHOLE_LINE = re.compile(rf"[ \t]*+([A-Za-z](?:{_PLAIN})*+)(!.*)?")
"""A free-form statement with no label or continuation."""
_LABEL = re.compile(r"([0-9]{1,5})\s+")
_SEQUENCE_FIELD = re.compile(r"[\w .#/$-]*+(?:!.*)?")
_ODD_BLANKS = dict.fromkeys(map(ord, BLANKS), " ")
_COMMENT, _BLANK = CommentType.COMMENT, CommentType.BLANK


def scan(lines: list[str], form: Form, first_line: int = 1) -> list[Item]:
    return _Scanner(lines, form, first_line).run()


def fixed_margin(line: str) -> tuple[str, bool, int]:
    """A fixed-form line's label, whether it is a continuation, and where its code starts."""
    tab = line.find("\t", 0, 6)
    if tab >= 0 and not line[:tab].strip(" 0123456789"):
        continues = line[tab + 1 : tab + 2] in tuple("123456789")
        return line[:tab].replace(" ", ""), continues, tab + 1 + continues
    label = line[:5].replace(" ", "").rstrip("\r")
    if not label.strip("0123456789"):
        return label, line[5:6] not in " 0\r", 6
    # Compilers take `&` in column 1 as a continuation mark; other text there is read as code.
    return "", line[0] == "&", int(line[0] == "&")


def fixed_code_end(line: str, start: int, form: Form) -> int:
    return start + fitting(line[start:], form.read_length - 6)


class _Scanner:
    def __init__(self, lines: list[str], form: Form, first_line: int) -> None:
        self.lines = lines
        self.form = form
        self.first_line = first_line
        self.items: list[Item] = []
        self.open: Statement | None = None
        """The statement that the next line may continue."""
        self.waiting: list[Note] = []
        """Comment lines after the open statement, which are inside it if it goes on."""
        self.quote = ""
        """The mark that ends the open string."""
        self.hollerith = 0
        """How many characters the open Hollerith constant still takes."""
        self.hollerith_text = ""
        self.skipped_branches = 0
        """How deep the line is in an #else inside the open statement."""
        self._code_line = self._fixed_line if form.fixed else self._free_line

    def run(self) -> list[Item]:
        lines, fixed, waiting, code_line = self.lines, self.form.fixed, self.waiting, self._code_line
        position = 0
        while position < len(lines):
            line = lines[position]
            number = position + self.first_line
            position += 1
            content = line.lstrip(BLANKS)
            if not content:
                waiting.append(Note(_BLANK, line, number))
            elif fixed and line[0] in "*Cc!":
                waiting.append(Note(_COMMENT, line, number))
            elif content[0] not in "!#/" or (fixed and line[:6] == "     " + content[0]):
                code_line(line, number)
            elif content[0] == "!":
                waiting.append(Note(_COMMENT, line, number))
            elif content[0] == "#":
                position = self._cpp_line(position - 1)
            elif content.startswith("/*") and (fixed or not self.open):
                position = self._c_comment(position - 1)
            else:
                code_line(line, number)
        if self.open and (not fixed or self.quote):
            raise XevError("the file ends inside this statement", self.open.location, "is it truncated?")
        self._finish()
        return self.items

    def _note(self, type: CommentType, first: int, end: int) -> int:
        if end > first:
            self.waiting.append(Note(type, "\n".join(self.lines[first:end]), first + self.first_line))
        return end

    def _c_comment(self, first: int) -> int:
        last = next((n for n in range(first, len(self.lines)) if "*/" in self.lines[n]), first)
        if self.lines[last].rpartition("*/")[2].strip(BLANKS):
            self._code_line(self.lines[first], first + self.first_line)
            return first + 1
        return self._note(CommentType.C_COMMENT, first, last + 1)

    def _cpp_line(self, first: int) -> int:
        lines = self.lines
        end = first + 1
        while end < len(lines) and lines[end - 1].rstrip().endswith("\\"):
            end += 1
        self._note(cpp_type(lines[first]) or CommentType.OTHER, first, end)
        if not opens_dead_text(lines[first]):
            return end
        depth = 0
        for position in range(end, len(lines)):
            type = cpp_type(lines[position])
            if depth == 0 and (type == CommentType.ENDIF or type in CPP_BRANCHES):
                return self._note(CommentType.SKIPPED, end, position)
            depth += (type in CPP_OPENERS) - (type == CommentType.ENDIF)
        return end

    def _finish(self) -> None:
        """End the open statement."""
        statement = self.open
        if statement:
            self.open = None
            if self.hollerith:
                self._close_hollerith(statement)
            self.quote = ""
            self.skipped_branches = 0
            statement.code = statement.code.strip()
            if statement.code[:1].isdecimal() and (match := _LABEL.match(statement.code)):
                statement.label, statement.code = match[1], statement.code[match.end() :]
            statement.label = statement.label.lstrip("0")
            self.items.append(statement)
        if self.waiting:
            self.items += self.waiting
            self.waiting.clear()

    def _continue(self, statement: Statement, line: str) -> None:
        """Take the waiting comments and this line into the statement."""
        if not self.waiting and not statement.trailing:
            statement.text += "\n" + line
            return
        notes = list(self.waiting)
        self.waiting.clear()
        statement.text = "\n".join([statement.text + statement.trailing, *(n.text for n in notes), line])
        for note in notes:
            if note.type > _BLANK or sentinel(note.text) or conditional_code(note.text) is not None:
                statement.doubt = "a preprocessor or directive line stands inside it"
            # Only the first branch of an #if goes into the code.
            if self.skipped_branches:
                self.skipped_branches += (note.type in CPP_OPENERS) - (note.type == CommentType.ENDIF)
            elif note.type in CPP_BRANCHES:
                self.skipped_branches = 1
        if statement.trailing:
            notes.insert(0, Note(_COMMENT, statement.trailing.lstrip(), statement.line))
            statement.trailing = ""
        statement.within += tuple(note for note in notes if note.type != _BLANK)

    def _free_line(self, line: str, number: int) -> None:
        start = 0
        statement = self.open
        if not statement and (whole := _WHOLE_LINE.fullmatch(line)):
            statement = Statement(number, line, whole[1].rstrip())
            if whole[2]:
                _cut_comment(statement, line, whole.start(2))
            self.items += *self.waiting, statement
            self.waiting.clear()
            return
        if statement:
            self._continue(statement, line)
            content = line.lstrip(BLANKS)
            if content[0] == "&":
                start = len(line) - len(content) + 1
            elif not self.quote:
                statement.code += " "
        else:
            self._finish()
            statement = self.open = Statement(number, line, "")
        statement = self._add_code(statement, line, start, len(line), number)
        code = statement.code.rstrip()
        if self.hollerith and self.hollerith_text.rstrip().endswith("&"):
            kept = self.hollerith_text.rstrip()[:-1]
            self.hollerith += len(self.hollerith_text) - len(kept)
            self.hollerith_text = kept
        elif code.endswith("&"):
            statement.code = code[:-1]
        else:
            self._finish()

    def _fixed_line(self, line: str, number: int) -> None:
        if line.startswith("      "):
            label, continues, start = "", False, 6
        elif conditional_code(line) is not None:
            self.waiting.append(Note(_COMMENT, line, number))
            return
        else:
            label, continues, start = fixed_margin(line)
        end = len(line)
        if end > 60 or not line.isascii():
            end = fixed_code_end(line, start, self.form)
            if not line[:end].strip(BLANKS) and not self._overflows(line, end):
                self.waiting.append(Note(_BLANK, line, number))
                return
        statement = self.open
        if continues and statement:
            self._continue(statement, line)
        else:
            self._finish()
            statement = self.open = Statement(number, line, "", label)
            if continues:
                statement.doubt = "it continues no statement"
        statement = self._add_code(statement, line, start, end, number)
        if end < len(line) and not statement.trailing:
            if line[end:].lstrip(" \t").startswith("!"):
                _cut_comment(statement, line, line.index("!", end))
            elif self._overflows(line, end):
                statement.doubt = "it runs past column 72; give -ffixed-line-length-N to say where lines end"

    def _overflows(self, line: str, end: int) -> bool:
        """Whether the text past the last column may be code that the user's compiler is told to read."""
        rest = line[end:].strip(BLANKS)
        if self.form.stated_length is not None or not rest or rest[0] == "!" or rest == "&":
            return False
        return len(line.rstrip(BLANKS)) > end + 8 or not _SEQUENCE_FIELD.fullmatch(rest)

    def _add_code(self, statement: Statement, line: str, start: int, end: int, number: int) -> Statement:
        """Add this line's code to the statement. After a `;`, another one is open and is returned."""
        before = statement.code
        plain = None if self.quote or self.hollerith else _PLAIN_CODE.match(line, start, end)
        if plain and plain.end() >= end:
            statement.code += plain[0]
        elif plain and line[plain.end()] == "!":
            statement.code += plain[0]
            _cut_comment(statement, line, plain.end())
        else:
            statement = self._lex(statement, line, start, end, number)
        if self.skipped_branches:
            statement.code = before + "&" * statement.code.rstrip().endswith("&")
        return statement

    def _lex(self, statement: Statement, line: str, position: int, end: int, number: int) -> Statement:
        visible = line[:end].rstrip("\r")
        # In fixed form a literal that is continued runs to the last column.
        padding = " " * (self.form.read_length - 6 - len(visible) + position) if self.form.fixed else ""
        if self.form.stated_length == 0:
            padding = ""
        while True:
            if self.hollerith:
                taken = (visible + padding)[position : position + self.hollerith]
                self.hollerith_text += taken
                self.hollerith -= len(taken)
                position += len(taken)
                if self.hollerith:
                    break
                self._close_hollerith(statement)
            elif self.quote:
                close = visible.find(self.quote, position)
                if close < 0:
                    statement.code += visible[position:] + padding
                    break
                statement.code += visible[position : close + 1]
                position, self.quote = close + 1, ""
            match = _COUNT.match(visible, position) or _SPECIAL.search(visible, position)
            statement.code += visible[position : match.start() if match else end].translate(_ODD_BLANKS)
            if not match:
                break
            token, position = match[0], match.end()
            if token in "'\"":
                statement.code += token
                self.quote = token
            elif token == "!":
                _cut_comment(statement, line, match.start())
                break
            elif token == ";":
                rest = visible[position:].lstrip(BLANKS + ";")
                if rest and rest[0] != "!" and statement.code.strip() and not self.skipped_branches:
                    statement = self._split(statement, line, position, number)
            elif _may_precede_hollerith(statement.code) and len(token) < 9 and int(token[:-1]) > 0:
                self.hollerith = int(token[:-1])
            else:
                statement.code += token
        return statement

    def _split(self, statement: Statement, line: str, position: int, number: int) -> Statement:
        statement.text = statement.text[: len(statement.text) - len(line) + position]
        self._finish()
        self.open = Statement(number, line[position:], "", column=position)
        return self.open

    def _close_hollerith(self, statement: Statement) -> None:
        statement.code += f"{HOLLERITH_KIND}_{quote(self.hollerith_text)}"
        self.hollerith, self.hollerith_text = 0, ""


def _cut_comment(statement: Statement, line: str, start: int) -> None:
    """Move the comment on the statement's last line, and the blanks before it, out of its text."""
    statement.trailing = line[len(line[:start].rstrip(" \t")) :]
    statement.text = statement.text.removesuffix(statement.trailing)


def _may_precede_hollerith(code: str) -> bool:
    """`real*8 h` and `do 10 h = 1, n` hold none; `data a /2*1Hx/` does."""
    last = code.rstrip()[-1:]
    if last == "*":
        return "/" in code
    return bool(last) and (last in "(,/=.:+-" or code.lstrip("0123456789 ")[:6].lower() == "format")
