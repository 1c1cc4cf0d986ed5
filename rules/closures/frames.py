"""A function's frame: the structure through which its nested functions reach its variables.

It is filled in late where that is safe: in the statements that name a nested function, and with only what
that function needs. A scalar is then copied in, and back if it may have changed, so the compiler can keep
it in a register on every other path. Otherwise its address goes in once, where it is declared.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile

from xevolver.api import (
    BLOCK,
    CASES,
    COMMENT,
    ENTITY,
    Element,
    Expr,
    LooseCode,
    Refusal,
    Statement,
    duplicate,
    name_of,
    node,
    parent_of,
    statement_of,
)

from . import syntax as c
from .members import Member, is_written, member_for
from .nests import Nest, home_of, is_called
from .pairs import PAIR, Pairs, any_code

_TESTED = ("SgIfStmt", "SgWhileStmt", "SgDoWhileStmt", "SgForStatement")
_FRAMES = 2
_STARTS_THREADS = re.compile(r"\s*(omp\s+(parallel|task|teams|target|(for\s+)?simd)|acc\s+(?!data))")


def _statements(values: Iterable[Element]) -> list[Element]:
    return [node("SgExprStatement", value) for value in values]


class Frame:
    def __init__(self, owner: Element, nest: Nest, pairs: Pairs, own: str, taken: set[str]) -> None:
        """`own` is the name of its variable. `taken` has the names of the members of the frames around it."""
        self.owner, self.nest, self.pairs = owner, nest, pairs
        self.sources, self.draft = nest.sources, pairs.draft
        self.children = [f for f in nest.functions if home_of(f) is owner and nest.needs[f]]
        self.tag = self.sources.fresh(f"{name_of(owner)}_frame")
        self._own = own
        needs = dict.fromkeys(need for child in self.children for need in nest.needs[child])
        self.has_link = any(home_of(need) is not owner for need in needs)
        variables = [need for need in needs if home_of(need) is owner and need.tag == ENTITY]
        for variable in variables:
            self._require_one_of(variable)
        values = [use for child in self.children for use in nest.uses[child] if not is_called(use)]
        passed = dict.fromkeys(self.sources.entities(use)[0] for use in values)

        self._mentions: dict[Element, list[Element]] = defaultdict(list)
        """The statements and tests of its own that name its nested functions."""
        for use in (use for child in self.children for use in nest.uses[child]):
            if c.function_around(use) is owner:
                self._mentions[_unit_of(use)].append(use)
        is_plain = not self._is_threaded() and not self._has_parted_body()
        self._is_late = is_plain and all(map(self._can_fill_at, self._mentions))
        may_copy = self._is_late and not self._may_resume() and not any(map(pairs.flow.is_stored, values))

        def named(entity: Element) -> str:
            name = name_of(entity)
            name = self.sources.fresh(name) if name in taken else name
            taken.add(name)
            return name

        self.members = {v: member_for(v, named(v), may_copy, nest, pairs) for v in variables}
        self.closures = {function: named(function) for function in passed}

    @property
    def variable(self) -> Element:
        return c.variable(self._own)

    # When it can be filled in.

    def _is_threaded(self) -> bool:
        pragmas, hidden = self.owner.xpath(".//SgPragma/@pragma"), self.sources.hidden(self.owner)
        is_written = any(re.match(r"\s*(omp|acc)\b", text) for text in pragmas)
        return is_written or any("_Pragma" in text for _, text in hidden)

    def _holders(self, code: Element) -> Iterable[Element]:
        return takewhile(lambda outer: outer is not self.owner, code.iterancestors())

    def _require_one_of(self, variable: Element) -> None:
        """The threads of a call share its frame."""
        for pragma in (pragma for outer in self._holders(variable) for pragma in Statement(outer).pragmas):
            if _STARTS_THREADS.match(pragma.xpath("string(SgPragma/@pragma)")):
                message = f"each thread has its own {name_of(variable)}, which a nested function uses"
                hint = "put the construct's body in a function, which may be a nested one"
                raise Refusal(message, [variable, pragma], hint)

    def _has_parted_body(self) -> bool:
        """Whether an #if chooses the one statement that an `if` or a loop governs."""
        branches = self.nest.branches
        bodies = self.owner.xpath(f".//{BLOCK}[@braces='0']/*[not(self::{COMMENT})]")
        return any(branches.get(body, ()) != branches.get(parent_of(parent_of(body)), ()) for body in bodies)

    def _may_resume(self) -> bool:
        """After a longjmp, nothing would copy a value back."""
        texts = [*self.owner.xpath(".//@name"), *(text for _, text in self.sources.hidden(self.owner))]
        return any("setjmp" in text or "getcontext" in text for text in texts)

    def _needs(self, unit: Element) -> list[Element]:
        needs = (need for use in self._mentions[unit] for need in self.nest.needs_of(use))
        return list(dict.fromkeys(needs))

    def _can_fill_at(self, unit: Element) -> bool:
        is_test = unit.tag == "SgExprStatement" and parent_of(unit).tag in _TESTED
        if unit.tag not in ("SgExprStatement", "SgReturnStmt", c.VARIABLES):
            return False
        group = [unit] if is_test else c.group_of(unit)
        if any(part.find(".//SgStatementExpression") is not None for part in group):
            return False
        if any(outer.tag == "SgStatementExpression" for outer in self._holders(unit)):
            return False  # A statement after it might become the value.
        if any(
            re.search(r"\b(break|continue|goto)\b", t) for part in group for _, t in self.sources.hidden(part)
        ):
            return False
        loose = self.sources.program(unit).expander.of_statement(statement_of(unit))
        if isinstance(loose, LooseCode) or (
            not is_test and parent_of(unit).get("braces") == "0" and self._spills(unit)
        ):
            return False
        variables = [n for n in self._needs(unit) if n.tag == ENTITY and home_of(n) is self.owner]
        return all(
            parent_of(v) not in group and all(self.sources.lookup(name_of(v), part) == [v] for part in group)
            for v in variables
        )

    def _spills(self, body: Element) -> bool:
        """Whether braces around it might take in more than it now governs."""
        return self.sources.program(body).loose_code(body) is not None

    # The code.

    def write(self, link: tuple[str, str, str]) -> None:
        """`link` is the member for the frame around it, that frame's tag, and the pointer to it."""
        fields = [c.declaration(link[0], c.pointer(c.struct(link[1])))] if self.has_link else []
        fields += (field for member in self.members.values() for field in member.declarations())
        fields += (c.declaration(name, c.struct(PAIR)) for name in self.closures.values())
        definition = node(c.TAGGED[0], node("SgClassDefinition", *fields), name=self.tag, type="1")
        self.draft.precede(self.owner, definition, _FRAMES)
        linking = [c.assign(c.member(self.variable, link[0]), c.variable(link[2]))] if self.has_link else []
        at_entry = linking if self._is_late else linking + self._fill_early()
        for unit in self._mentions if self._is_late else ():
            self._fill_at(unit)
        self.draft.start(c.body_of(self.owner), _statements(at_entry))
        self.draft.start(c.body_of(self.owner), [c.declaration(self._own, c.struct(self.tag))])
        for member in self.members.values():
            if not member.is_value and c.storage_of(member.entity):  # A register has no address.
                holder = member.entity if c.is_parameter(member.entity) else parent_of(member.entity)
                self.draft.set(holder, storage_modifier=None)

    def _pair(self, function: Element) -> list[Element]:
        pair = c.member(self.variable, self.closures[function])
        code = any_code(self.pairs.hoisting.names[function])
        return [
            c.assign(c.member(pair, "code"), code),
            c.assign(c.member(pair, "env"), c.address(self.variable)),
        ]

    def _fill_at(self, unit: Element) -> None:
        needs = self._needs(unit)
        members = [self.members[need] for need in needs if need in self.members]
        before = [store for member in members for store in member.stores(self.variable)]
        before += (store for need in needs if need in self.closures for store in self._pair(need))
        is_test = parent_of(unit).tag in _TESTED
        inside = {element for part in ([unit] if is_test else c.group_of(unit)) for element in part.iter()}
        after = []
        for member in (m for m in members if m.is_value and self._may_change(m, inside)):
            held = c.member(self.variable, member.name)
            for use in inside.intersection(self.nest.uses[member.entity]):
                self.draft.put(use, held)
            after.append(c.assign(c.variable(name_of(member.entity)), duplicate(held)))
        if is_test:
            self._around_test(unit[0], before, after)
        else:
            self.draft.surround(unit, _statements(before), _statements(after * (unit.tag != "SgReturnStmt")))

    def _may_change(self, member: Member, inside: set[Element]) -> bool:
        uses = (
            u for u in self.nest.uses[member.entity] if u in inside or c.function_around(u) is not self.owner
        )
        return not member.is_constant and any(is_written(use, self.nest) for use in uses)

    def _around_test(self, test: Element, before: list[Element], after: list[Element]) -> None:
        if not after:
            self.draft.change(test, lambda twin: c.sequence(*before, twin))
            return
        name = self.sources.fresh("outcome")
        self.draft.start(c.body_of(self.owner), [c.declaration(name, node("SgTypeInt"))])

        def kept(twin: Element) -> Element:
            truth = (~~Expr(twin)).element
            truth[0][0].set("paren", "1")
            return c.sequence(*before, c.assign(c.variable(name), truth), *after, c.variable(name))

        self.draft.change(test, kept)

    def _fill_early(self) -> list[Element]:
        """Returns what is done on entry."""
        at_entry = [store for function in self.closures for store in self._pair(function)]
        for entity, member in self.members.items():
            stores, declaration = member.stores(self.variable), parent_of(entity)
            if c.is_parameter(entity):
                at_entry += stores
                continue
            self._require_passed(entity)
            if parent_of(declaration).tag == "SgForInitStatement":
                body = next(parent_of(parent_of(declaration)).iterchildren(BLOCK))
                self.draft.start(body, _statements(stores))
            else:
                self.draft.surround(declaration, [], _statements(stores))
        return at_entry

    def _require_passed(self, entity: Element) -> None:
        """Control must pass its declaration before it reaches a nested function."""
        declaration, holder = parent_of(entity), parent_of(parent_of(entity))
        later = holder.itersiblings() if holder.tag == "SgForInitStatement" else declaration.itersiblings()
        scope = {element for statement in later for element in statement.iter()}
        labels = {label.get("slabel") for label in scope if label.tag == "SgLabelStatement"}
        jumps = self.owner.iter("SgGotoStatement", "SgLabelRefExp")
        found = [
            j for j in jumps if j.get("slabel") in labels and (j not in scope or j.tag != "SgGotoStatement")
        ]
        found += (
            e for e in scope if e.tag in CASES and next(e.iterancestors("SgSwitchStatement")) not in scope
        )
        found += (unit for unit in self._mentions if unit in c.group_of(declaration))
        if found:
            message = f"a nested function may use {name_of(entity)} before its declaration has been passed"
            raise Refusal(
                message, [found[0], entity], f"declare {name_of(entity)} at the top of the function"
            )


def _unit_of(use: Element) -> Element:
    """The statement, or the test of one, before and after which code can go."""
    statement = statement_of(use)
    test = next((e for e in use.iterancestors("SgExprStatement") if parent_of(e) is statement), None)
    if test is not None and statement.tag in _TESTED:
        return test
    return c.group_of(statement)[0]
