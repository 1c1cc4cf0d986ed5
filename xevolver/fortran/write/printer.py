"""A tree to Fortran source: the order of its lines. `lines.py` decides the text of each."""

from collections.abc import Iterable

from xevolver.fortran import labels
from xevolver.fortran.form import Form
from xevolver.fortran.lexical import squeeze
from xevolver.fortran.sentinels import join_directives
from xevolver.fortran.write import constructs
from xevolver.fortran.write.constructs import END_WORDS, blocks
from xevolver.fortran.write.expressions import parts, required
from xevolver.fortran.write.lines import Page, Spell
from xevolver.fortran.write.specification import unit_word
from xevolver.fortran.write.statements import Speller
from xevolver.tree.diagnostics import XevError
from xevolver.tree.digest import digest
from xevolver.tree.lines import join_lines
from xevolver.tree.vocabulary import (
    AFTER,
    BLOCK,
    COMMENT,
    INSIDE,
    PRAGMA,
    UNNAMED_PROGRAM,
    UNPARSED,
    Element,
    is_one_line,
)

_LISTS = frozenset({BLOCK, "SgGlobal"})
_FLAG_STATEMENTS = {"sequence": "XevSequenceStatement", "private": "SgAttributeSpecificationStatement"}


def write_source(root: Element, reformat: bool = False) -> bytes:
    """`reformat` prints from the tree alone, as do trees that carry no source text."""
    try:
        labels.separate_copies(root)
    except ValueError:
        raise XevError("a statement label is not a number", at=root) from None
    printer = _Printer(root, reformat or root.get("layout") is None)
    printer.block(root, 0)
    return join_lines(printer.page.lines, root)


def _is_intact(node: Element) -> bool:
    return node.get("digest") == digest(node)


def _words(keywords: str, name: str = "") -> Spell:
    return lambda speller: f"{speller.word(keywords)} {name}".rstrip()


def _header(node: Element, before: str = "", after: str = "", name: str = "") -> Spell:
    """A construct's first line, or an ELSE IF or CASE, between keywords and before a repeated name."""

    def spell(speller: Speller) -> str:
        code = speller.word(before) + speller.statement(node) + speller.word(after)
        return f"{_named(node)}{code} {name}".rstrip()

    return spell


def _named(node: Element) -> str:
    return f"{node.get('slabel')}: " if node.get("slabel") else ""


def _comments_around(node: Element) -> tuple[list[Element], list[Element]]:
    """Those before the statement and those after it. Those in a list of statements print with the list."""
    before: list[Element] = []
    after: list[Element] = []
    for comment in node[:]:
        if comment.tag != COMMENT:
            continue
        position = comment.get("pos")
        if position == AFTER or (position == INSIDE and node.tag != "SgInterfaceStatement"):
            after.append(comment)
        elif position != INSIDE and not comment.get("within"):
            before.append(comment)
    return before, after


def _comments_for(block: Element) -> list[Element]:
    """A block that replaces a statement may take over its comments, which as ever are the last children."""
    last: list[Element] = []
    for child in reversed(block):
        if child.tag != COMMENT:
            return [comment for comment in reversed(last) if comment.get("pos") not in (AFTER, INSIDE)]
        last.append(child)
    return []


