"""A tree to Fortran source."""

from xevolver.fortran import labels
from xevolver.fortran.declared import statement_list
from xevolver.fortran.form import Form
from xevolver.fortran.lexical import squeeze
from xevolver.fortran.sentinels import join_directives
from xevolver.fortran.write.expressions import parts, required
from xevolver.fortran.write.lines import Page, Spell
from xevolver.fortran.write.specification import unit_word
from xevolver.fortran.write.statements import Speller
from xevolver.tree.diagnostics import XevError
from xevolver.tree.digest import digest
from xevolver.tree.text import BOM, encode
from xevolver.tree.vocabulary import (
    AFTER,
    BLOCK,
    COMMENT,
    INSIDE,
    PRAGMA,
    PROGRAM_UNITS,
    UNNAMED_PROGRAM,
    UNPARSED,
    Element,
    is_one_line,
)

_END_WORDS = {
    "SgAssociateStatement": "associate",
    "SgDerivedTypeStatement": "type",
    "SgEnumDeclaration": "enum",
    "SgForAllStatement": "forall",
    "SgFortranDo": "do",
    "SgIfStmt": "if",
    "SgInterfaceStatement": "interface",
    "SgSwitchStatement": "select",
    "SgWhereStatement": "where",
    "SgWhileStmt": "do",
    "XevBlockStatement": "block",
    "XevCriticalStatement": "critical",
    "XevSelectRank": "select",
    "XevSelectType": "select",
}
_CASES = frozenset({"SgCaseOptionStmt", "SgDefaultOptionStmt", "XevTypeGuard", "XevRankGuard"})
_CONSTRUCTS = frozenset(_END_WORDS) | PROGRAM_UNITS | _CASES
_NOT_SIMPLE = _CONSTRUCTS | {BLOCK, COMMENT, PRAGMA, UNPARSED, "SgInterfaceBody", "SgNullStatement"}
_MAX_DEPTH = 220


def write_source(root: Element, reformat: bool = False) -> bytes:
    """`reformat` prints from the tree alone, as do trees that carry no source text."""
    labels.separate_copies(root)
    printer = _Printer(root, reformat or root.get("layout") is None)
    for scope in parts(root):
        printer.block(scope, 0)
    lines = printer.page.lines
    text = "\n".join(lines) + ("\n" if lines and root.get("last_newline") != "0" else "")
    if root.get("crlf") == "1":
        text = text.replace("\n", "\r\n")
    return encode(BOM * (root.get("bom") == "1") + text)


def _is_intact(node: Element) -> bool:
    return node.get("digest") == digest(node)


def _blocks(node: Element) -> list[Element]:
    children = parts(node)
    blocks = [child for child in children if child.tag == BLOCK]
    lone = [child for child in children[1:] if str(child.tag).endswith(("Stmt", "Statement", "Do"))]
    if not blocks or (lone and lone[-1].tag != "SgElseWhereStatement"):
        raise XevError(f"the statements of {node.tag!s} must be in an SgBasicBlock", at=node)
    return blocks


def _only_statement(block: Element) -> Element | None:
    return block[0] if len(block) == 1 and not block.text and not block[0].tail else None


def _ends_at_label(loop: Element, label: str) -> bool:
    """Whether the loop's last statement carries the label, so that it needs no END DO."""
    while True:
        block = loop.find(BLOCK)
        last = (
            None
            if block is None
            else next((c for c in reversed(block) if c.tag not in (COMMENT, PRAGMA)), None)
        )
        if last is None or last.tail or last.get("unparse") == "0":
            return False
        if last.tag not in _CONSTRUCTS or (is_one_line(last) and not last.get("elabel")):
            return labels.label_of(last) == label
        if last.get("elabel") != label:
            return False
        if last.tag not in labels.LOOPS or last.get("end") == "1":
            return True
        loop = last


