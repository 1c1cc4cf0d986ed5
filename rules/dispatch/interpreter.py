"""A loop around a `switch`, and the code that leads from one handler to the next.

The loop and its switch always stay. A handler gets a copy of the way round the loop, and whatever the copy
cannot deal with goes to the switch. So `default`, fall-through and unforeseen opcodes need no care.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from xevolver.api import (
    BLOCK,
    CASES,
    COMMENT,
    VERBATIM,
    AnyLoop,
    Element,
    Expr,
    ForLoop,
    Refusal,
    Site,
    Statement,
    assignment,
    branches_of,
    node,
    view,
)

from .copying import SWITCH, Names, bound_to, hides_state, is_conditional, jump_word, obstacle

LABEL = "SgLabelStatement"
Change = Callable[[Statement], Sequence[Statement]]


class Exit(NamedTuple):
    """A jump by which a handler goes on to the next instruction."""

    jump: Statement | None
    """None at the end of the switch."""
    word: str
    """`break`, `continue`, or `goto` for one that leads straight to the switch."""
    place: Statement
    """The jump, or the blocks that it ends, so that new code stands outside their declarations. With no
    jump, the last statement."""


def label(name: str) -> Statement:
    return Statement(node(LABEL, slabel=name))


def goto(name: str) -> Statement:
    return Statement(node("SgGotoStatement", slabel=name))


def body_of(arm: Element) -> list[Statement]:
    return Statement(arm).blocks[0]


def last_of(statements: Sequence[Statement]) -> Statement | None:
    """Looking into a block at the end."""
    last = statements[-1] if statements else None
    return last_of(last.blocks[0]) if last and last.element.tag == BLOCK else last


class Interpreter:
    def __init__(self, loop: AnyLoop, site: Site) -> None:
        if not site.is_c:
            raise Refusal("only C has the jumps that it needs", loop)
        if site.facts.directives(loop).lines:
            raise Refusal("the loop has an OpenMP or OpenACC directive", loop)
        self.loop, self.site = loop, site
        self.switch = self._switch()
        at = loop.body.index(self.switch)
        self.before, self.after = loop.body[:at], loop.body[at + 1 :]
        self.arms = [arm.element for arm in self.switch.blocks[0] if arm.element.tag in CASES]
        self.changes: dict[Element, Change] = {}
        self._selector = Expr(self.switch.element[0][0])
        self._is_variable = self._is_plain_variable(self._selector)
        self.opcode = self._selector if self._is_variable else site.fresh_name("opcode")
        is_labelled = self._is_variable and self.before and self.before[-1].element.tag == LABEL
        self._own_label = self.before.pop() if is_labelled else None
        given = self._own_label.element.get("slabel") if self._own_label else None
        self.by_switch = given or site.fresh_name("by_switch").name
        """The label before the switch."""
        self._done = ""
        if self._own_label and self.switch.element.find(".//SgGotoStatement/SgPntrArrRefExp") is not None:
            raise Refusal("the loop is threaded already", loop, "put `dispatch fuse` above `dispatch thread`")
        self._require_copyable()

    def _switch(self) -> Statement:
        found = [statement for statement in self.loop.body if statement.element.tag == SWITCH]
        if not found:
            is_hidden = any(
                statement.element.tag == VERBATIM and statement.blocks for statement in self.loop.body
            )
            hint = "write out the macros for `switch` and `case`" if is_hidden else None
            raise Refusal("the loop has no switch directly in its body", self.loop, hint)
        switch = max(found, key=lambda statement: len(statement.blocks[0]))
        element = switch.element
        if (
            element[0].tag == VERBATIM
            or is_conditional(element, self.loop.block, self.site)
            or self._has_lines(element)
        ):
            raise Refusal("a macro or an #if hides what the switch selects by", switch)
        return switch

    def _has_lines(self, statement: Element) -> bool:
        return any(self.site.program.loose_code(line) for line in statement.iterchildren(COMMENT))

    def _is_plain_variable(self, expression: Expr) -> bool:
        if not expression.name or self.site.program.expander.used_by(expression.element):
            return False
        return not self.site.facts.symbol(expression).flags & {"volatile", "unknown", "global", "save"}

    # The way round the loop.

    @cached_property
    def _header(self) -> tuple[Statement | None, Expr | None]:
        """Its step and its test."""
        if isinstance(self.loop, ForLoop):
            return self.loop.advance, self.loop.test
        holder = self.loop.element.find("SgExprStatement")
        if holder is None:
            raise Refusal("the loop's condition is not C until its macros are expanded", self.loop)
        return None, Expr(holder[0])

    def _require_copyable(self) -> None:
        code = [s for s in self.before if s.element.get("storage_modifier") != "3"] + self.after
        found = obstacle(code, self.site)
        for statement in self.before:
            found = found or self._declaration_obstacle(statement)
        step, test = self._header
        if any(part and hides_state(part, self.site) for part in (step, test, self._selector)):
            found = found or (self.loop, "its header may hold a jump or a static variable")
        if found:
            message = f"each handler needs a copy of this statement, but {found[1]}"
            raise Refusal(message, found[0], "move it out of the loop, or into a function")

    def _declaration_obstacle(self, statement: Statement) -> tuple[Statement, str] | None:
        element = statement.element
        if element.get("storage_modifier") in ("2", "3"):
            return None
        if element.find(".//SgCompoundLiteralExp") is not None:
            return statement, "its compound literal would not outlive the copy"
        if element.tag == "SgTypedefDeclaration" and needs_unwinding(element, self.site):
            return statement, "its type has a new size on each trip"
        if element.tag != "SgVariableDeclaration":
            is_hidden = element.tag in (VERBATIM, "SgExprStatement") and self.site.program.declares(element)
            return (statement, "a macro in it may declare a variable") if is_hidden else None
        if needs_unwinding(element, self.site):
            return statement, "its variable needs code at the end of each trip"
        entity = element.find("SgInitializedName")
        assert entity is not None
        if "Initializer" not in str(entity[0].tag):
            return None
        symbol = self.site.program.symbol(entity.get("name", ""), element)
        type = entity[-1] if _const_of(entity) is None else entity[-1][0]
        is_fixed = self.site.program.has_const_part(type, element)
        if is_fixed or symbol.shape is not None or entity[0].tag != "SgAssignInitializer":
            return statement, "its initializer cannot become an assignment"
        return None

    @cached_property
    def _names(self) -> dict[str, Names]:
        step, test = self._header
        header = ([self.loop.element[2]] if step else []) + ([test.element] if test else [])
        fetch = [*(statement.element for statement in self.before), self._selector.element]
        after = [statement.element for statement in self.after]
        parts = {
            "goto": [self._selector.element],
            "continue": header + fetch,
            "break": after + header + fetch,
        }
        return {word: Names(code, self.site, self.loop.element, after) for word, code in parts.items()}

    def way_round(self, word: str) -> list[Statement]:
        """What runs between such a jump and the switch."""
        if word == "goto":
            return []
        site, (step, test) = self.site, self._header
        code = site.scoped(self._copy(self.after)) if word == "break" else []
        code += [step] if step else []
        if test and not site.program.constant(test.element, self.loop.element):
            code += site.statements("if (!({test}))\n  goto {done};", test=test, done=self._exit_label())
        code += self._copy(self.before, shares_variables=True)
        return code if self._is_variable else [*code, assignment(self.opcode, site.sealed(self._selector))]

    def _exit_label(self) -> str:
        self._done = self._done or self.site.fresh_name("loop_end").name
        return self._done

    def _copy(self, statements: Sequence[Statement], shares_variables: bool = False) -> list[Statement]:
        replacing: dict[Element, list[Statement]] = {}
        for statement in statements if shares_variables else ():
            element = statement.element
            if element.tag == LABEL or str(element.tag).endswith("Declaration"):
                replacing[element] = self._initialisation(element)
                if not replacing[element] and any("#" in (line.text or "") for line in element.iter(COMMENT)):
                    replacing[element] = [Statement(node("SgNullStatement"))]
        for inner in (inner for statement in statements for inner in statement.walk()):
            if (
                jump_word(inner, self.site) == "break"
                and bound_to(inner.element, "break") is self.loop.element
            ):
                replacing[inner.element] = [goto(self._exit_label())]
        return self.site.copy(statements, replacing=replacing, remarks=False)

    def _initialisation(self, declaration: Element) -> list[Statement]:
        entity = declaration.find("SgInitializedName[SgAssignInitializer]")
        if entity is None or declaration.get("storage_modifier") == "3":
            return []
        if _const_of(entity) is not None:
            self.changes[declaration] = _without_const
        return [assignment(Expr.variable(entity.get("name", "")), Expr(entity[0][0]))]

    # Handlers.

    def exits(self) -> Iterator[Exit]:
        """Those where a copy of the way round would mean the same. Any other still takes the loop itself."""
        for statement in self.switch.walk():
            word, element = jump_word(statement, self.site), statement.element
            if element.tag == "SgGotoStatement" and element.get("slabel") == self.by_switch:
                word = "goto"
            elif not word or bound_to(element, word) is not self._holder(word):
                continue
            place = self._outermost_ended(element)
            if self._can_go_round(word, place):
                yield Exit(statement, word, view(place))

    def exit_at_end(self) -> Exit | None:
        """For a last handler that runs off the end of the switch."""
        last = body_of(self.arms[-1])[-1:]
        is_last = self.switch.blocks[0][-1].element is self.arms[-1]
        if not (last and is_last) or is_conditional(last[0].element, self.switch.element, self.site):
            return None
        return Exit(None, "break", last[0]) if self._can_go_round("break", last[0].element) else None

    def _can_go_round(self, word: str, place: Element) -> bool:
        return self._names[word].hold_at(next(place.iterancestors())) and self._can_leave(place)

    def _holder(self, word: str) -> Element:
        return self.switch.element if word == "break" else self.loop.element

    def _outermost_ended(self, jump: Element) -> Element:
        place = jump
        for block in jump.iterancestors():
            outer = next(block.iterancestors())
            is_last = block.tag == BLOCK and Statement(block).blocks[0][-1].element is place
            if not (is_last and outer.tag == BLOCK) or is_conditional(jump, block, self.site):
                break
            place = block
        return place

    def _can_leave(self, place: Element) -> bool:
        """A computed `goto` neither frees an array nor runs a cleanup, and may not leave an expression."""
        for outer in place.iterancestors():
            if outer is self.switch.element:
                break
            is_scope = outer.tag in (BLOCK, "SgForStatement")
            declarations = outer.xpath("SgVariableDeclaration | SgForInitStatement/*") if is_scope else []
            if outer.tag in ("SgStatementExpression", VERBATIM, "SgFunctionDefinition"):
                return False
            if any(needs_unwinding(declaration, self.site) for declaration in declarations):
                return False
        return True

    def leave_by(self, exit: Exit, ending: Sequence[Statement]) -> None:
        """Put the way round and this ending in place of an exit."""
        code = [*self.way_round(exit.word), *ending]
        if exit.jump == exit.place:
            self.changes[exit.place.element] = lambda _: code
            return
        if exit.jump:
            self.changes[exit.jump.element] = lambda _: []
        self.changes[exit.place.element] = lambda last: [last, *code]

    def mark(self, arm: Element, stem: str) -> str:
        """Give a handler a label."""
        name = self.site.fresh_name(stem).name

        def labelled(old: Statement) -> list[Statement]:
            twin = old.twin()
            next(twin.element.iterchildren(BLOCK)).insert(0, label(name).element)
            return [twin]

        self.changes[arm] = labelled
        return name

    def rewritten(self, declarations: Sequence[Statement] = ()) -> list[Statement]:
        """The loop with all changes, and with these after its own declarations."""
        site, declared, start = self.site, [], []
        if not self._is_variable:
            type = site.type_of(self._selector) or f"__typeof__(+({site.text(self._selector)}))"
            declared = site.statements("{type} {name};", type=type, name=self.opcode.name)
            start = [assignment(self.opcode, site.sealed(self._selector))]

        def on_opcode(switch: Statement) -> list[Statement]:
            twin = switch.twin()
            twin.element[0][0] = self.opcode.copy()
            return [*start, label(self.by_switch), twin]

        if not self._own_label:
            self.changes[self.switch.element] = on_opcode
        [loop] = site.edited([self.loop], self.changes)
        block, count = next(loop.element.iterchildren(BLOCK)), self._declaring_count()
        at = block.index(loop.blocks[0][count - 1].element) + 1 if count else 0
        block[at:at] = [statement.element for statement in declarations]
        # In C89 it must not follow a statement, so it comes first if its type allows.
        is_free = site.type_of(self._selector) and block.find("SgTypedefDeclaration") is None
        at = 0 if is_free else at
        block[at:at] = [statement.element for statement in declared]
        return [loop, *[label(self._done)] * bool(self._done)]

    def _declaring_count(self) -> int:
        """How many statements hold the declarations before the switch, and any #if around them."""
        branches = branches_of([self.loop.block])
        count = max((n for n, s in enumerate(self.before, 1) if s.declares), default=0)
        for statement in self.before[count:]:
            if not branches.get(
                next(iter(statement.element.xpath(f"{COMMENT}[@pos='2']")), statement.element)
            ):
                break
            count += 1
        return count


def needs_unwinding(declaration: Element, site: Site) -> bool:
    """Whether it may declare an array of variable length, or a variable with a cleanup function."""
    program = site.program
    words = " ".join(declaration.xpath(".//@suffix | .//@specifiers | .//@word"))
    if re.search("cleanup", " ".join([words, *program.expander.texts(words)])):
        return True
    names = (name for size in program.array_sizes(declaration) for name in size.iter("SgVarRefExp"))
    return any("parameter" not in program.symbol(name.get("name", ""), name).flags for name in names)


def _const_of(entity: Element) -> Element | None:
    type = entity[-1]
    return type if type.tag == "SgModifierType" and type.get("cv_modifier") == "2" else None


def _without_const(declaration: Statement) -> list[Statement]:
    twin = declaration.twin()
    for entity in twin.element.iterchildren("SgInitializedName"):
        entity[-1] = entity[-1][0]
    return [twin]
