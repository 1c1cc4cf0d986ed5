"""Statements as a graph of blocks, loops and calls, with an edge where one must wait for another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import combinations, product
from typing import NamedTuple

from xevolver.analysis.access import ANY_TARGET, Access
from xevolver.analysis.aliasing import confinement
from xevolver.analysis.facts import Facts
from xevolver.tree.expansion import Expansions
from xevolver.tree.program import Program
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import AnyLoop, Assignment, Statement
from xevolver.tree.vocabulary import STOPS, VERBATIM, Element


class TaskKind(Enum):
    BLOCK = "block"
    LOOP = "loop"
    CALL = "call"


class Conflict(NamedTuple):
    earlier: Access
    later: Access


@dataclass(eq=False)
class Task:
    kind: TaskKind
    statements: list[Statement]
    accesses: list[Access]
    """One of each kind, without those of its private variables."""
    private: list[Symbol] = field(default_factory=list)
    """Scalars that carry nothing into it or out of it."""
    indices: list[Symbol] = field(default_factory=list)
    """Those of its counted loops and implied DOs, if they are declared outside it."""
    waits: "dict[Task, Conflict]" = field(default_factory=dict)
    """The tasks that it must follow, but for those that one of the others follows."""
    follows: "set[Task]" = field(default_factory=set)
    """Directly or not."""


@dataclass
class Stretch:
    """Consecutive statements. All that comes before has finished when it starts."""

    statements: list[Statement] = field(default_factory=list)
    declarations: list[Statement] = field(default_factory=list)
    """Those among them, which can all come first."""
    tasks: list[Task] = field(default_factory=list)
    obstacle: str = ""
    """Why its one statement cannot be a task."""

    @property
    def long_tasks(self) -> list[Task]:
        return [task for task in self.tasks if task.kind != TaskKind.BLOCK]

    @property
    def is_parallel(self) -> bool:
        """Whether two loops or calls can run at the same time."""
        return any(earlier not in later.follows for earlier, later in combinations(self.long_tasks, 2))


class TaskFinder:
    def __init__(self, facts: Facts, program: Program) -> None:
        self._facts, self._program = facts, program
        self._variables: dict[tuple[Task, int], tuple[set[object], set[object]]] = {}

    def stretches(self, statements: Sequence[Statement]) -> list[Stretch]:
        found = [Stretch()]
        jumping = self._jumping(statements)
        for statement in statements:
            obstacle = (
                "a jump enters or leaves it" if statement.element in jumping else self._obstacle(statement)
            )
            if not obstacle and statement.declares:
                obstacle = "" if self._can_lead(statement, found[-1]) else "it is a declaration"
            if obstacle:
                found += [Stretch([statement], obstacle=obstacle), Stretch()]
                continue
            found[-1].statements.append(statement)
            if statement.declares:
                found[-1].declarations.append(statement)
            else:
                self._add(self._task(statement), found[-1].tasks)
        return [stretch for stretch in found if stretch.statements]

    def _jumping(self, statements: Sequence[Statement]) -> set[Element]:
        """Those of the statements that a jump crosses the edge of."""
        facts = self._facts
        holders = {node: s.element for s in statements for node in s.element.iter()}
        found: set[Element | None] = set()
        for source in facts.procedure_of(statements[0]).own_statements:
            home = holders.get(source.element)
            if source.element.tag in STOPS or facts.may_hide_jump(source):
                found.add(home)
            for target in facts.jump_targets(source):
                found |= {home, holders.get(target)} if holders.get(target) is not home else set()
        return {element for element in found if element is not None}

    def _obstacle(self, statement: Statement) -> str:
        facts, element = self._facts, statement.element
        holder = Statement(next(element.iterancestors()))
        lines = facts.barrier_between(statement, statement), facts.preprocessor_obstacle([statement])
        if any(line is not None for line in lines) or facts.is_conditional(statement, holder):
            return "it has a label, a directive or a preprocessor line"
        if any("simd" not in line.split()[:2] for line in facts.threading_lines(statement)):
            return "it has threads of its own"
        accesses = facts.accesses([statement])
        if statement.declares:
            if not self._program.is_c or element.tag == VERBATIM:
                return "it is a declaration"
        elif facts.declares(statement) or not (accesses or self._kind(statement) != TaskKind.BLOCK):
            return "it only declares or marks something"
        elif self._lends_literal(element):
            return "its compound literal would end with the task"
        asserts = any(call.element[0].get("name") == "assert" for call in facts.calls(statement))
        for access in accesses:
            if access.is_input_or_output:
                if asserts or access.why.startswith("it calls"):
                    return "it calls a procedure that does input or output, or may end the program"
            elif access.is_to_unknown_memory and access.symbol is not ANY_TARGET:
                return access.why or "its effects are not known"
            elif facts.is_thread_private(access.symbol):
                return f"each thread has its own {access.symbol.name}"
            elif arrays := self._program.overlaid_arrays(access.symbol):
                return f"gfortran would put the equivalenced array {arrays[0].name} on each task's stack"
        return facts.thread_obstacle(statement)

    def _lends_literal(self, statement: Element) -> bool:
        """Whether it may make a pointer to an object that lasts as long as the block around it."""
        if not self._program.is_c or statement.tag != "SgExprStatement":
            return False
        found = self._program.expander.of_statement(statement)
        lines = found.lines if isinstance(found, Expansions) else [statement]
        return any(
            next(literal.iterancestors()).tag in ("SgAddressOfOp", "SgDotExp")
            or self._program.layers(literal[0][-1], statement).levels.startswith("[")
            for line in lines
            for literal in line.iter("SgCompoundLiteralExp")
        )

    def _can_lead(self, declaration: Statement, stretch: Stretch) -> bool:
        """Whether it can move above the tasks so far."""
        own = self._task(declaration)
        if not stretch.tasks:
            return True
        names = {symbol.name for symbol in self._facts.declared_by(declaration)}
        inside = (inner for task in stretch.tasks for s in task.statements for inner in s.walk())
        calls = {
            call.name for task in stretch.tasks for s in task.statements for call in self._facts.calls(s)
        }
        types = {
            name
            for task in stretch.tasks
            for s in task.statements
            for name in s.element.xpath(".//SgTypedefType/@name")
        }
        is_plain = declaration.element.tag == "SgVariableDeclaration" and own.kind == TaskKind.BLOCK
        is_plain &= declaration.element.find("SgClassDeclaration") is None
        is_plain &= declaration.element.find("SgEnumDeclaration") is None
        return (
            is_plain
            and names.isdisjoint(calls.union(types, *map(self._facts.names_in, inside)))
            and not any(self._conflict(task, own) for task in stretch.tasks)
        )

    def _kind(self, statement: Statement) -> TaskKind:
        inside = list(statement.walk())
        stores = self._facts.accesses(inner for inner in inside if isinstance(inner, Assignment))
        arrays = (access for access in stores if access.symbol.shape is not None and access.writes)
        is_array_syntax = not self._program.is_c and any(
            not a.subscripts or any(s.tag == "SgSubscriptExpression" for s in a.subscripts) for a in arrays
        )
        if any(isinstance(inner, AnyLoop) for inner in inside):
            return TaskKind.LOOP
        calls = ((call, inner) for inner in inside for call in self._facts.procedure_calls(inner))
        if any(not self._facts.is_library_call(call, inner) for call, inner in calls):
            return TaskKind.CALL
        return TaskKind.LOOP if is_array_syntax else TaskKind.BLOCK

    def _task(self, statement: Statement) -> Task:
        kind, accesses = self._kind(statement), self._facts.accesses([statement])
        private = [] if kind == TaskKind.BLOCK else list(self._private(statement, accesses))
        shared = {access.kind: access for access in reversed(accesses) if access.symbol not in private}
        indices = dict.fromkeys(self._facts.symbol(loop.index) for loop in statement.loops())
        # The implied DO of an input or output list sets the variable itself.
        implied = statement.element.xpath(".//SgImpliedDo[not(ancestor::SgAggregateInitializer)]/*[1]/*[1]")
        indices |= dict.fromkeys(a.symbol for a in accesses if a.reference in implied)
        outer = [index for index in indices if self._is_outer(index, statement)]
        return Task(kind, [statement], list(shared.values())[::-1], private, outer)

    def _is_outer(self, symbol: Symbol, statement: Statement) -> bool:
        home = self._program.declaring_element(symbol)
        return home is None or statement.element not in (home, *home.iterancestors())

    def _private(self, statement: Statement, accesses: list[Access]) -> Iterator[Symbol]:
        facts = self._facts
        for symbol in dict.fromkeys(access.symbol for access in accesses if access.replaces):
            # A callee, a statement function or a namelist would miss the task's copy.
            is_named = not any(a.symbol is symbol and a.is_hidden and a.why for a in accesses)
            is_named &= self._program.is_c or not any(a.symbol is symbol and a.is_hidden for a in accesses)
            if (
                is_named
                and self._is_outer(symbol, statement)
                and facts.is_plain_scalar(symbol)
                and not self._program.is_in_namelist(symbol, statement.element)
                and not self._program.is_shared(symbol)
                and not facts.reads_old_value(symbol, [statement])
                and not facts.is_read_after(symbol, statement)
            ):
                yield symbol

    def _written_and_used(self, task: Task) -> tuple[set[object], set[object]]:
        """Its variables, with None for any. A task may grow."""
        if (key := (task, len(task.accesses))) not in self._variables:
            found = [(confinement(access, self._program), access.writes) for access in task.accesses]
            self._variables[key] = {own for own, writes in found if writes}, {own for own, _ in found}
        return self._variables[key]

    def _conflict(self, earlier: Task, later: Task) -> Conflict | None:
        (stored, used), (stores, uses) = self._written_and_used(earlier), self._written_and_used(later)
        if None not in used and None not in uses and stored.isdisjoint(uses) and stores.isdisjoint(used):
            return None
        pairs = (Conflict(*pair) for pair in product(earlier.accesses, later.accesses))
        writing = (pair for pair in pairs if pair.earlier.writes or pair.later.writes)
        return next((pair for pair in writing if self._facts.may_overlap(*pair)), None)

    def _add(self, task: Task, tasks: list[Task]) -> None:
        for earlier in reversed(tasks):
            if earlier not in task.follows and (conflict := self._conflict(earlier, task)):
                task.waits[earlier] = conflict
                task.follows |= {earlier, *earlier.follows}
        last = tasks[-1] if tasks else None
        # Short statements share a task where that has neither wait any longer.
        # OpenMP ends a construct with the Fortran BLOCK that starts it.
        is_open = last and last.statements[0].element.tag != "XevBlockStatement"
        if (
            last
            and is_open
            and last.kind == task.kind == TaskKind.BLOCK
            and task.follows - {last} == last.follows
        ):
            last.statements += task.statements
            last.accesses += task.accesses
        else:
            tasks.append(task)
