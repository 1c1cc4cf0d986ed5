"""A tree to C source: the order of its pieces. `page.py` decides where each goes."""

import re
from itertools import pairwise, takewhile

from xevolver.c.read.digest import DECLARATORS, HEADER_CHILDREN, PLAIN, digest, joined_to
from xevolver.c.read.tokens import BLANK, spaced_tokens
from xevolver.c.write import bodies
from xevolver.c.write.bodies import Item, is_declaration, is_unbraced, items_of, statements_in
from xevolver.c.write.expressions import words
from xevolver.c.write.page import Page, place_of, retyped
from xevolver.c.write.statements import Speller
from xevolver.tree.diagnostics import XevError
from xevolver.tree.lines import join_lines
from xevolver.tree.vocabulary import AFTER, BLOCK, CASES, COMMENT, INSIDE, PRAGMA, UNPARSED, Element

_OPENING, _CLOSING = (re.compile(rf"{BLANK}*(?:{brace}){BLANK}*") for brace in (r"\{|<%", r"\}|%>"))
_MAY_END_IN_LABEL = frozenset({*bodies.LABELS, BLOCK})
_MEMBERS = "{\0}"


def write_source(root: Element, reformat: bool = False) -> bytes:
    """`reformat` prints from the tree alone, as do trees that carry no source text."""
    printer = _Printer(root, reformat or (root.tag == "SgSourceFile" and root.get("layout") is None))
    printer.sequence(items_of(root), 0)
    return join_lines(printer.page.ended_lines(root.get("last_newline") != "0"), root)


def spell(element: Element) -> str:
    """An expression, a type, a simple statement or the header of a compound one, on one line."""
    try:
        return _SPELLER.any(element)
    except (LookupError, ValueError, StopIteration):
        raise _malformed(element) from None


def _malformed(node: Element) -> XevError:
    return XevError(f"{node.tag!s} lacks a child that it needs, or has a bad attribute", at=node)


def _one_line(block: Element) -> str:
    printer = _Printer(block, reformat=True)
    printer.sequence(items_of(block) if block.tag in (BLOCK, "SgClassDefinition") else [block], 0)
    lines = [line.strip() for line in printer.page.lines]
    needs_own_lines = any(gap.strip() for line in lines for gap, _ in spaced_tokens(line))
    return ("\n" if needs_own_lines else " ").join(["{", *lines, "}"])


_SPELLER = Speller(_one_line)


