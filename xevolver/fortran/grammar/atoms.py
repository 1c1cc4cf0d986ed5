"""Expressions on the fast path: bracketed groups are read innermost first, and each distinct one once.

A finished piece of XML is an atom, and stands in the text as its number between two `@`. What is left between
brackets and commas is a flat run such as `a*@3@+c`, which the operators' precedence alone decides.
"""

import re
from functools import cache

from xevolver.fortran.grammar import markup
from xevolver.fortran.grammar.expressions import binary, constructor, implied_do, literal, unary
from xevolver.fortran.grammar.library import NoMatch
from xevolver.fortran.grammar.markup import ASTERISK, element, expression_list, variable
from xevolver.fortran.lexical import DOTTED, KEYWORD_VALUE, NAME, NUMBER, STRING, bracket_depth
from xevolver.fortran.operators import BINARY, LOGICAL_EQUALITY, SYNONYMS, UNARY, Level
from xevolver.tree.xmlio import MAX_DEPTH

ATOM = r"@\d+@"
LOGICAL = r"(?i:\.(?:true|false)\.)(?:_\w+)?"
_STRING = re.compile(rf"""(?:(?<![\w$])(?=\w++['"])(?:\w+_|[BOZXbozx]))?(?:{STRING})""")
_GROUP = re.compile(rf"(?<![\w$@)\]])({ATOM}|{NAME})?(?:\(([^()\[\]]*+)\)|\[([^()\[\]]*+)\])")
_TOKEN = re.compile(rf"({ATOM}|{NAME}|{NUMBER}|{LOGICAL})|({DOTTED}|\*\*|//|[=/<>]=|.)")
_ADJACENT_WORDS = re.compile(r" (?<=[\w$] ) *+[\w$@]")


class TooDeep(Exception):
    """No tree could hold the expression, and building its XML would take quadratic time."""


class Atoms:
    def __init__(self) -> None:
        self.xml: dict[str, str] = {}
        """For each atom, and for each folded expression that has been read."""
        self._by_text: dict[str, str] = {}
        self._arguments: dict[str, str] = {}

    def clear(self) -> None:
        self.xml.clear()
        self._by_text.clear()
        self._arguments.clear()

    def add(self, xml: str) -> str:
        atom = f"@{len(self.xml)}@"
        self.xml[atom] = xml
        return atom

    def hide_strings(self, code: str) -> str:
        return _STRING.sub(lambda string: self.add(literal(string[0])), code)

    def fold(self, code: str) -> str:
        """The code without blanks, and with an atom for every bracketed group and the name before it."""
        if " " in code:
            if _ADJACENT_WORDS.search(code):
                raise NoMatch(code)
            code = code.replace(" ", "")
        if len(code) > MAX_DEPTH and bracket_depth(code) > MAX_DEPTH:
            raise TooDeep
        while "(" in code or "[" in code:
            code, count = _GROUP.subn(self._group, code)
            if not count:
                raise NoMatch(code)
        return code

    def atom_of(self, folded: str) -> str:
        """One atom for a folded expression."""
        atom = self._by_text.get(folded)
        if atom is None:
            atom = self._by_text[folded] = self.add(self._value(folded))
        return atom

    def arguments(self, folded: str) -> list[str]:
        known = self._arguments
        items = folded.split(",") if folded else []
        return [known.get(item) or known.setdefault(item, self._argument(item)) for item in items]

    def _value(self, folded: str) -> str:
        xml = self.xml.get(folded)
        if xml is None:
            xml = self.xml[folded] = variable(folded) if folded.isidentifier() else self._expression(folded)
        return xml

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
            if position > 0 and (control := KEYWORD_VALUE.fullmatch(items[position])):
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
        if "=" in item and (named := KEYWORD_VALUE.fullmatch(item)):
            return markup.keyword_argument(named[1], self._argument(named[2]))
        if ":" in item:
            bounds = [self._argument(bound) if bound else None for bound in item.split(":")]
            if len(bounds) > 3:
                raise NoMatch(item)
            return markup.triplet(*bounds)
        if item == "*" or (item.startswith("*") and item[1:].isdecimal()):
            return ASTERISK if item == "*" else markup.label(item[1:])
        return self._value(item)

    def _expression(self, folded: str) -> str:
        """Operator-precedence parsing, without recursion, since a sum may have thousands of terms."""
        operands: list[tuple[str, int]] = []
        """Each with its depth."""
        waiting: list[tuple[Level, str, bool]] = []

        def apply_from(weakest: int) -> None:
            while waiting and waiting[-1][0] >= weakest:
                level, operator, is_unary = waiting.pop()
                if level == weakest == Level.RELATION:
                    raise NoMatch(folded)
                last, depth = operands.pop()
                if is_unary:
                    operands.append((unary(operator, last), depth + 1))
                else:
                    first, other = operands.pop()
                    operands.append((binary(operator, first, last), max(depth, other) + 1))
                if operands[-1][1] > MAX_DEPTH:
                    raise TooDeep

        wants_operand = True
        for operand, operator in _TOKEN.findall(folded):
            if operand:
                if not wants_operand:
                    raise NoMatch(folded)
                operands.append((self._operand(operand), 1))
            else:
                level = _level(operator, wants_operand)
                if not wants_operand:
                    apply_from(level + (operator == "**"))
                elif waiting and level <= waiting[-1][0]:
                    raise NoMatch(folded)  # Compilers do not agree on what `a*-b*c` means.
                waiting.append((level, operator, wants_operand))
            wants_operand = not operand
        if wants_operand:
            raise NoMatch(folded)
        apply_from(0)
        return operands[0][0]

    def _operand(self, token: str) -> str:
        if token[0] == "@":
            return self.xml[token]
        return literal(token) if token[0] in ".0123456789" else variable(token)


@cache
def _level(operator: str, is_unary: bool) -> Level:
    spelling = SYNONYMS.get(operator.lower(), operator.lower())
    table = UNARY if is_unary else BINARY
    if spelling in table and spelling != "=":
        return table[spelling][1]
    if spelling in LOGICAL_EQUALITY and not is_unary:
        return Level.EQUIVALENCE
    if not re.fullmatch(DOTTED, spelling) or spelling in BINARY | UNARY | LOGICAL_EQUALITY:
        raise NoMatch(operator)
    return Level.DEFINED_UNARY if is_unary else Level.DEFINED_BINARY
