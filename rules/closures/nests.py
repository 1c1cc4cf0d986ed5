"""The nested functions of one outermost function, and what each needs of the functions around it."""

import re
from collections import defaultdict
from collections.abc import Iterator

from xevolver.api import (
    CALL,
    COMMENT,
    ENTITY,
    NAMES,
    Element,
    Refusal,
    branches_of,
    is_member,
    name_of,
    parent_of,
)

from . import syntax as c
from .sources import SELECTION, Sources, has_linkage, words_in

_DECLARED = (
    rf"(?:{SELECTION}|\b(?!return|else|sizeof|case)[A-Za-z_]\w*\s[\s*]*)\s*{{0}}\b(?!\s*\()|\b{{0}}\s*:"
)
_STRINGIFIED = re.compile(r"#\s*\$|\$\s*##")


def home_of(entity: Element) -> Element:
    home = c.function_around(entity)
    assert home is not None
    return home


def is_automatic(entity: Element) -> bool:
    """A variable or a parameter of which each call has its own."""
    is_variable = entity.tag == ENTITY and (c.is_parameter(entity) or parent_of(entity).tag == c.VARIABLES)
    return is_variable and c.storage_of(entity) not in (c.STATIC, c.EXTERN)


def is_called(name: Element) -> bool:
    return parent_of(name).tag == CALL and parent_of(name)[0] is name


def names_in(code: Element) -> Iterator[Element]:
    return code.iter(*NAMES, "SgTypedefType", *c.TAG_TYPES)


