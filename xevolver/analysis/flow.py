"""Control flow: where a jump goes, and which reads a value can reach."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from functools import cached_property
from itertools import dropwhile

from xevolver.analysis.access import EVERYTHING, OUTSIDE, Access
from xevolver.analysis.accesses import Accesses, nested_statements
from xevolver.analysis.aliasing import Aliasing
from xevolver.tree.cpp import Branches, branches_in
from xevolver.tree.expansion import LooseCode
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import statement_of
from xevolver.tree.vocabulary import BLOCK, COMMENT, NULL, PRAGMA, PROCEDURES, STOPS, VERBATIM, Element

LOOPS = ("SgFortranDo", "SgWhileStmt", "SgForAllStatement", "SgForStatement", "SgDoWhileStmt")
_SELECTS = ("SgSwitchStatement", "XevSelectType", "XevSelectRank")
_ALWAYS_JUMP = ("SgGotoStatement", "SgArithmeticIfStatement", "SgAssignedGotoStatement")
_JUMPERS = ("SgGotoStatement", "SgLabelRefExp", "SgSwitchStatement")
_RUN_LENGTH = 32
_UNNAMED = Symbol("a variable that no statement names")
_STRAIGHT = {"SgExprStatement", "SgIfStmt", "SgFortranDo", "SgForStatement", "SgVariableDeclaration", COMMENT}


class Point(IntEnum):
    START = auto()
    NEXT_TRIP = auto()
    END = auto()


Position = tuple[Element, Point]


class _Fate(Enum):
    READ = auto()
    LASTS = auto()


class JumpKind(Enum):
    NEXT = "skips to the next iteration"
    LEAVE = "leaves the loop"
    ESCAPE = "jumps out of the loop"
    STOP = "may stop the program"
    ENTER = "jumps into the loop"
    UNKNOWN = "may hide a jump, a label or part of a construct"


@dataclass(frozen=True)
class Jump:
    kind: JumpKind
    element: Element
    why: str = ""

    @property
    def is_plain(self) -> bool:
        """Whether it names no label or construct, and so goes with whichever loop it is put in."""
        return self.element.tag in ("SgContinueStmt", "SgBreakStmt") and not self.element.get("slabel")


@dataclass(eq=False)
class _Footprint:
    """Of a statement that no jump leaves."""

    symbols: set[Symbol]
    is_straight: bool
    """Whether its end is surely reached."""
    has_branches: bool
    """Whether an #if parts it."""
    passes: dict[object, bool] = field(default_factory=dict)
    """For a variable, whether the old value is unread in it and may outlast it."""


@dataclass
class _Run:
    """Neighbours with their footprints, which a search can pass in one step."""

    members: dict[Element, _Footprint]
    symbols: set[Symbol]
    branch_lines: set[Element]
    branches: object
    """The procedure's table of them, from which those lines were taken."""
    passes: dict[object, bool] = field(default_factory=dict)


def _jumpers(code: Element) -> Iterator[Element]:
    return code.iter(*_JUMPERS)


def is_inside(element: Element, outer: Element) -> bool:
    return any(ancestor is outer for ancestor in element.iterancestors())


