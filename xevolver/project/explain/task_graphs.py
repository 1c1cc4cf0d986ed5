"""The task graphs of a file's procedures, in Graphviz's language."""

from collections.abc import Iterator
from itertools import product

from xevolver.analysis.facts import Assumptions, Facts
from xevolver.analysis.tasks import Stretch, Task, TaskFinder, TaskKind
from xevolver.tree.diagnostics import Location, XevError, locate
from xevolver.tree.program import Program
from xevolver.tree.views import Procedure, Statement
from xevolver.tree.vocabulary import PROCEDURES

_SHAPES = {TaskKind.BLOCK: "box", TaskKind.LOOP: "box3d", TaskKind.CALL: "ellipse"}
_MOST_COLUMNS = 60


def dot(program: Program, line: int | None) -> str:
    """With a `line`, only the graph of the procedure that has it."""
    procedures = [p for p in map(Procedure, program.root.iter(*PROCEDURES)) if p.has_body]
    if line is not None:
        procedures = [p for p in procedures if _first_line(p) <= line <= _last_line(p)][-1:]
        if not procedures:
            raise XevError("no procedure has this line", Location(line=line))
    lines = ["digraph tasks {"]
    for number, procedure in enumerate(procedures):
        lines += [f"  subgraph cluster_{number} {{", f"    label={_quoted(procedure.name)};"]
        lines += (f"    {text};" for text in _Drawing(program, f"p{number}").lines(procedure))
        lines.append("  }")
    return "\n".join([*lines, "}"])


def _first_line(statement: Statement) -> int:
    return locate(statement.element).line or 0


def _last_line(procedure: Procedure) -> int:
    return max(map(int, procedure.element.xpath(".//@line[. != '']")), default=0)


def _quoted(*lines: str) -> str:
    return '"' + "\\n".join(line.replace("\\", "\\\\").replace('"', '\\"') for line in lines) + '"'


class _Drawing:
    def __init__(self, program: Program, prefix: str) -> None:
        self._program, self._prefix = program, prefix
        self._count = 0

    def lines(self, procedure: Procedure) -> Iterator[str]:
        body = [statement for statement in procedure.body if not isinstance(statement, Procedure)]
        if not body:
            return
        facts = Facts(self._program, body[-1].element, Assumptions())
        last: list[str] = []
        for stretch in TaskFinder(facts, self._program).stretches(body):
            if stretch.tasks:
                names = {task: self._name() for task in stretch.tasks}
                yield from self._tasks(stretch, names)
                first = [name for task, name in names.items() if not task.waits]
                ends = [name for task, name in names.items() if all(task not in t.waits for t in names)]
            elif stretch.obstacle and (last or not stretch.statements[0].declares):
                first = ends = [self._name()]
                label = _quoted(*self._texts(stretch.statements), f"not a task: {stretch.obstacle}")
                yield f"{first[0]} [shape=box, style=dashed, label={label}]"
            else:
                continue
            yield from (f"{one} -> {other} [style=dashed]" for one, other in product(last, first))
            last = ends

    def _name(self) -> str:
        self._count += 1
        return f"{self._prefix}_{self._count}"

    def _tasks(self, stretch: Stretch, names: dict[Task, str]) -> Iterator[str]:
        for task in stretch.tasks:
            label = _quoted(*self._texts(task.statements))
            yield f"{names[task]} [shape={_SHAPES[task.kind]}, label={label}]"
            for earlier, conflict in reversed(task.waits.items()):
                causes = dict.fromkeys(access.symbol.name for access in conflict)
                yield f"{names[earlier]} -> {names[task]} [label={_quoted(' / '.join(causes))}]"

    def _texts(self, statements: list[Statement]) -> Iterator[str]:
        for statement in statements:
            text = " ".join(self._program.writer.spell(statement.element).split())
            yield f"{_first_line(statement)}: {text[:_MOST_COLUMNS]}{'...' * (len(text) > _MOST_COLUMNS)}"
