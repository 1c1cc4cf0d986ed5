"""Expressions on the fast path: each bracketed group and each run of operators is a shape of its own.

A finished piece of XML is an atom, and stands in the text as `@` and its number. fparser sees only what
is left, such as `a * b + c`, and sees each such shape once.
"""

import re
from functools import cache

from xevolver.fortran.grammar import markup
from xevolver.fortran.grammar.expressions import binary, constructor, expression, implied_do, literal
from xevolver.fortran.grammar.library import NoMatch
from xevolver.fortran.grammar.markup import ASTERISK, element, expression_list, variable
from xevolver.fortran.lexical import NAME, NUMBER, STRING
from xevolver.fortran.operators import BINARY, LOGICAL_EQUALITY, SYNONYMS, UNARY, Level

ATOM = r"@\d+"
LOGICAL = r"(?i:\.(?:true|false)\.)(?:_\w+)?"
_STRING = re.compile(rf"(?:(?<![\w$])(?:\w+_|[BOZXbozx]))?(?:{STRING})")
_GROUP = re.compile(rf"(?<![\w$@)\]])({ATOM}|{NAME})?(?:\(([^()\[\]]*+)\)|\[([^()\[\]]*+)\])")
_OPERAND = re.compile(rf"(?:(?!{LOGICAL})(\.[A-Za-z]+\.))|({ATOM}|{NAME}|{NUMBER}|{LOGICAL})")
_ADJACENT_WORDS = re.compile(r"[\w$]\s+[\w$@]")
_KEYWORD_VALUE = re.compile(rf"({NAME})=(?![=>])(.*)")
_OPERATOR = re.compile(r"\.[a-z]+\.|\*\*|//|[=/<>]=|.")
_SLOT = re.compile(r'<SgVarRefExp name="p(\d+)"/>')
_LONGEST_SHAPE = 5
"""Longer runs are cut at their loosest operator, so that shapes stay few and fparser's recursion shallow."""


class Atoms:
    def __init__(self) -> None:
        self.xml: list[str] = []
        self._by_text: dict[str, str] = {}

    def __getitem__(self, atom: str) -> str:
        return self.xml[int(atom[1:])]

    def add(self, xml: str) -> str:
        self.xml.append(xml)
        return f"@{len(self.xml) - 1}"

    def hide_strings(self, code: str) -> str:
        return _STRING.sub(lambda string: self.add(literal(string[0])), code)

    def fold(self, code: str) -> str:
        """The code without blanks, and with an atom for every bracketed group and the name before it."""
        if " " in code:
            if _ADJACENT_WORDS.search(code):
                raise NoMatch(code)
            code = code.replace(" ", "")
        while "(" in code or "[" in code:
            code, count = _GROUP.subn(self._group, code)
            if not count:
                raise NoMatch(code)
        return code

    def atom_of(self, folded: str) -> str:
        """One atom for a folded expression."""
        atom = self._by_text.get(folded)
        if atom is None:
            atom = self._by_text[folded] = self.add(self._expression(folded))
        return atom

    def arguments(self, folded: str) -> list[str]:
        return [self._argument(item) for item in folded.split(",")] if folded else []

    def _value(self, folded: str) -> str:
        return self[self.atom_of(folded)]

    def _group(self, group: re.Match[str]) -> str:
        atom = self._by_text.get(group[0])
        if atom is None:
            atom = self._by_text[group[0]] = self.add(self._bracketed(*group.groups()))
        return atom

    def _bracketed(self, head: str | None, in_round: str | None, in_square: str | None) -> str:
        if in_square is not None:
            if head:
                return element(
                    "SgCAFCoExpression", self._value(head), expression_list(*self.arguments(in_square))
                )
            return constructor(self._values(in_square), square=True)
        assert in_round is not None
        if head:
            return markup.reference(self._value(head), self.arguments(in_round))
        if in_round.startswith("/") and in_round.endswith("/"):
            return constructor(self._values(in_round[1:-1]), square=False)
        items = in_round.split(",")
        for position in (len(items) - 2, len(items) - 3):
            if position > 0 and (control := _KEYWORD_VALUE.fullmatch(items[position])):
                bounds = [self._value(bound) for bound in (control[2], *items[position + 1 :])]
                return implied_do(
                    [self._value(item) for item in items[:position]], variable(control[1]), bounds
                )
        if len(items) == 2:
            return element("SgComplexVal", *map(self._value, items))
        return markup.parenthesised(self._value(in_round))

    def _values(self, folded: str) -> list[str]:
        return [self._value(item) for item in folded.split(",")] if folded else []

    def _argument(self, item: str) -> str:
        if "=" in item and (named := _KEYWORD_VALUE.fullmatch(item)):
            return markup.keyword_argument(named[1], self._argument(named[2]))
        if ":" in item:
            bounds = [self._argument(bound) if bound else None for bound in item.split(":")]
            if len(bounds) > 3:
                raise NoMatch(item)
            return markup.triplet(*bounds)
        if item.startswith("*"):
            return (
                markup.label(item[1:])
                if item[1:].isdecimal()
                else (ASTERISK if item == "*" else self._value(item))
            )
        return self._value(item)

    def _expression(self, folded: str) -> str:
        gaps, operands = [""], []
        parts = _OPERAND.split(folded)
        for position in range(0, len(parts) - 1, 3):
            before, dotted, operand = parts[position : position + 3]
            gaps[-1] += before + (dotted or "").lower()
            if operand:
                operands.append(self._operand(operand))
                gaps.append("")
        if gaps.pop() or parts[-1] or not operands or not all(gaps[1:]):
            raise NoMatch(folded)
        return _combine(gaps, operands)

    def _operand(self, token: str) -> str:
        if token[0] == "@":
            return self[token]
        return literal(token) if token[0] in ".0123456789" else variable(token)


def _combine(gaps: list[str], operands: list[str]) -> str:
    """Each gap holds the operators before the operand of the same position."""
    if len(operands) == 1 and not gaps[0]:
        return operands[0]
    if len(operands) > _LONGEST_SHAPE:
        levels = [_level(gap, BINARY) for gap in gaps[1:]]
        loosest = min(levels)
        if Level.DEFINED_BINARY < loosest < Level.POWER and (
            not gaps[0] or _level(gaps[0], UNARY) >= loosest
        ):
            cuts = [position for position, level in enumerate(levels, 1) if level == loosest]
            xml = _combine(gaps[: cuts[0]], operands[: cuts[0]])
            for start, end in zip(cuts, [*cuts[1:], len(operands)], strict=True):
                operator = _OPERATOR.findall(gaps[start])[0]
                rest = [gaps[start][len(operator) :], *gaps[start + 1 : end]]
                if rest[0] and _level(rest[0], UNARY) <= loosest:
                    raise NoMatch(gaps[start])
                xml = binary(operator, xml, _combine(rest, operands[start:end]))
            return xml
    return _template(tuple(gaps)).format(*operands)


def _level(gap: str, table: dict[str, tuple[str, Level]]) -> Level:
    operator = _OPERATOR.findall(gap)[0]
    operator = SYNONYMS.get(operator, operator)
    if operator in LOGICAL_EQUALITY:
        return Level.EQUIVALENCE
    return table[operator][1] if operator in table else Level.DEFINED_BINARY


@cache
def _template(gaps: tuple[str, ...]) -> str:
    words = [f"{' '.join(_OPERATOR.findall(gap))} p{position}" for position, gap in enumerate(gaps)]
    return _SLOT.sub(r"{\1}", expression(" ".join(words)))