class _Printer:
    def __init__(self, root: Element, reformat: bool) -> None:
        self.form = Form.of_tree(root)
        self.page = Page(self.form, reformat)
        self.prints_pragmas = root.get("print_pragmas") == "1"
        self.printed: set[Element] = set()
        """Comments that have been printed ahead of their turn."""

    def block(self, block: Element, depth: int) -> None:
        page = self.page
        if block.text:
            page.raw(block.text)
        holds_own_comments = block.tag in ("SgInterfaceStatement", "SgInterfaceBody")
        for node in block:
            if node.tag != COMMENT:
                try:
                    self._statement(node, depth)
                except (LookupError, ValueError, StopIteration):
                    cause = f"{node.tag!s} lacks a child that it needs, or has a bad attribute"
                    raise XevError(cause, at=node) from None
                except RecursionError:
                    raise XevError("constructs nest too deep to print", at=node) from None
            elif not holds_own_comments or (node.get("pos") == INSIDE and block.tag != "SgInterfaceBody"):
                self._comments([node], node, depth)
            if node.tail:
                page.raw(node.tail)

    def _statement(self, node: Element, depth: int) -> None:
        tag = node.tag
        is_printed = node.get("unparse") != "0"
        if tag in _LISTS:
            if is_printed:
                self._nested_block(node, depth)
            return
        before, after = _comments_around(node)
        if before:
            self.page.comments(before, node, depth)
        if tag == PRAGMA:
            # A remark on a directive is a copy of the end of its comment line.
            after = after if is_printed and self._pragma(node, depth) else []
        elif not is_printed:
            pass
        elif tag not in constructs.NOT_SIMPLE:
            self.page.statement(
                node, depth, _is_intact(node), lambda speller: speller.statement(node), "", "text"
            )
            self._trailing_comments(before + after, "text")
        elif tag in constructs.CONSTRUCTS:
            self._construct(node, depth)
        elif tag == UNPARSED:
            self.page.lines.append(required(node, "text"))
        elif tag == "SgInterfaceBody":
            self._interface_body(node, depth)
        else:
            self._bare_label(node)
        if after:
            self._comments(after, node, depth)

    def _nested_block(self, block: Element, depth: int) -> None:
        leading = _comments_for(block)
        self.page.comments(leading, block, depth)
        self.printed.update(leading)
        self._bare_label(block)
        self.block(block, depth)

    def _bare_label(self, node: Element) -> None:
        """An element with no line of its own needs a CONTINUE to carry its label."""
        if label := labels.label_of(node):
            holder = node.makeelement("SgLabelStatement", nlabel=label)
            self._line(holder, 0, False, _words("continue"))

    def _comments(self, comments: list[Element], owner: Element, depth: int) -> None:
        if waiting := [comment for comment in comments if comment not in self.printed]:
            self.page.comments(waiting, owner, depth)

    def _line(
        self, node: Element, depth: int, intact: bool, spell: Spell, slot: str = "text", label: str = ""
    ) -> None:
        """`slot` names the attribute with the line's text. The first line has the statement's own label."""
        self.page.statement(node, depth, intact, spell, label, slot)
        self._trailing_comments(node.iterchildren(COMMENT), slot)

    def _trailing_comments(self, comments: Iterable[Element], slot: str) -> None:
        for comment in comments:
            if comment.get("trailing") == slot:
                self.page.trailing_comment(comment)
                self.printed.add(comment)

    def _pragma(self, node: Element, depth: int) -> bool:
        """Print it, unless it is also a comment on the next statement, as one from a source file is."""
        text = required(next(iter(parts(node)), node), "pragma")
        following = (sibling for sibling in node.itersiblings() if sibling.tag not in (PRAGMA, COMMENT))
        holder = next(following, next(node.iterancestors()))
        lines = [comment.text or "" for comment in holder.iterchildren(COMMENT)]
        twins = {squeeze(twin.spelling + twin.body) for twin in join_directives(lines, self.form.fixed)}
        is_new = squeeze(text) not in twins
        if self.prints_pragmas or is_new:
            line = f"!pragma {text}" if self.prints_pragmas and node.get("line") else f"!${text}"
            self.page.new_comment(line, node, depth)
        return is_new

    def _interface_body(self, node: Element, depth: int) -> None:
        if node.get("name") is None:
            self.block(node, depth)
            return
        following = node.getnext()
        if (
            node.get("listed")
            and following is not None
            and following.tag == node.tag
            and following.get("name")
        ):
            return
        names = [required(node, "name")]
        for earlier in node.itersiblings(preceding=True):
            if earlier.tag != node.tag or not earlier.get("listed"):
                break
            names.insert(0, required(earlier, "name"))
        keywords = "procedure" if node.get("module") == "0" else "module procedure"
        intact = _is_intact(node) and node.get("names") == ",".join(names)
        self._line(node, depth, intact, _words(keywords, ", ".join(names)))

    def _construct(self, node: Element, depth: int) -> None:
        intact = _is_intact(node)
        if is_one_line(node):
            if pieces := constructs.one_line_parts(node):
                self._line(node, depth, intact, lambda speller: " ".join(map(speller.statement, pieces)))
                return
            intact = False
        if node.tag in ("SgIfStmt", "SgWhereStatement"):
            self._branches(node, depth, intact)
        elif constructs.is_loop(node):
            self._loop(node, depth, intact)
        elif node.tag in constructs.CASES:
            name = constructs.repeated_name(node, next(node.iterancestors(*END_WORDS), node))
            self._line(node, depth, intact and name == node.get("construct", ""), _header(node, name=name))
            self.block(blocks(node)[0], depth + 1)
        elif node.tag in constructs.DEFINITIONS:
            self._definition(node, depth, intact)
        else:
            self._line(node, depth, intact, _header(node))
            self.block(blocks(node)[0], depth + 1)
            self._end(node, depth, intact, END_WORDS[str(node.tag)], node.get("slabel", ""))

    def _end(self, node: Element, depth: int, intact: bool, word: str, name: str) -> None:
        spell = _words(f"end {word}".rstrip(), name)
        self._line(node, depth, intact, spell, "end_text", node.get("elabel", ""))

    def _definition(self, node: Element, depth: int, intact: bool) -> None:
        name = node.get("name", "")
        is_unnamed = node.tag == "SgProgramHeaderStatement" and name.lower() == UNNAMED_PROGRAM
        if not is_unnamed:
            self._line(node, depth, intact, _header(node))
        if node.tag == "SgInterfaceStatement":
            self.block(node, depth + 1)
        for body in node.iterchildren("SgFunctionDefinition", "SgClassDefinition", BLOCK):
            if node.tag == "SgDerivedTypeStatement":
                self._type_flags(body, depth + 1)
            self.block(body, depth + 1)
        is_bare = node.get("bare_end") and node.get("end_name") == "0"
        word = "" if is_bare else END_WORDS.get(str(node.tag)) or unit_word(node)
        self._end(node, depth, intact, word, "" if is_unnamed or node.get("end_name") == "0" else name)

    def _type_flags(self, definition: Element, depth: int) -> None:
        """Trees from other tools have SEQUENCE and PRIVATE only as attributes."""
        for word, tag in _FLAG_STATEMENTS.items():
            if definition.get(word) == "1" and definition.find(tag) is None:
                self._line(definition.makeelement(tag), depth, False, _words(word))

    def _loop(self, node: Element, depth: int, intact: bool) -> None:
        label = node.get("elabel", "")
        has_end = node.get("end") == "1" or not label or not constructs.ends_at_label(node, label)
        if has_end and node.get("end") != "1":
            intact = False
            label = label if label and constructs.must_supply_label(node, label) else ""

        def spell(speller: Speller) -> str:
            return _named(node) + _words("do", label)(speller) + speller.loop_control(node)

        self._line(node, depth, intact, spell)
        self.block(blocks(node)[0], depth + 1)
        if has_end:
            self._line(node, depth, intact, _words("end do", node.get("slabel", "")), "end_text", label)

    def _branches(self, first: Element, depth: int, first_intact: bool) -> None:
        """An IF or WHERE construct with all its ELSE parts. A chain may be long, so this is a loop."""
        is_if = first.tag == "SgIfStmt"
        name, then = first.get("slabel", ""), " then" * is_if
        was_else_if = is_if and first.get("end") == "0"
        intact = first_intact = first_intact and not was_else_if
        self._line(first, depth, intact, _header(first, after=then))
        node = first
        closing: list[Element] = []
        while True:
            body, *else_block = blocks(node)
            self.block(body, depth + 1)
            following = constructs.next_branch(node)
            if following is None:
                break
            node, repeated = following, constructs.repeated_name(following, first)
            before, after = _comments_around(node)
            self.page.comments(before, node, depth)
            closing[:0] = after
            intact = _is_intact(node)
            spell = _header(node, "else " * is_if, then, repeated)
            self._line(node, depth, intact and repeated == node.get("construct", ""), spell)
        for body in else_block:
            if len(body) or body.text or node.get("ellabel") or node.get("else_text"):
                is_named = bool(node.get("else_name"))
                intact &= first_intact or not is_named
                self._line(
                    node, depth, intact, _words("else", name * is_named), "else_text", node.get("ellabel", "")
                )
                self.block(body, depth + 1)
        self._comments(closing, first, depth)
        self._end(first, depth, first_intact, END_WORDS[str(first.tag)], name)