class _Printer:
    def __init__(self, root: Element, reformat: bool) -> None:
        self.form = Form.of_tree(root)
        self.page = Page(self.form, reformat)
        self.prints_pragmas = root.get("print_pragmas") == "1"

    def block(self, block: Element, depth: int) -> None:
        page = self.page
        if depth > _MAX_DEPTH:
            raise XevError(f"constructs nest more than {_MAX_DEPTH} deep", at=block)
        if block.text:
            page.raw(block.text)
        in_interface = block.tag == "SgInterfaceStatement"
        for node in block:
            tag = node.tag
            if tag == COMMENT:
                if not in_interface or node.get("pos") == INSIDE:
                    page.comment(node, node, depth)
            else:
                self._statement(node, depth)
            if node.tail:
                page.raw(node.tail)

    def _statement(self, node: Element, depth: int) -> None:
        tag = node.tag
        if tag == BLOCK:
            self.block(node, depth)
            return
        comments = list(node.iterchildren(COMMENT))
        self._comments(node, depth, comments, before=True)
        if tag == PRAGMA:
            self._pragma(node, depth)
            return
        if node.get("unparse") == "0":
            pass
        elif tag not in _NOT_SIMPLE:
            self._line(node, depth, _is_intact(node), lambda speller: speller.statement(node))
        elif tag == UNPARSED:
            self.page.lines.append(required(node, "text"))
        elif tag == "SgInterfaceBody":
            self._interface_body(node, depth)
        elif tag in _CONSTRUCTS:
            self._construct(node, depth)
        self._comments(node, depth, comments, before=False)

    def _comments(self, node: Element, depth: int, comments: list[Element], before: bool) -> None:
        for comment in comments:
            position = comment.get("pos")
            if (position not in (AFTER, INSIDE)) != before or comment.get("within"):
                continue
            if position == INSIDE and node.tag == "SgInterfaceStatement":
                continue
            if not comment.get("trailing"):
                self.page.comment(comment, node, depth)

    def _line(
        self,
        node: Element,
        depth: int,
        intact: bool,
        spell: Spell,
        slot: str = "text",
        label: str | None = None,
    ) -> None:
        self.page.statement(
            node, depth, intact, spell, labels.label_of(node) if label is None else label, slot
        )
        for comment in node.iterchildren(COMMENT):
            if comment.get("trailing") == slot:
                self.page.trailing_comment(comment)

    def _pragma(self, node: Element, depth: int) -> None:
        """A directive from a source file is also a comment on the next statement, and prints as that."""
        if node.get("unparse") == "0":
            return
        text = required(parts(node)[0] if parts(node) else node, "pragma")
        holder = next((n for n in node.itersiblings() if n.tag not in (PRAGMA, COMMENT)), node.getparent())
        assert holder is not None
        lines = [comment.text or "" for comment in holder.iterchildren(COMMENT)]
        twins = {squeeze(twin.spelling + twin.body) for twin in join_directives(lines, self.form.fixed)}
        if self.prints_pragmas or squeeze(text) not in twins:
            comment = node.makeelement(COMMENT)
            comment.text = f"!pragma {text}" if self.prints_pragmas and node.get("line") else f"!${text}"
            self.page.comment(comment, node, depth)

    def _interface_body(self, node: Element, depth: int) -> None:
        if node.get("name") is None:
            for header in parts(node):
                self._statement(header, depth)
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
        word = "procedure " if node.get("module") == "0" else "module procedure "
        intact = _is_intact(node) and node.get("names") == ",".join(names)
        self._line(node, depth, intact, lambda speller: speller.word(word) + ", ".join(names))

    def _construct(self, node: Element, depth: int) -> None:
        intact = _is_intact(node)
        if is_one_line(node) and self._one_line(node, depth, intact):
            return
        intact &= not is_one_line(node)
        if node.tag in ("SgIfStmt", "SgWhereStatement"):
            self._branches(node, depth, intact)
        elif node.tag in labels.LOOPS and (node.tag != "SgForAllStatement" or node.get("concurrent") == "1"):
            self._loop(node, depth, intact)
        elif node.tag in _CASES:
            name = self._repeated_name(node, next(node.iterancestors(*_END_WORDS), node))
            intact &= name.strip() == node.get("construct", "")
            self._line(node, depth, intact, lambda speller: speller.statement(node) + name)
            self.block(_blocks(node)[0], depth + 1)
        elif node.tag in PROGRAM_UNITS or node.tag in (
            "SgDerivedTypeStatement",
            "SgEnumDeclaration",
            "SgInterfaceStatement",
        ):
            self._definition(node, depth, intact)
        else:
            self._line(node, depth, intact, lambda speller: _named(node) + speller.statement(node))
            self.block(_blocks(node)[0], depth + 1)
            self._end(node, depth, intact, _END_WORDS[str(node.tag)], node.get("slabel", ""))

    def _end(
        self, node: Element, depth: int, intact: bool, word: str, name: str, label: str | None = None
    ) -> None:
        def spell(speller: Speller) -> str:
            return f"{speller.word('end ' + word)} {name}".rstrip()

        self._line(node, depth, intact, spell, "end_text", node.get("elabel", "") if label is None else label)

    def _definition(self, node: Element, depth: int, intact: bool) -> None:
        name = node.get("name", "")
        is_unnamed = node.tag == "SgProgramHeaderStatement" and name.lower() == UNNAMED_PROGRAM
        if not is_unnamed:
            self._line(node, depth, intact, lambda speller: speller.statement(node))
        body = statement_list(node)
        if node.tag == "SgDerivedTypeStatement":
            self._type_flags(body, depth + 1)
        if body is not node or node.tag == "SgInterfaceStatement":
            self.block(body, depth + 1)
        word = _END_WORDS.get(str(node.tag)) or unit_word(node)
        if node.get("bare_end") and node.get("end_name") == "0":
            word = ""
        self._end(
            node, depth, intact, word, name if node.get("end_name", "1") == "1" and not is_unnamed else ""
        )

    def _type_flags(self, definition: Element, depth: int) -> None:
        """Trees from other tools have SEQUENCE and PRIVATE only as attributes."""
        stated = {"sequence": "XevSequenceStatement", "private": "SgAttributeSpecificationStatement"}
        for word, tag in stated.items():
            if definition.get(word) == "1" and definition.find(tag) is None:
                self.page.statement(definition, depth, False, lambda speller, word=word: speller.word(word))  # type: ignore[misc]

    def _one_line(self, node: Element, depth: int, intact: bool) -> bool:
        """Print it on one line if it still fits that form."""
        body, *others = _blocks(node)
        action = _only_statement(body)
        if action is None or any(len(other) or other.text for other in others) or node.get("slabel"):
            return False
        is_action = action.tag not in _NOT_SIMPLE or (action.tag != "SgIfStmt" and is_one_line(action))
        if not is_action or labels.label_of(action) or action.find(COMMENT) is not None or node.get("elabel"):
            return False
        if node.find("SgElseWhereStatement") is not None or action.get("unparse") == "0":
            return False

        def spell(speller: Speller) -> str:
            nested = _only_statement(action[1]) if is_one_line(action) else None
            return " ".join(speller.statement(part) for part in (node, action, nested) if part is not None)

        self._line(node, depth, intact, spell)
        return True

    def _loop(self, node: Element, depth: int, intact: bool) -> None:
        label = node.get("elabel", "")
        has_end = node.get("end") == "1" or not label or not _ends_at_label(node, label)
        if has_end and node.get("end") != "1":
            intact = False
            label = label if self._must_supply(node, label) else ""

        def spell(speller: Speller) -> str:
            return f"{_named(node)}{speller.word('do')}{' ' * bool(label)}{label}{speller.loop_control(node)}"

        self._line(node, depth, intact, spell)
        self.block(_blocks(node)[0], depth + 1)
        if has_end:
            self._end(node, depth, intact, "do", node.get("slabel", ""), label)

    def _must_supply(self, loop: Element, label: str) -> bool:
        """Whether a rule has dropped the loop's last statement but kept a jump to it."""
        unit = next(loop.iterancestors(*PROGRAM_UNITS), loop)
        inner = loop.iterdescendants(*labels.LOOPS)
        if (
            not label
            or label not in dict(labels.references([loop]))
            or any(i.get("elabel") == label for i in inner)
        ):
            return False
        return label not in dict(labels.definitions([unit]))

    @staticmethod
    def _repeated_name(part: Element, construct: Element) -> str:
        name = construct.get("slabel", "")
        repeated = part.get("construct", "")
        return (
            "" if not name or not repeated else f" {repeated if repeated.lower() == name.lower() else name}"
        )

    def _branches(self, first: Element, depth: int, first_intact: bool) -> None:
        """An IF or WHERE construct with all its ELSE parts. A chain may be long, so this is a loop."""
        then = " then" if first.tag == "SgIfStmt" else ""
        was_else_if = first.tag == "SgIfStmt" and first.get("end") == "0"
        intact = first_intact = first_intact and not was_else_if
        self._line(
            first,
            depth,
            intact,
            lambda speller: _named(first) + speller.statement(first) + speller.word(then),
        )
        node = first
        closing: list[Element] = []
        while True:
            body, *rest = _blocks(node)
            self.block(body, depth + 1)
            following = node.find("SgElseWhereStatement") if not then else _else_if(rest)
            if following is None:
                break
            node, name = following, self._repeated_name(following, first)
            closing.insert(0, node)
            self._comments(node, depth, node.findall(COMMENT), before=True)
            intact = _is_intact(node)

            def spell(speller: Speller, node: Element = node, name: str = name) -> str:
                return (
                    speller.word("else " * bool(then)) + speller.statement(node) + speller.word(then) + name
                )

            self._line(node, depth, intact and name.strip() == node.get("construct", ""), spell)
        if rest and (len(rest[0]) or rest[0].text or node.get("ellabel") or node.get("else_text")):
            name = f" {first.get('slabel')}" if node.get("else_name") and first.get("slabel") else ""
            intact &= first_intact or not node.get("else_name")
            self._line(
                node, depth, intact, lambda s: s.word("else") + name, "else_text", node.get("ellabel", "")
            )
            self.block(rest[0], depth + 1)
        for part in closing:
            self._comments(part, depth, part.findall(COMMENT), before=False)
        self._end(first, depth, first_intact, _END_WORDS[str(first.tag)], first.get("slabel", ""))


def _else_if(else_blocks: list[Element]) -> Element | None:
    inner = _only_statement(else_blocks[0]) if else_blocks else None
    is_chained = (
        inner is not None and inner.tag == "SgIfStmt" and inner.get("end") == "0" and inner.get("then") != "0"
    )
    if inner is None or not is_chained or inner.get("slabel") or inner.get("elabel"):
        return None
    outer = else_blocks[0].getparent()
    return None if outer is not None and outer.get("ellabel") else inner


def _named(node: Element) -> str:
    return f"{node.get('slabel')}: " if node.get("slabel") else ""
