"""Lines of output: where each piece of text goes, and how far it is indented."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache

from xevolver.c.read.digest import HEADER_CHILDREN
from xevolver.c.write.retype import retype
from xevolver.tree.lines import ending_like
from xevolver.tree.regex import regex
from xevolver.tree.text import BLANKS
from xevolver.tree.vocabulary import BLOCK, COMMENT, INSIDE, PRAGMA, CommentType, Element

_DEFAULT_STEP = "    "
_SKIPPED = str(CommentType.SKIPPED.value)
_NEIGHBOURS = 50
_MARGINS = regex(r"(?<![^\n])(?<!\\\n)[ \t]*(?=[^\s#])")
_UNINDENTED = (PRAGMA, "SgLabelStatement", COMMENT)


def margin_of(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t"))]


def place_of(node: Element) -> tuple[int, int] | None:
    line = node.get("line")
    return None if line is None else (int(line), int(node.get("column") or 0))


def _width(margin: str) -> int:
    return len(margin.expandtabs())


def _own_line(node: Element) -> str | None:
    """Its text, if that starts a line and so shows its margin."""
    return None if node.get("column") or node.tag in _UNINDENTED else node.get("text")


def _owner(statement: Element) -> Element | None:
    return next(statement.iterancestors(*HEADER_CHILDREN, "SgFunctionDeclaration"), None)


class Habits:
    """How the code around a place is laid out: its function's, or failing that its file's."""

    def __init__(self) -> None:
        self._steps = cache(self._count_steps)
        self._braces = cache(self._count_braces)

    def _commonest(self, count: Callable[[Element], Counter[str]], near: Element) -> str | None:
        for scope in near.iterancestors("SgFunctionDeclaration", "SgGlobal"):
            if counts := count(scope):
                return counts.most_common(1)[0][0]
        return None

    def step(self, near: Element) -> str:
        return self._commonest(self._steps, near) or _DEFAULT_STEP

    def brace(self, near: Element) -> str:
        """What comes between a header and its brace: blanks, or a line break and further indentation."""
        found = self._commonest(self._braces, near)
        return " " if found is None else found

    def _count_steps(self, scope: Element) -> Counter[str]:
        steps: Counter[str] = Counter()
        for statement in scope.iterfind(".//*[@depth]"):
            owner = _owner(statement)
            if owner is not None and int(statement.attrib["depth"]) == int(owner.get("depth", "-2")) + 1:
                steps[_further(statement, owner)] += 1
        del steps[""]
        return steps

    def _count_braces(self, scope: Element) -> Counter[str]:
        gaps: Counter[str] = Counter()
        for block in scope.iterfind(f".//{BLOCK}[@text]"):
            owner = next(block.iterancestors())
            if owner.tag in HEADER_CHILDREN and not block.get("end_column"):
                is_joined = block.get("column")
                gaps[margin_of(block.attrib["text"]) if is_joined else "\n" + _further(block, owner)] += 1
        return gaps


def _further(inner: Element, outer: Element) -> str:
    """How much more one is indented."""
    texts = _own_line(inner), _own_line(outer)
    if texts[0] is None or texts[1] is None:
        return ""
    more, less = margin_of(texts[0]), margin_of(texts[1])
    return more[len(less) :] if more.startswith(less) else " " * (_width(more) - _width(less))


class Page:
    def __init__(self, reformat: bool) -> None:
        self.lines: list[str] = []
        self.reformat = reformat
        self.habits = Habits()
        self.is_closed = True
        """Whether the last line can take no more: it is a cpp line, or ends in a `//` comment."""
        self.is_original = False
        """Whether the last piece came from the source."""
        self._new_ends: set[int] = set()
        """The lines whose ends are not the source's."""
        self._places: set[tuple[int, int] | None] = set()
        self._place: tuple[str | None, str | None, str] = None, None, ""
        """The source line, column and text of the last statement, if nothing has followed it."""
        self._latest = 0, 0
        """Where the last statement stood. One that stood no later is a copy, and starts a line."""
        self._models: dict[int, str] = {}
        """For each depth, a line that shows the margin of the list being printed."""
        self._shifts: dict[Element, tuple[int, str, str]] = {}
        """By how many levels each statement has moved, and from which margin to which."""

    def put(self, text: str, joins: bool, margin: Callable[[], str]) -> None:
        """Continue the last line if it can be, or else start one at this margin."""
        if joins and not self.is_closed:
            self.lines[-1] = self.lines[-1].removesuffix("\r") + text
        else:
            self.lines.append(margin() + text.lstrip(BLANKS))
        self._new_ends.discard(len(self.lines) - 1)
        self.is_closed = False

    def _end_anew(self) -> None:
        self._new_ends.add(len(self.lines) - 1)

    def ended_lines(self, has_last_newline: bool) -> list[str]:
        """With the CRs that a file of mixed line ends needs."""
        lines = self.lines
        for at in sorted(self._new_ends - {0, *[len(lines) - 1] * (not has_last_newline)}):
            lines[at] = ending_like(lines[at], lines[at - 1])
        return lines

    def line(self, text: str, is_closed: bool = False) -> None:
        self.lines.append(text)
        self.is_closed = is_closed

    def raw(self, text: str) -> None:
        for line in text.split("\n"):
            if line.strip():
                self.line(line.rstrip(), is_closed=True)
                self._end_anew()

    def step(self, near: Element) -> str:
        return _DEFAULT_STEP if self.reformat else self.habits.step(near)

    def moved(self, text: str, node: Element, depth: int, is_joined: bool = False) -> str:
        """Text of this statement's, at the depth where it now stands."""
        recorded = node.get("depth")
        if recorded is None or int(recorded) == depth:
            return text
        old, new = self._shift(node, depth)

        def shifted(found: re.Match[str]) -> str:
            margin = found[0]
            if found.start() == 0 and is_joined:
                return margin
            if margin.startswith(old) and ("\t" not in margin[len(old) :] or not new.strip("\t")):
                return new + margin[len(old) :]
            width = max(0, _width(margin) + _width(new) - _width(old))
            return "\t" * (width // 8) + " " * (width % 8) if "\t" in margin + new else " " * width

        return _MARGINS.sub(shifted, text)

    def _shift(self, node: Element, depth: int) -> tuple[str, str]:
        """A moved statement's old margin and its new one. What moved along inside it shifts with it."""
        if node not in self._shifts:
            levels = depth - int(node.attrib["depth"])
            around = (self._shifts.get(outer) for outer in node.iterancestors() if outer.get("depth"))
            shift = next(around, None)
            if shift is None or shift[0] != levels:
                text = node.get("text", "")
                margin = "" if node.get("column") else margin_of(text)
                shift = levels, margin, margin if node.get("column") else self.margin(node, depth)
            self._shifts[node] = shift
        return self._shifts[node][1:]

    def margin(self, node: Element, depth: int) -> str:
        """For a new line among the statements at this depth."""
        if self.reformat:
            return _DEFAULT_STEP * depth
        if depth in self._models:
            return margin_of(self._models[depth])
        for sibling, _ in zip(node.itersiblings(), range(_NEIGHBOURS), strict=False):
            text = _own_line(sibling)
            if text and sibling.get("depth") == str(depth):
                return margin_of(text)
        known = max((level for level in self._models if level < depth), default=0)
        return margin_of(self._models.get(known, "")) + self.step(node) * (depth - known)

    def statement(self, node: Element, text: str | None, code: str, depth: int, joins: bool = False) -> None:
        """The first piece of a statement: its old `text`, or else new `code`. `joins` is for `else if`."""
        column, line = node.get("column"), node.get("line")
        is_model = node.tag not in _UNINDENTED
        if text is None:
            self.put(f" {code}", joins, lambda: self.margin(node, depth))
        elif column:
            joins = joins or self._follows(line, column)
            self.put(self.moved(text, node, depth, is_joined=True), joins, lambda: self.margin(node, depth))
        else:
            self.lines.append(self.moved(text, node, depth))
            self.is_closed = False
        place = place_of(node)
        if text is None or text != node.get("text") or (place and place in self._places):
            self._end_anew()
        self._places.add(place)
        if is_model and not joins:
            self._models[depth] = self.lines[-1]
        self._models.pop(depth + 1, None)
        self.is_original = text is not None
        self._place = line, column, text or ""
        self._latest = place or self._latest

    def _follows(self, line: str | None, column: str) -> bool:
        """Whether a piece with this place in the source belongs on the last line."""
        last_line, last_column, text = self._place
        if last_line is None or line is None:
            return self.is_original and (line is None or self._latest < (int(line), int(column)))
        breaks = text.count("\n")
        return int(last_line) + breaks == int(line) and (breaks > 0 or int(last_column or 0) < int(column))

    def later_piece(self, node: Element, text: str, depth: int, joins: bool) -> None:
        """A brace, an `else` or a `while` with its old text. `joins` if it followed something on its line."""
        if joins:
            self.put(
                self.moved(text, node, depth, is_joined=True),
                self.is_original,
                lambda: self.margin(node, depth),
            )
        else:
            self.line(self.moved(text, node, depth))
        self.is_original = True
        self._place = None, None, ""

    def opening(self, block: Element, depth: int) -> None:
        """A body's brace, with its old text."""
        text = block.attrib["text"]
        self.is_original = True
        self.later_piece(block, text, depth, bool(block.get("column")))
        self._place = block.get("line"), block.get("column"), text

    def pragma(self, node: Element, text: str | None, code: str, depth: int) -> None:
        """One that stood in the first column stays there. Any other follows the statements around it."""
        old = "" if self.reformat else node.get("text", "")
        if text is None and old.startswith("#"):
            text = code
        elif text and re.match(r"[ \t]+#", text) and node.get("depth", str(depth)) != str(depth):
            code, text = text.lstrip(BLANKS), None
        self.statement(node, text, code, depth)
        self.is_closed = text is None or text.lstrip().startswith("#")

    def new_piece(self, node: Element, code: str, depth: int, gap: str) -> None:
        """`gap` is blanks that join it to the last line, or a line break and further indentation."""
        is_joined = not gap.startswith("\n")
        self.put(
            gap * is_joined + code, is_joined, lambda: self.margin(node, depth) + gap[1:] * (not is_joined)
        )
        self._end_anew()
        self.is_original = False
        self._place = None, None, ""

    def comment(self, comment: Element, owner: Element, depth: int) -> None:
        text = comment.text or comment.get("blanks", "")
        column, line = comment.get("column"), comment.get("line")
        start = text.lstrip(BLANKS)[:2]
        is_cpp = start not in ("", "/*", "//") or comment.get("type") == _SKIPPED
        is_trailing = bool(column and comment.get("trailing"))
        if not start:
            self._blank_line("" if self.reformat else text, bool(column))
        elif is_cpp and not column:
            self.line(text)
        elif self.reformat or line is None or comment.get("within"):
            self.put(f" {text.strip(BLANKS)}", is_trailing, lambda: self.margin(owner, depth) * (not is_cpp))
        elif column:
            self.put(text, is_trailing or self._follows(line, column), lambda: self.margin(owner, depth))
        else:
            is_inside = comment.get("pos") == INSIDE and owner.tag == BLOCK
            stays = comment.get("depth") == str(depth)
            self.line(text if stays else self.moved(text, owner, depth - is_inside))
        self.is_closed = (start[:1] == "#" or start == "//") and comment.get("type") != _SKIPPED
        if line is None:
            self._end_anew()
        self.is_original = line is not None
        self._place = line, column, text

    def _blank_line(self, blanks: str, joins: bool) -> None:
        if joins and self.lines:
            self.lines[-1] += blanks
        else:
            self.line(blanks)


def retyped(text: str, code: str, keeps_comments: bool) -> str:
    return margin_of(text) + retype(text.strip(BLANKS), code, keeps_comments) + "\r" * text.endswith("\r")