class Nest:
    def __init__(self, top: Element, sources: Sources) -> None:
        self.top, self.sources = top, sources
        self.functions = [found for found in top.iterdescendants(c.FUNCTION) if c.has_body(found)]
        self.uses: dict[Element, list[Element]] = defaultdict(list)
        """The names that stand for each local entity."""
        self.spelt: dict[Element, list[Element]] = defaultdict(list)
        """The places where an entity's name cannot be changed: in macros, and in code that is not parsed."""
        self.branches = branches_of([c.body_of(top)])
        for name in names_in(top):
            if (entity := sources.local(name)) is not None:
                self.uses[entity].append(name)
        self._find_spellings()
        self.needs: dict[Element, dict[Element, None]] = {function: {} for function in self.functions}
        """The outer variables that each may use while it runs, and the functions whose closures it may."""
        self._find_needs()
        for function in self.functions:
            self._require_movable(function)

    def _find_spellings(self) -> None:
        sources = self.sources
        for at, text in sources.hidden(self.top):
            found = [e for word in sorted(words_in(_unselected(text))) for e in sources.lookup(word, at)]
            if is_called(at) and _STRINGIFIED.search(text) and name_of(at) != "assert":
                found += (entity for name in names_in(parent_of(at)[1]) for entity in sources.entities(name))
            for entity in found:
                if sources.file(entity) and c.function_around(entity) is not None:
                    self.spelt[entity].append(at)

    def places(self, entity: Element) -> list[Element]:
        return self.uses.get(entity, []) + self.spelt.get(entity, [])

    def outer_entities(self, function: Element) -> list[Element]:
        """Those of the functions around it that it, or a function in it, names."""
        inside = set(function.iter())
        known = dict.fromkeys([*self.uses, *self.spelt])
        return [e for e in known if home_of(e) not in inside and not inside.isdisjoint(self.places(e))]

    def _find_needs(self) -> None:
        outer = {function: self.outer_entities(function) for function in self.functions}
        total = -1
        while total < (total := sum(map(len, self.needs.values()))):
            for function, needs in self.needs.items():
                inside = set(function.iter())
                for entity in outer[function]:
                    if is_automatic(entity):
                        needs[entity] = None
                    for use in self.uses[entity] if entity in self.needs else ():
                        needs |= self.needs_of(use) if use in inside else {}

    def needs_of(self, use: Element) -> dict[Element, None]:
        """What must be ready for this use of a nested function."""
        function = self.sources.entities(use)[0]
        needs = self.needs[function]
        return needs | {function: None} if needs and not is_called(use) else dict(needs)

    def closures(self) -> list[Element]:
        """The uses as values of the functions that have an environment."""
        return [use for f in self.functions if self.needs[f] for use in self.uses[f] if not is_called(use)]

    def require_unconditional(self, entity: Element) -> None:
        if any(self.branches.get(outer) for outer in (entity, *entity.iterancestors())):
            message = f"{c.key_of(entity)} must leave its function, but is declared under an #if"
            raise Refusal(
                message, entity, "put the #if around the outermost function, or inside the inner one"
            )

    def require_macros_kept(self, code: Element, is_moved_up: bool) -> None:
        """Declarations go before the outermost function, and definitions after it."""
        texts = [*code.xpath("descendant-or-self::*/@name"), *(text for _, text in self.sources.hidden(code))]
        start = int(code.xpath("string(ancestor-or-self::*[@line][1]/@line)") or 0)
        for line in c.body_of(self.top).iter(COMMENT):
            found = re.match(r"\s*#\s*(?:(?:define|undef)\s+(\w+)|include)", line.text or "")
            is_passed = (
                int(line.get("line", "0")) < start
            ) == is_moved_up and code not in line.iterancestors()
            if found and is_passed and (not found[1] or found[1] in words_in(" ".join(texts))):
                message = "code that must leave this function would pass a cpp line that may matter to it"
                raise Refusal(message, [code, line], "move the line out of the function")

    def _require_movable(self, function: Element) -> None:
        name = name_of(function)
        if function.get("verbatim") or function.get("old"):
            raise Refusal(f"the header of {name} is not a plain prototype", function, "write it as one")
        self.require_unconditional(function)
        self.require_macros_kept(function, is_moved_up=False)
        self.require_macros_kept(function[0], is_moved_up=True)
        self._require_plain_captures(function)
        labels = {label.get("slabel") for label in function.iter("SgLabelStatement")}
        jumps = [(jump, jump.get("slabel")) for jump in function.iter("SgGotoStatement", "SgLabelRefExp")]
        for at, text in self.sources.hidden(function):
            jumps += ((at, label) for label in re.findall(r"\bgoto\s+(\w+)", text) if f"{label}:" not in text)
        for jump, label in jumps:
            if label and label not in labels:
                hint = "return a status, or use setjmp and longjmp"
                raise Refusal(f"{name} jumps to the label {label} of a function around it", jump, hint)

    def _require_plain_captures(self, function: Element) -> None:
        sources, inside = self.sources, set(function.iter())
        names = [(c.key_of(name), name) for name in names_in(function) if not is_member(name)]
        names += ((word, at) for at, text in sources.hidden(function) for word in words_in(_unselected(text)))
        for name, at in names:
            home = sources.declaring_in_macro(name, at)
            if home is not None and home not in inside:
                message = f"{name_of(function)} uses {name}, which a macro or unparsed code declares"
                raise Refusal(message, at, "write the declaration out")
        for loop in function.iter("SgForStatement"):
            for index in loop.iterfind("SgForInitStatement/*/SgAssignOp/SgVarRefExp[1]"):
                entity = sources.local(index)
                if (
                    entity is not None
                    and entity not in inside
                    and sources.program(loop).loop_directives(loop).lines
                ):
                    message = f"the index of a parallel loop is the outer {name_of(index)}"
                    raise Refusal(message, loop, "declare it in the loop")

    def require_definable(self, entity: Element, function: Element) -> None:
        """In this function its name is to be a macro, so it must mean nothing else there."""
        name = name_of(entity)
        others = (e for e in function.iter() if name in (e.get("name"), e.get("slabel"), e.get("parameter")))
        clashes = [other for other in others if other not in self.uses[entity]]
        pattern = re.compile(_DECLARED.format(name))
        for at, text in self.sources.hidden(function):
            if at.tag == "SgPragma" and name in words_in(text):
                hint = f"leave it out if it is shared, or else copy {name} to a local variable"
                raise Refusal(f"a directive names {name}, which belongs to an outer function", at, hint)
            clashes += [at] * bool(pattern.search(text))
        if clashes:
            message = f"a macro or unparsed code uses the outer {name}, and that name has another use here"
            raise Refusal(message, clashes[0], f"rename one of them, or copy {name} to a local variable")


def _unselected(text: str) -> str:
    return re.sub(rf"{SELECTION}[A-Za-z_]\w*", " ", text)


def is_shared_declaration(entity: Element) -> bool:
    """A type, a constant, or something else that does not belong to one call."""
    return has_linkage(entity) or not (is_automatic(entity) or c.is_nested(entity))
