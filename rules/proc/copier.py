"""Copy a procedure's code with other expressions for its names, folding constants and dropping dead code."""

import re
from collections.abc import Iterable, Sequence

from xevolver.api import (
    BLOCK,
    CALL,
    CASES,
    COMMENT,
    INDEXED,
    NAMES,
    PRAGMA,
    PROCEDURES,
    TRIPLET,
    Element,
    Expr,
    Refusal,
    Symbol,
    duplicate,
    name_of,
    node,
    parent_of,
    statement_of,
    statements_of,
)

from .body import OWN_NAME, Body, directive_text
from .rejections import Rejections
from .syntax import LABELS, LOOPS, RETURN, bracketed, is_name, is_remark, kind_of, shallow, with_kind
from .values import Value, truth

_JUMPS = ("SgGotoStatement", "SgLabelRefExp")
_WHOLE_PROCEDURE = ("SgAttributeSpecificationStatement", "SgContainsStatement", *PROCEDURES)


class Copier(Rejections):
    """A subclass says what the names stand for."""

    def __init__(self, body: Body) -> None:
        super().__init__(body)
        self.twins: dict[Element, Element] = {}
        """For the code that has survived."""
        self._is_folding = True

    def meaning(self, symbol: Symbol, use: Element) -> Element | str:
        """A name, or an expression, for this use."""
        raise NotImplementedError

    def name_in_text(self, name: str, line: Element) -> str:
        """What a word of a directive, a macro or unparsed text should become."""
        raise NotImplementedError

    # Expressions.

    def code(self, element: Element) -> Element:
        if is_name(element):
            return self.name(element)
        if not self.is_c and (kind := kind_of(element)):
            symbol = self.program.symbol(kind, self.body.place_of(element))
            new = self.meaning(symbol, Expr.variable(kind).element)
            return with_kind(element, new if isinstance(new, str) else name_of(new))
        if (folded := self._folded(element)) is not None:
            return folded
        was_folding = self._is_folding
        # A macro need not bracket its arguments.
        self._is_folding &= not (element.tag == CALL and self.program.expander.used_by(element[0]))
        twin = self.rebuilt(element)
        self._is_folding = was_folding
        self.require_accepted(element)
        return twin

    def rebuilt(self, element: Element) -> Element:
        twin = self.twins[element] = shallow(element)
        if element.tag == BLOCK:
            twin.extend(self.statements(list(element)))
        else:
            twin.extend(self._line(part) if part.tag == COMMENT else self.code(part) for part in element)
        return twin

    def name(self, use: Element) -> Element:
        if self.is_c and name_of(use) in OWN_NAME:
            return self.body.site.string(self.body.name).element
        new = self.meaning(self.body.symbol(use), use)
        if not isinstance(new, str) and new.tag in NAMES and not new.get("paren"):
            new = name_of(new)
        if isinstance(new, str):
            twin = self.rebuilt(use)
            if self.program.key(new) != self.program.key(name_of(use)):
                twin.set("name", new)
            return twin
        new = duplicate(new)
        is_operand = new.tag in (CALL, INDEXED, "SgDotExp", "SgArrowExp") or not len(new)
        is_beside_macro = self.program.expander.of_statement(statement_of(use)) is not None
        return bracketed(new) if use.get("paren") or (is_beside_macro and not is_operand) else new

    def _folded(self, element: Element) -> Element | None:
        """Only what the known values have made constant, so that the rest keeps its spelling."""
        is_operation = str(element.tag).endswith("Op") or element.tag in (CALL, "SgConditionalExp")
        if not (is_operation and self._is_folding and (self.known or self.present)):
            return None
        value = self.values.of(element)
        if isinstance(value, int) and self.values.depends_on_known(element):
            if isinstance(value, bool):
                return node("SgBoolValExp", value=str(int(value)))
            if self._is_plain_integer(element):
                return Expr.of(value).element if value >= 0 else bracketed(Expr.of(value).element)
        if element.tag in ("SgAndOp", "SgOrOp") and (not self.is_c or self._is_test(element)):
            for side, other in (element[:2], element[:2][::-1]):
                if self._decided(side) is (element.tag == "SgAndOp"):
                    return self._in_place_of(element, other)
        if element.tag == "SgConditionalExp" and len(element) == 3:
            types = [self.body.site.type_of(Expr(part)) for part in (element, element[1], element[2])]
            choice = self._decided(element[0])
            if choice is not None and types[0] and len(set(types)) == 1:
                return self._in_place_of(element, element[1 if choice else 2])
        return None

    def _in_place_of(self, whole: Element, part: Element) -> Element:
        twin = self.code(part)
        is_argument = not self.is_c and parent_of(whole).tag != "SgExprStatement" and not len(twin)
        return bracketed(twin) if is_argument or (whole.get("paren") and len(twin)) else twin

    def _is_plain_integer(self, element: Element) -> bool:
        if self.is_c:
            return self.body.site.type_of(Expr(element)) == "int"
        leaves = (leaf for leaf in element.iter("SgVarRefExp", "SgIntVal"))
        return all((self.body.site.type_of(Expr(leaf)) or "").lower() == "integer" for leaf in leaves)

    @staticmethod
    def _is_test(element: Element) -> bool:
        parent = parent_of(element)
        is_condition = parent.tag == "SgExprStatement" and parent_of(parent).tag in ("SgIfStmt", *LOOPS)
        return is_condition or parent.tag in ("SgAndOp", "SgOrOp", "SgNotOp")

    def _decided(self, test: Element) -> bool | None:
        is_decided = self._is_folding and self.values.depends_on_known(test)
        return truth(self.values.of(test)) if is_decided else None

    # Statements.

    def statements(self, elements: Sequence[Element]) -> list[Element]:
        copies: list[Element] = []
        for position, element in enumerate(elements):
            new = self.statement(element)
            copies += new
            has_returned = element.tag != RETURN and any(s.tag == RETURN for s in statements_of(new)[-1:])
            if has_returned and self._can_drop(elements[position + 1 :]):
                break
        return copies

    def statement(self, element: Element) -> list[Element]:
        if element.tag in (COMMENT, PRAGMA):
            return [self._line(element)]
        own = [Expr(part) for part in statements_of(element) if part.tag != BLOCK]
        was_folding = self._is_folding
        self._is_folding = all(self.body.site.sealed(part) is part for part in own)
        chosen = self._chosen(element)
        if chosen is None:
            self._check_text(element)
            copies = [self.code(element)]
        else:
            copies = self._in_place(element, chosen)
        self._is_folding = was_folding
        return copies

    def _check_text(self, line: Element) -> None:
        for name in sorted(self.body.hidden_in(line)):
            if self.program.key(self.name_in_text(name, line)) != name:
                raise Refusal(f"a macro or unparsed text names {name}, which the copy must change", line)

    def _line(self, line: Element) -> Element:
        """A comment or a pragma. Only what is in a directive's brackets can be a variable."""
        self._check_text(line)
        twin = duplicate(line)
        if text := directive_text(line, self.body):
            is_continued = re.match(r"(?i)\s*([!c*]\$\w{3}[^\s0]|!\$\w+\s*&)", text) or "(" not in text
            start = 5 if is_continued and text.count(")") >= text.count("(") and "," in text else 0
            start = start or max(text.find("("), 0) or len(text)
            names = re.sub(
                r"(?<![\w.$])[A-Za-z_]\w*\b(?!\s*\()(?!(?<=max):|(?<=min):)",
                lambda word: self.name_in_text(word[0], line),
                text[start:],
            )
            if names != text[start:] and line.tag == PRAGMA:
                twin[0].set("pragma", text[:start] + names)
            elif names != text[start:]:
                twin.text = text[:start] + names
                twin.attrib.pop("line", None)  # The printer continues the lines that rules make.
        return twin

    def _chosen(self, element: Element) -> list[Element] | None:
        """The statements that run, of a branch that the known values decide."""
        if element.tag not in ("SgIfStmt", "SgSwitchStatement") or not self._is_folding:
            return None
        is_marked = any(element.get(attribute) for attribute in (*LABELS, "slabel"))
        previous = element.getprevious()
        if is_marked or (previous is not None and previous.tag == PRAGMA):
            return None
        value = self.values.of(element[0][0]) if self.values.depends_on_known(element[0]) else None
        blocks = element.findall(BLOCK)
        if value is None or not self._has_plain_lines(element):
            return None
        if element.tag == "SgIfStmt":
            chosen = [part for block in blocks[0 if truth(value) else 1 :][:1] for part in block]
        elif (selected := self._selected(element, value)) is not None:
            chosen = selected
        else:
            return None
        holders = blocks if element.tag == "SgIfStmt" else blocks[0].findall(f"*/{BLOCK}")
        dead = [part for block in holders for part in block if part not in chosen]
        return chosen if self._can_drop(dead) and not self._hides_declaration(dead, element) else None

    def _hides_declaration(self, dead: list[Element], construct: Element) -> bool:
        """All the cases of a C switch are one scope."""
        is_one_scope = self.is_c and construct.tag == "SgSwitchStatement"
        return is_one_scope and any(map(self.program.declares, statements_of(dead)))

    @staticmethod
    def _has_plain_lines(construct: Element) -> bool:
        cpp = (line for line in construct.iter(COMMENT) if (line.text or "").lstrip().startswith("#"))
        return next(cpp, None) is None and all(map(is_remark, construct.iterchildren(COMMENT)))

    def _selected(self, switch: Element, value: Value) -> list[Element] | None:
        cases = statements_of(next(switch.iterchildren(BLOCK)))
        if any(case.tag not in CASES or len(case.findall(BLOCK)) != 1 for case in cases):
            return None
        matches = [self._matches(case[0], value) if case.tag == CASES[0] else False for case in cases]
        if None in matches:
            return None
        defaults = [case for case in cases if case.tag == CASES[1]]
        first = cases[matches.index(True)] if True in matches else next(iter(defaults), None)
        if first is None:
            return []
        chosen: list[Element] = []
        for case in cases[cases.index(first) :] if self.is_c else [first]:
            for part in next(case.iterchildren(BLOCK)):
                if self.is_c and part.tag == "SgBreakStmt":
                    return chosen
                if self._belongs_to(part, switch):
                    return None
                chosen.append(part)
                if self.is_c and part.tag == RETURN:
                    return chosen
        return chosen

    def _belongs_to(self, code: Element, switch: Element) -> bool:
        """Whether it has a `break` or a `case` of that switch."""
        breaks = (next(b.iterancestors(str(switch.tag), *LOOPS)) for b in code.iter("SgBreakStmt"))
        cases = (next(case.iterancestors(str(switch.tag))) for case in code.iter(*CASES))
        is_hidden = any(self.body.hidden_in(line) & {"break", "case"} for line in code.iter())
        return self.is_c and (switch in (*breaks, *cases) or is_hidden)

    def _matches(self, label: Element, value: Value) -> bool | None:
        if label.tag == "SgExprListExp":
            matches = [self._matches(item, value) for item in label]
            return None if None in matches else any(matches)
        ends = [self.values.of(end) for end in (label[:2] if label.tag == TRIPLET else [label, label])]
        if isinstance(value, int) and isinstance(ends[0], int) and isinstance(ends[1], int):
            return ends[0] <= value <= ends[1]
        return value == ends[0] if isinstance(ends[0], str) and label.tag != TRIPLET else None

    def _can_drop(self, dead: Sequence[Element]) -> bool:
        """Whether nothing else leads into these statements, or needs them."""
        parts = [part for element in dead for part in element.iter()]
        inside = set(parts)
        labels = set(_labels(part for part in parts if part.tag not in _JUMPS))
        users = (part for part in self.body.block.iter(*_JUMPS, *LOOPS) if part not in inside)
        texts = filter(None, (self.program.loose_code(p) for p in parts if p.tag in (COMMENT, "XevVerbatim")))
        cases = (next(p.iterancestors("SgSwitchStatement"), p) for p in parts if p.tag in CASES)
        return not (
            labels.intersection(_labels(users))
            or (labels and self.body.hidden & ({"goto"} | labels))
            or any(part.tag in _WHOLE_PROCEDURE for part in parts)
            or any((part.text or "").lstrip().startswith("#") for part in parts)
            or any(text.may_jump for text in texts)
            or any(switch not in inside for switch in cases)
        )

    def _in_place(self, construct: Element, chosen: list[Element]) -> list[Element]:
        copies = self.statements(chosen)
        if self.is_c and any(map(self.program.declares, statements_of(chosen))):
            return [node(BLOCK, *copies)]
        is_selected = construct.tag == "SgSwitchStatement" and not self.is_c
        for part in (p for copy in copies for p in copy.iter() if is_selected and p.get("depth")):
            part.set("depth", str(int(part.get("depth", "")) - 1))  # A CASE is a level, but is not indented.
        for branch in (s for s in copies if s.tag == "SgIfStmt" and s.get("then") == "1"):
            branch.set("end", construct.get("end", "1") if len(statements_of(copies)) == 1 else "1")
            if construct.get("then") == "0":
                branch.set("end", "1")
        return [part for part in copies if part.tag != COMMENT or not is_remark(part)]


def _labels(parts: Iterable[Element]) -> list[str]:
    found = (
        part.get(attribute) or (name_of(part) if part.tag == "SgLabelRefExp" else "")
        for part in parts
        for attribute in (*LABELS, "slabel")
    )
    return [label.lower().lstrip("0") for label in found if label]