class _Printer:
    def __init__(self, root: Element, reformat: bool) -> None:
        self.page = Page(reformat)
        self.reformat = reformat
        self.printed: set[Element] = set()
        """Comments and declarators that have been printed ahead of their turn."""
        self.comments: dict[Element | None, list[Element]] = {}
        """By their parents. Most statements have none, and one pass is cheaper than asking each."""
        for comment in root.iter(COMMENT):
            self.comments.setdefault(comment.getparent(), []).append(comment)

    def sequence(self, items: list[Item], depth: int, is_followed: bool = False) -> None:
        """`is_followed` if a label at the end has a statement after it."""
        for position, item in enumerate(items):
            if isinstance(item, str):
                self.page.raw(item)
            elif item in self.printed:
                pass
            elif (tag := item.tag) == COMMENT:
                self.page.comment(item, next(item.iterancestors()), depth)
            else:
                try:
                    has_next = tag in _MAY_END_IN_LABEL and _next_of(items, position, is_followed)
                    self._statement(item, depth, has_next)
                except (LookupError, ValueError, StopIteration):
                    raise _malformed(item) from None
                except RecursionError:
                    raise XevError("statements nest too deep to print", at=item) from None

    def _statement(self, node: Element, depth: int, is_followed: bool) -> None:
        tag = node.tag
        if tag == "SgGlobal" or (tag == BLOCK and is_unbraced(node)):
            self.sequence(items_of(node), depth, tag == BLOCK and is_followed)
            return
        group = self._group(node) if tag in DECLARATORS else [node]
        comments = self._beside(node) if tag == BLOCK else self.comments.get(node)
        if len(group) > 1:
            comments = [comment for member in group for comment in self.comments.get(member, ())]
        if comments:
            self._before(node, comments, depth)
        if node.get("unparse") == "0":
            pass
        elif tag in PLAIN:
            self._head(group, depth)
        elif tag in HEADER_CHILDREN:
            self._compound(node, depth, is_followed)
        elif tag == BLOCK:
            self._block(node, node, depth, "open")
        elif tag == UNPARSED:
            self.page.statement(node, node.attrib["text"], "", depth)
        elif tag == PRAGMA:
            self._pragma(node, depth)
        else:
            self._declaration(group, depth)
        if comments:
            self._after(node, comments, depth)

    # Comments.

    def _beside(self, block: Element) -> list[Element]:
        """A block's comments that stand outside its braces, or on the line of the first. They come last."""
        if block not in self.comments:
            return []
        last = takewhile(lambda child: child.tag == COMMENT, reversed(block))
        return [comment for comment in last if comment.get("pos") != INSIDE][::-1]

    def _before(self, node: Element, comments: list[Element], depth: int) -> None:
        for comment in comments:
            if comment.get("pos") not in (AFTER, INSIDE) and not comment.get("within"):
                self._comment(comment, node, depth)

    def _after(self, node: Element, comments: list[Element], depth: int) -> None:
        for comment in comments:
            if comment.get("pos") in (AFTER, INSIDE):
                self._comment(comment, node, depth)

    def _trailing(self, node: Element, slot: str, depth: int) -> None:
        for comment in self.comments.get(node, ()):
            if comment.get("trailing") == slot:
                self._comment(comment, node, depth)

    def _comment(self, comment: Element, owner: Element, depth: int) -> None:
        if comment not in self.printed:
            self.printed.add(comment)
            self.page.comment(comment, owner, depth)

    # Single pieces.

    def _is_intact(self, group: list[Element]) -> bool:
        return not self.reformat and group[0].get("digest") == digest(group[0], group[1:])

    def _respelt(self, node: Element, slot: str, code: str, depth: int) -> str | None:
        """The old text with the new code in it. Comments that lose their place in it are printed now."""
        text = None if self.reformat else node.get(slot)
        within = [comment for comment in self.comments.get(node, ()) if comment.get("within") == slot]
        if text is not None:
            remarks = "".join("".join(gap.split()) for gap, _ in spaced_tokens(text))
            is_kept = remarks == "".join("".join((comment.text or "").split()) for comment in within)
            text = retyped(text, code, is_kept and "#" not in remarks[:1])
        for comment in within:
            if (comment.text or "").strip() not in (text or code):
                self._comment(comment, node, depth)
        return text

    def _head(self, group: list[Element], depth: int, joins: bool = False) -> bool:
        """A statement's first piece. Returns whether all its text still holds."""
        node = group[0]
        if self._is_intact(group):
            self.page.statement(node, node.get("text"), "", depth, joins)
            return True
        if node.tag == "SgDoWhileStmt":
            code = "do"
        else:
            code = _SPELLER.declaration(group) if len(group) > 1 else _SPELLER.statement(node)
        self.page.statement(node, self._respelt(node, "text", code, depth), code, depth, joins)
        return False

    def _tail(self, node: Element, slot: str, code: str | None, depth: int, gap: str) -> None:
        """An `else`, or the end of a `do` or a struct. No `code` means that the old text holds."""
        text = node.get(f"{slot}text") if code is None else self._respelt(node, f"{slot}text", code, depth)
        if text is None:
            self.page.new_piece(node, code or "", depth, gap)
        else:
            self.page.later_piece(node, text, depth, bool(node.get(f"{slot}column")))

    def _pragma(self, node: Element, depth: int) -> None:
        text = node.get("text") if self._is_intact([node]) else None
        code = words(_SPELLER.statement(node), node.get("remark")) if text is None else ""
        self.page.pragma(node, text, code, depth)

    # Declarations.

    def _group(self, node: Element) -> list[Element]:
        """The declarators that are printed as one declaration with this one."""
        group = [node, *joined_to(node)]
        if len(group) > 1:
            if any(member.tail and member.tail.strip() for member in group[:-1]):
                return [node]
            if not self._is_intact(group):
                group = _SPELLER.sharing_specifiers(group)
            self.printed.update(group[1:])
        return group

    def _declaration(self, group: list[Element], depth: int) -> None:
        node = group[0]
        children = {child.tag: child for child in node}
        holder = children.get("SgClassDeclaration")
        members = children.get("SgClassDefinition") if holder is None else holder.find("SgClassDefinition")
        if members is None:
            self._head(group, depth)
            if (definition := children.get("SgFunctionDefinition")) is not None:
                self._trailing(node, "text", depth)
                self._body(node, items_of(definition), depth, "open", braced=True)
            return
        if self._is_intact(group):
            self.page.statement(node, node.get("text"), "", depth)
            end = None
        else:
            start, end = _SPELLER.declaration(group, _MEMBERS).split("\0")
            self.page.statement(node, self._respelt(node, "text", start, depth), start, depth)
        self._trailing(node, "open", depth)
        self.sequence(items_of(members), depth + 1)
        self._tail(node, "end_", end, depth, "\n")

    # Statements that hold others.

    def _compound(self, node: Element, depth: int, is_followed: bool) -> None:
        if node.tag == "SgIfStmt":
            self._if(node, depth)
            return
        is_intact = self._head([node], depth)
        body = bodies.body_of(node)
        if node.tag in bodies.LABELS:
            self._labelled(node, body, depth, is_followed)
        elif bodies.has_body(node):
            self._trailing(node, "text", depth)
            is_braced = self._body(node, body, depth, "open")
            if node.tag == "SgDoWhileStmt":
                self._trailing(node, "then", depth)
                code = None if is_intact else f"{_SPELLER.statement(node)};"
                self._tail(node, "end_", code, depth, self._gap_after(node, is_braced))

    def _labelled(self, node: Element, body: list[Item], depth: int, is_followed: bool) -> None:
        statements = statements_in(body)
        is_legal = not is_declaration(statements[0]) if statements else is_followed
        if not is_legal and node.get("bare") != "1":
            self.page.new_piece(node, ";", depth, "")
        self._trailing(node, "text", depth)
        if (
            len(body) == 1
            and not isinstance(body[0], str)
            and body[0].tag == BLOCK
            and not is_unbraced(body[0])
        ):
            self._body(node, body, depth, "open")
        else:
            self.sequence(body, depth + 1, node.tag in CASES and is_followed)

    def _if(self, node: Element, depth: int) -> None:
        """A chain of `else if` may be long, so this is a loop."""
        chain: list[Element] = []
        while True:
            self._head([node], depth, joins=bool(chain))
            self._trailing(node, "text", depth)
            then, otherwise = bodies.branches_of(node)
            is_braced = self._body(node, then, depth, "open", before_else=bool(otherwise))
            if not otherwise:
                break
            self._trailing(node, "then", depth)
            has_text = not self.reformat and node.get("else_text") is not None
            self._tail(node, "else_", None if has_text else "else", depth, self._gap_after(node, is_braced))
            self._trailing(node, "else_text", depth)
            following = otherwise[0]
            if not isinstance(following, str) and is_unbraced(following) and len(items_of(following)) == 1:
                following = items_of(following)[0]
            if len(otherwise) > 1 or isinstance(following, str) or not _continues_chain(node, following):
                self._body(node, otherwise, depth, "else_open")
                break
            node = following
            chain.append(node)
            self._before(node, self.comments.get(node, []), depth)
        for node in reversed(chain):
            self._after(node, self.comments.get(node, []), depth)

    def _brace_gap(self, owner: Element) -> str:
        if owner.tag == "SgFunctionDeclaration":
            return "\n"
        return " " if self.reformat else self.page.habits.brace(owner)

    def _gap_after(self, owner: Element, is_braced: bool) -> str:
        """What comes before a new `else` or `while`."""
        return " " if is_braced and "\n" not in self._brace_gap(owner) else "\n"

    def _body(
        self,
        owner: Element,
        items: list[Item],
        depth: int,
        slot: str,
        *,
        braced: bool = False,
        before_else: bool = False,
    ) -> bool:
        """Returns whether it is printed in braces."""
        only = items[0] if len(items) == 1 else ""
        if not isinstance(only, str) and only.tag == BLOCK and not is_unbraced(only):
            comments = self._beside(only)
            self._before(only, comments, depth)
            self._block(only, owner, depth, slot)
            self._after(only, comments, depth)
        elif braced or bodies.needs_braces(items, before_else):
            self._new_braces(owner, items, depth, slot, self._brace_gap(owner))
        else:
            self._trailing(owner, slot, depth)
            self.sequence(items, depth + 1, is_followed=True)
            return False
        return True

    def _block(self, block: Element, owner: Element, depth: int, slot: str) -> None:
        """`owner` has the comments beside the braces. A block that is no body is its own."""
        items = items_of(block)
        if beside := self._beside(block):
            items = [item for item in items if item not in beside]
        text, end_text = block.get("text", ""), block.get("end_text", "")
        is_spelt = _OPENING.fullmatch(text) and _CLOSING.fullmatch(end_text)
        if self.reformat or not is_spelt or _has_outgrown_line(block):
            self._new_braces(owner, items, depth, slot, "\n" if owner is block else self._brace_gap(owner))
            return
        if owner is block:
            self.page.statement(block, text, "", depth)
        else:
            self.page.opening(block, depth)
        self._trailing(owner, slot, depth)
        self.sequence(items, depth + 1)
        self.page.later_piece(block, end_text, depth, bool(block.get("end_column")))

    def _new_braces(self, owner: Element, items: list[Item], depth: int, slot: str, gap: str) -> None:
        self.page.new_piece(owner, "{", depth, gap)
        self._trailing(owner, slot, depth)
        self.sequence(items, depth + 1)
        self.page.new_piece(owner, "}", depth, gap if gap.startswith("\n") else "\n")
        self.page.is_original = True


def _has_outgrown_line(block: Element) -> bool:
    """Whether its closing brace shared a line, and it now holds new or copied statements."""
    if not block.get("end_column"):
        return False
    lists = (inner for inner in block.iter(BLOCK) if inner.get("text"))
    for inner in lists:
        held = (s for s in inner if s.tag != COMMENT and not s.get("joined") and not is_unbraced(s))
        places = [place_of(node) for node in (inner, *held)]
        if any(not one or not other or one >= other for one, other in pairwise(places)):
            return True
    return False


def _next_of(items: list[Item], position: int, default: bool) -> bool:
    """Whether a statement, and not a declaration, comes next."""
    for later in range(position + 1, len(items)):
        if statements := statements_in([items[later]]):
            return not is_declaration(statements[0])
    return default


def _continues_chain(owner: Element, branch: Element) -> bool:
    """One that was read as an ordinary body, one level down, is printed as one."""
    is_deeper = branch.get("depth") is not None and branch.get("depth") != owner.get("depth")
    return branch.tag == "SgIfStmt" and not (is_deeper and owner.get("else_text"))
