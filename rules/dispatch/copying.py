"""Whether C statements mean the same when they are copied to another place in their function."""

import re
from collections.abc import Iterable, Iterator, Sequence

from xevolver.api import (
    BLOCK,
    CASES,
    COMMENT,
    VERBATIM,
    Element,
    Expr,
    LooseCode,
    Site,
    Statement,
    branches_of,
    is_member,
)

LOOPS = ("SgForStatement", "SgWhileStmt", "SgDoWhileStmt")
SWITCH = "SgSwitchStatement"
JUMPS = {"SgBreakStmt": "break", "SgContinueStmt": "continue"}
_DEFINITION = re.compile(r"\s*#\s*(?:define|undef)\s+(\w+)")
_LASTING = re.compile(r"\b(?:static|__label__|_Pragma)\b|(?:^|[;{}])\s*(?!default)\w+\s*:")
_LEAVING = re.compile(r"\b(?:break|continue|case|default)\b")


def own_text(statement: Statement, site: Site) -> str:
    return "" if statement.element.tag == BLOCK else site.text(statement)


def jump_word(statement: Statement, site: Site) -> str:
    """`break` or `continue`, if it is that or a macro for that."""
    element = statement.element
    if element.tag not in ("SgExprStatement", VERBATIM) or statement.blocks:
        return JUMPS.get(str(element.tag), "")
    words = {text.strip(" ;") for text in site.program.expander.texts(site.text(statement))}
    return words.pop() if len(words) == 1 and words <= set(JUMPS.values()) else ""


def bound_to(jump: Element, word: str) -> Element | None:
    """The statement that a jump belongs to, or a macro in between, which may be a loop."""
    return next(jump.iterancestors(*LOOPS, VERBATIM, *[SWITCH] * (word == "break")), None)


def is_conditional(statement: Element, within: Element, site: Site) -> bool:
    branches = site.program.memory.answer((branches_of, within), within, lambda: branches_of([within]))
    return bool(branches.get(statement))


def obstacle(statements: Sequence[Statement], site: Site) -> tuple[Statement, str] | None:
    """What a copy would not share with the original, or would give another meaning."""
    inside = {element for top in statements for element in top.element.iter()}
    for statement in (inner for top in statements for inner in top.walk()):
        element = statement.element
        if element.get("storage_modifier") == "3":
            return statement, "it declares a static variable"
        if element.tag in CASES and next(element.iterancestors(SWITCH)) not in inside:
            return statement, "it is a case of the outer switch"
        if word := jump_word(statement, site):
            holder = bound_to(element, word)
            if holder is not None and holder.tag == VERBATIM:
                return statement, f"its {word} is in the body of a macro"
        elif _hides_control(statement, site):
            return statement, "a macro in it may hold a jump, a label or a static variable"
        for line in element.iterchildren(COMMENT):
            loose = site.program.loose_code(line)
            if loose and loose.may_jump:
                return statement, loose.why
    return None


def _hides_control(statement: Statement, site: Site) -> bool:
    """A `goto` does no harm, as its label is the same from anywhere."""
    found = site.program.loose_code(statement.element), site.program.expander.of_statement(statement.element)
    if not any(
        isinstance(loose, LooseCode) and loose.may_jump for loose in found
    ) or statement.element.tag in (*CASES, "SgLabelStatement"):
        return False
    texts = site.program.expander.texts(own_text(statement, site))
    is_whole = all(text.count("{") == text.count("}") for text in texts)
    return not (texts and is_whole) or any(map(_binds_to_place, texts))


def hides_state(code: Expr | Statement, site: Site) -> bool:
    """Whether an expression has statements in it whose copy would mean something else."""
    texts = (text for text in site.program.expander.texts(site.text(code)) if "{" in text)
    return any(map(_binds_to_place, texts))


def _binds_to_place(text: str) -> bool:
    return bool(_LASTING.search(text) or _LEAVING.search(text))


def names_in(code: Iterable[Element], site: Site) -> Iterator[tuple[str, Element]]:
    """Each name that it or its macros may use, with the place."""
    macros = site.program.expander.macros
    for element in (inner for top in code for inner in top.iter()):
        if element.tag in ("SgVarRefExp", "SgFunctionRefExp", "SgTypedefType", VERBATIM):
            text = "" if is_member(element) else element.get("name") or element.get("code", "")
            words = {*re.findall(r"[A-Za-z_]\w*", text), *macros.hidden_words(text)}
            yield from ((word, element) for word in words)
        elif element.tag in ("SgClassType", "SgEnumType"):
            yield from ((f"{kind} {element.get('name')}", element) for kind in ("struct", "union", "enum"))


class Names:
    """What the names in some code stand for, but for those that it declares itself."""

    def __init__(
        self, code: Sequence[Element], site: Site, loop: Element, scoped: Sequence[Element] = ()
    ) -> None:
        """The copy of the `scoped` statements has its own variables."""
        self._program = site.program
        inside = {element for top in code for element in top.iter()}
        own = {element for top in scoped for element in top.iter()}
        found = ((name, site.program.symbol(name, at)) for name, at in names_in(code, site))
        self._meanings = {
            (name, symbol)
            for name, symbol in found
            if symbol.owner not in inside and symbol.definition not in own
        }
        defined = (_DEFINITION.match(line.text or "") for line in loop.iterfind(f"{BLOCK}//{COMMENT}"))
        self._is_redefined = not {each[1] for each in defined if each}.isdisjoint(dict(self._meanings))

    def hold_at(self, place: Element) -> bool:
        symbol = self._program.symbol
        return not self._is_redefined and all(symbol(name, place) is meant for name, meant in self._meanings)