class Flow:
    """Within the procedure that holds `at`."""

    def __init__(self, accesses: Accesses, aliasing: Aliasing, at: Element) -> None:
        self.accesses = accesses
        self.aliasing = aliasing
        self.program = accesses.program
        self.unit = next(at.iterancestors(*PROCEDURES), self.program.root)
        self._known_successors: dict[tuple[Position, Branches | None], list[Position]] = {}
        self._known_destinations: dict[Element, list[Position]] = {}
        self._known_reads: dict[tuple[Symbol, Position, Element | None], bool] = {}
        self._known_fates: dict[tuple[Symbol, Element, Element, _Fate], bool] = {}
        self._footprints: dict[Element, _Footprint | None] = accesses.table("footprints")
        self._runs: dict[Element, _Run] = accesses.table("runs")
        self._checked_runs: dict[Element, _Run | None] = {}
        self._texts: dict[Element, list[LooseCode]] = accesses.table("loose code")
        self.body = next(self.unit.iterfind(f"SgFunctionDefinition/{BLOCK}"), self.unit)

    @cached_property
    def branches(self) -> Mapping[Element, Branches]:
        return branches_in(self.body, self.program.memory)

    @cached_property
    def _all_jumps(self) -> list[Element]:
        return list(map(statement_of, self.program.memory.listed(self.body, _jumpers)))

    @cached_property
    def _entries(self) -> dict[Element, list[Element]]:
        """For each loop, the statements that jump into it, or into a loop in it."""
        found: dict[Element, list[Element]] = {}
        for jump in self._all_jumps:
            around = set(jump.iterancestors())
            for target, point in self.destinations(jump):
                loops = [outer for outer in (target, *target.iterancestors()) if outer.tag in LOOPS]
                loops = loops[1:] if target.tag in LOOPS and point == Point.START else loops
                for loop in dropwhile(around.__contains__, loops):
                    found.setdefault(loop, []).append(jump)
        return found

    def is_conditional(self, statement: Element, given: Element) -> bool:
        """Whether the preprocessor may drop the statement while keeping the given one."""
        own, kept = self.branches.get(statement, ()), self.branches.get(given, ())
        return own != kept[: len(own)]

    def destinations(self, statement: Element) -> list[Position]:
        """Where the statement may jump."""
        if statement not in self._known_destinations:
            self._known_destinations[statement] = self._find_destinations(statement)
        return self._known_destinations[statement]

    def _find_destinations(self, statement: Element) -> list[Position]:
        if statement.tag in ("SgContinueStmt", "SgBreakStmt"):
            construct = self.program.enclosing_target(statement)
            point = Point.NEXT_TRIP if statement.tag == "SgContinueStmt" else Point.END
            return [(self.unit, Point.END) if construct is None else (construct, point)]
        found = [
            (target, Point.START if not at_end else Point.NEXT_TRIP if target.tag in LOOPS else Point.END)
            for target, at_end in self.program.jump_targets(statement)
        ]
        return found + [(self.unit, Point.END)] * (statement.tag == "SgReturnStmt")

    def is_jumped_to(self, statement: Element) -> bool:
        return any((statement, Point.START) in self.destinations(jump) for jump in self._all_jumps)

    def _loose(self, statement: Element) -> list[LooseCode]:
        if statement not in self._texts:
            texts = map(self.program.loose_code, (statement, *statement.iterchildren(COMMENT)))
            found = (*texts, self.program.expander.of_statement(statement))
            self._texts[statement] = [text for text in found if isinstance(text, LooseCode)]
        return self._texts[statement]

    def hidden_jump(self, statement: Element) -> LooseCode | None:
        return next((loose for loose in self._loose(statement) if loose.may_jump), None)

    def jumps(self, loop: Element) -> Iterator[Jump]:
        """Every way but the plain one into, round and out of the loop's body."""
        block = next(loop.iterchildren(BLOCK))
        if (header := self.program.loose_code(loop)) and header.may_jump:
            yield Jump(JumpKind.UNKNOWN, loop, header.why)
        for statement in nested_statements([block]):
            if loose := self.hidden_jump(statement):
                yield Jump(JumpKind.UNKNOWN, statement, loose.why)
            if any(loose.may_return for loose in self._loose(statement)):
                yield Jump(JumpKind.ESCAPE, statement)
            if statement.tag in STOPS:
                yield Jump(JumpKind.STOP, statement)
            for target, point in self.destinations(statement):
                is_plain = statement.tag in ("SgGotoStatement", "SgContinueStmt", "SgBreakStmt")
                if target is loop and point != Point.START:
                    kind = JumpKind.NEXT if point == Point.NEXT_TRIP else JumpKind.LEAVE
                    yield (
                        Jump(kind, statement)
                        if is_plain
                        else Jump(JumpKind.UNKNOWN, statement, "it names the label on the loop's END")
                    )
                elif not is_inside(target, loop):
                    yield Jump(JumpKind.ESCAPE, statement)
                elif statement.tag == "SgAssignStatement":
                    yield Jump(JumpKind.UNKNOWN, statement, "it stores a label")
        yield from (Jump(JumpKind.ENTER, jump) for jump in self._entries.get(loop, ()))

    def _successors(self, position: Position, given: Element) -> list[Position]:
        key = position, self.branches.get(given)
        if (known := self._known_successors.get(key)) is None:
            known = self._known_successors[key] = self._find_successors(position, given)
        return known

    def _find_successors(self, position: Position, given: Element) -> list[Position]:
        node, point = position
        if point == Point.END:
            return self._after(node)
        blocks = list(node.iterchildren(BLOCK, "SgElseWhereStatement"))
        if node.tag == BLOCK:
            first = next((child for child in node if child.tag != PRAGMA), None)
            return [(node, Point.END) if first is None else (first, Point.START)]
        following: list[Position] = [(block, Point.START) for block in blocks]
        if node.tag in _SELECTS and self.program.is_c:
            following, may_skip = [], True
        elif node.tag in _SELECTS:
            following = [(case, Point.START) for case in blocks[0]]
            may_skip = blocks[0].find("SgDefaultOptionStmt") is None
        elif node.tag in LOOPS:
            may_skip = node[0].tag != NULL
        elif blocks:
            may_skip = node.tag in ("SgWhereStatement", VERBATIM) or (
                node.tag == "SgIfStmt" and len(blocks) < 2
            )
        else:
            is_final = node.tag in (*_ALWAYS_JUMP, "SgContinueStmt", "SgBreakStmt", "SgReturnStmt")
            is_final |= node.tag in STOPS and node.get("type") != "2"
            may_skip = not is_final
        may_skip |= self.is_conditional(node, given)
        return following + self.destinations(node) + [(node, Point.END)] * may_skip

    def _after(self, node: Element) -> list[Position]:
        parent = node.getparent()
        if node is self.unit or parent is None:
            return []
        if node is self.body:
            return [(self.unit, Point.END)]
        if parent.tag != BLOCK:
            return [(parent, Point.NEXT_TRIP if parent.tag in (*LOOPS, VERBATIM) else Point.END)]
        holder = next(parent.iterancestors())
        if holder.tag in _SELECTS and not self.program.is_c:
            return [(holder, Point.END)]
        following = next((sibling for sibling in node.itersiblings() if sibling.tag != PRAGMA), None)
        if following is None or following.tag == "SgContainsStatement":
            return [(parent, Point.END)]
        return [(following, Point.START)]

    def _reads(self, access: Access, symbol: Symbol) -> bool:
        if access.symbol is EVERYTHING or (access.symbol is OUTSIDE and self.aliasing.is_reachable(symbol)):
            return True
        is_dropped = access.statement.tag == "SgDeallocateStatement" and "allocatable" in symbol.flags
        if is_dropped and access.type_class and [part.subscripts for part in access.parts] == [None]:
            return False
        return access.symbol is symbol and not access.bounds_only and not access.writes

    def _last_passed(
        self, first: Element, symbol: Symbol, given: Element, entered: set[Element]
    ) -> Element | None:
        """The end of the run of statements from here that do not jump, read the value or surely end it."""
        block = first.getparent()
        if first.tag == BLOCK or block is None or block.tag != BLOCK:
            return None
        holder = next(block.iterancestors(), block)
        if first.tag == "SgIfStmt" and holder.tag == "SgIfStmt":
            return None  # Summing up the rest of an else-if chain at each arm would be quadratic.
        if holder.tag in _SELECTS and not self.program.is_c:
            return None
        names = {symbol, EVERYTHING, OUTSIDE if self.aliasing.is_reachable(symbol) else symbol}
        last, passed = None, dict[Element, _Footprint]()
        statement: Element | None = first
        while statement is not None and statement not in entered:
            if statement in self._runs and (run := self._run_from(statement)):
                passed = {}
                if run.members.keys().isdisjoint(entered) and self._passes_run(symbol, names, run, given):
                    last = next(reversed(run.members))
                    statement = last.getnext()
                    continue
            if statement.tag != PRAGMA:
                if statement not in self._footprints:
                    self._footprints[statement] = self._footprint(statement)
                footprint = self._footprints[statement]
                if footprint is None or not self._passes(symbol, names, statement, footprint, given):
                    break
                last, passed[statement] = statement, footprint
                if len(passed) == _RUN_LENGTH:
                    self._keep_run(passed)
                    passed = {}
            statement = statement.getnext()
        return last

    def _keep_run(self, members: dict[Element, _Footprint]) -> None:
        symbols = {symbol for footprint in members.values() for symbol in footprint.symbols}
        lines = (
            {line for inner in nested_statements(members) for line in self.branches.get(inner, ())}
            if self.branches
            else set()
        )
        first = next(iter(members))
        self._runs[first] = self._checked_runs[first] = _Run(members, symbols, lines, self.branches or None)

    def _run_from(self, first: Element) -> _Run | None:
        """A statement loses its footprint if it, or its neighbour, changes."""
        if first not in self._checked_runs:
            run = self._runs[first]
            is_intact = list(map(self._footprints.get, run.members)) == list(run.members.values())
            self._checked_runs[first] = run if is_intact and run.branches is (self.branches or None) else None
        return self._checked_runs[first]

    def _passes_run(self, symbol: Symbol, names: set[Symbol], run: _Run, given: Element) -> bool:
        builds = tuple(line for line in self.branches.get(given, ()) if line in run.branch_lines)
        if (key := (_UNNAMED if names.isdisjoint(run.symbols) else symbol, builds)) not in run.passes:
            run.passes[key] = all(
                self._passes(symbol, names, *member, given) for member in run.members.items()
            )
        return run.passes[key]

    def _passes(
        self, symbol: Symbol, names: set[Symbol], statement: Element, footprint: _Footprint, given: Element
    ) -> bool:
        """`names` holds the variable, and the unknown memory that it may be part of."""
        if names.isdisjoint(footprint.symbols):
            if footprint.is_straight:
                return True
            symbol = _UNNAMED
        builds = self.branches.get(given) if footprint.has_branches else self.is_conditional(statement, given)
        if (symbol, builds) not in footprint.passes:
            footprint.passes[symbol, builds] = self._lasts_unread(symbol, statement, given)
        return footprint.passes[symbol, builds]

    def _lasts_unread(self, symbol: Symbol, statement: Element, given: Element) -> bool:
        lasts = False
        for fate in self._search(symbol, (statement, Point.START), (statement, Point.END), given=given):
            if fate is _Fate.READ:
                return False
            lasts = True
        return lasts

    def _footprint(self, statement: Element) -> _Footprint | None:
        inside = dict.fromkeys(nested_statements([statement]))
        targets = [target for inner in inside for target, _ in self.destinations(inner)]
        if not inside or statement.tag == "SgContainsStatement" or any(t not in inside for t in targets):
            return None
        if any(loose.may_jump or loose.may_return for inner in inside for loose in self._loose(inner)):
            return None
        is_straight = not targets and all(inner.tag in _STRAIGHT for inner in inside)
        symbols = {access.symbol for inner in inside for access in self.accesses.own(inner)}
        return _Footprint(symbols, is_straight, len(set(map(self.branches.get, inside))) > 1)

    def _search(
        self,
        symbol: Symbol,
        start: Position,
        stop: Position | None,
        ignoring: Element | None = None,
        given: Element | None = None,
    ) -> Iterator[_Fate]:
        """Each way that the value at `start` can be read outside `ignoring`, or last to `stop`.

        The builds in question are those that keep `given`, or else `start`.
        """
        given = start[0] if given is None else given
        seen, pending = {start}, [start]
        entered = {stop[0], *stop[0].iterancestors()} if stop else set()
        while pending:
            position = node, point = pending.pop()
            if position == stop or position == (self.unit, Point.END):
                yield from [_Fate.LASTS] * (position == (stop or position))
                continue
            passed = self._last_passed(node, symbol, given, entered) if point is Point.START else None
            if passed is not None:
                pending += [] if (passed, Point.END) in seen else [(passed, Point.END)]
                seen.add((passed, Point.END))
                continue
            is_evaluated = point is Point.START or (point is Point.NEXT_TRIP and node.tag != "SgFortranDo")
            if is_evaluated and node.tag != BLOCK:
                own = self.accesses.own(node)
                if any(access.is_hidden for access in own):
                    if self.hidden_jump(node):
                        yield from _Fate
                        return
                    if stop is None and any(loose.may_return for loose in self._loose(node)):
                        yield _Fate.LASTS
                is_first = point is Point.START
                reads = (a for a in own if self._reads(a, symbol) and not (a.follows_write and is_first))
                if any(reads) and (ignoring is None or not is_inside(node, ignoring)):
                    yield _Fate.READ
                is_set = is_first and any(a.symbol is symbol and a.replaces for a in own)
                if is_set and not self.is_conditional(node, given):
                    continue
            following = [found for found in self._successors(position, given) if found not in seen]
            seen.update(following)
            pending += reversed(following)  # A read in a body is found before all that follows is searched.

    def _may_meet(self, fate: _Fate, symbol: Symbol, statements: Sequence[Element]) -> bool:
        first, last = statements[0], statements[-1]
        if (key := (symbol, first, last, fate)) not in self._known_fates:
            self._known_fates[key] = fate in self._search(symbol, (first, Point.START), (last, Point.END))
        return self._known_fates[key]

    def reads_old_value(self, symbol: Symbol, statements: Sequence[Element]) -> bool:
        """Whether these statements, which no jump leaves, may read it before they set it."""
        return self._may_meet(_Fate.READ, symbol, statements)

    def always_sets(self, symbol: Symbol, statements: Sequence[Element]) -> bool:
        return not self._may_meet(_Fate.LASTS, symbol, statements)

    def is_read_from(self, symbol: Symbol, start: Position, ignoring: Element | None = None) -> bool:
        if (key := (symbol, start, ignoring)) not in self._known_reads:
            self._known_reads[key] = self._is_read_from(symbol, start, ignoring)
        return self._known_reads[key]

    def _is_read_from(self, symbol: Symbol, start: Position, ignoring: Element | None) -> bool:
        home = self.program.declaring_element(symbol)
        is_in_scope = home is not None and (
            is_inside(start[0], home) or start == (self.unit, Point.END) == (home, Point.END)
        )
        is_local = home is not None and (home is self.unit or is_inside(home, self.unit))
        is_kept = self.program.keeps_value(symbol)
        if is_local and not is_in_scope and not is_kept:
            return False
        if self.aliasing.has_other_names(symbol):
            return True
        outlives = not is_local or is_kept or symbol.common is not None or "result" in symbol.flags
        outlives |= "dummy" in symbol.flags and "value" not in symbol.flags
        return any(outlives or fate is _Fate.READ for fate in self._search(symbol, start, None, ignoring))

    def is_read_after_jump(self, symbol: Symbol, jump: Element) -> bool:
        targets = self.destinations(jump) if not self._loose(jump) else []
        return not targets or any(self.is_read_from(symbol, target) for target in targets)
