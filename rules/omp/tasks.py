from itertools import pairwise

from xevolver.api import (
    Edit,
    Procedure,
    Refusal,
    Region,
    Rewrite,
    Site,
    Statement,
    Stretch,
    Task,
    TaskFinder,
    conflict,
    replace,
    rule,
)

from ..loop import checks

_TEAM = ("omp parallel", "omp single")


@rule("omp tasks")
def tasks(region: Region, site: Site) -> Rewrite:
    """Run the independent loops and calls of a procedure, or of a `begin` block, at the same time.

    call smooth(a)          !$omp task depend(out: task_done(0))
    call smooth(b)    ->    call smooth(a)
    c = a + b               ...
                            !$omp task depend(in: task_done(0), task_done(1))
                            c = a + b
    """
    first = region.statements[0]
    is_procedure = isinstance(first, Procedure) and len(region.statements) == 1
    body = first.body if isinstance(first, Procedure) and is_procedure else region.statements
    body = [statement for statement in body if not isinstance(statement, Procedure)]
    if not body or any(isinstance(statement, Procedure) for statement in region.statements[is_procedure:]):
        raise Refusal("it needs one procedure with statements, or a block of statements", first)
    inner = site.at(body[-1])
    checks.require_one_thread(body[-1], inner.facts, "the statements are")
    stretches = TaskFinder(inner.facts, inner.program).stretches(body)
    parallel = [stretch for stretch in stretches if stretch.is_parallel]
    if not parallel:
        raise _nothing_to_share(stretches, first, inner)
    return [_threaded(stretch, site.at(stretch.statements[0])) for stretch in parallel]


def _nothing_to_share(stretches: list[Stretch], target: Statement, site: Site) -> Refusal:
    start = "no two loops or calls can run at the same time"
    for stretch in stretches:
        for earlier, later in pairwise(stretch.long_tasks):
            direct = next(task for task in later.waits if task is earlier or earlier in task.follows)
            first, second = later.waits[direct]
            message = f"{start}: {site.facts.describe(second)} must follow {site.facts.describe(first)}"
            return conflict(second, first, message, "`xevolver explain --dot` draws the graph")
    for stretch in stretches:
        statement = stretch.statements[0]
        if stretch.obstacle and (site.facts.calls(statement) or any(statement.loops())):
            hint = "assume(pure(f)) vouches for a procedure; `xevolver explain --dot` draws the graph"
            return Refusal(f"{start}: this cannot be a task, since {stretch.obstacle}", statement, hint)
    return Refusal(start, target, "`xevolver explain --dot` draws the graph")


def _threaded(stretch: Stretch, site: Site) -> Edit:
    """Only a block that must come between two loops or calls needs a task."""
    long = stretch.long_tasks
    early = [task for task in stretch.tasks if task not in long and task.follows.isdisjoint(long)]
    needed = {*long, *(earlier for task in long for earlier in task.follows)}
    shared = [task for task in stretch.tasks if task in needed and task not in early]
    before = [statement for task in early for statement in task.statements]
    after = [s for task in stretch.tasks if task not in needed and task not in early for s in task.statements]
    awaited = [task for task in shared if any(task in other.waits for other in shared)]
    # The elements of one array stand for the tasks, so that the clauses say what the graph does.
    array = site.fresh("task_done", "char" if site.is_c else "integer", len(awaited)).name if awaited else ""
    marks = {task: f"{array}[{n}]" if site.is_c else f"{array}({n})" for n, task in enumerate(awaited)}
    parts = [(task.statements, _directive(task, marks, site)) for task in shared]
    for statement in stretch.statements[1:]:
        site.absorb(statement)
    team = _c_team(parts, site) if site.is_c else _fortran_team(parts, site)
    return replace(stretch.statements[0], [*_leading(stretch, before), *team, *after])


def _leading(stretch: Stretch, before: list[Statement]) -> list[Statement]:
    """In their old order."""
    return [s for s in stretch.statements if s in before or s in stretch.declarations]


def _directive(task: Task, marks: dict[Task, str], site: Site) -> str:
    names = {a.symbol: a.variable.name for a in reversed(site.facts.accesses(task.statements))}
    # Fortran gives a task its own DO indices, unless it is told not to.
    implied = [] if site.is_c else task.indices
    lists = {
        "private(": [names[symbol] for symbol in task.private if symbol not in implied],
        "shared(": [names[symbol] for symbol in implied if symbol not in task.private],
        "depend(in: ": [mark for other, mark in marks.items() if other in task.waits],
        "depend(out: ": [marks[task]] if task in marks else [],
    }
    return " ".join(["omp task", *(f"{head}{', '.join(items)})" for head, items in lists.items() if items)])


def _c_team(parts: list[tuple[list[Statement], str]], site: Site) -> list[Statement]:
    def braced(statements: list[Statement]) -> Statement:
        return site.statements("{\n{body}\n}", body=statements)[0]

    body = []
    for statements, directive in parts:
        first = statements[0]
        is_bare = len(statements) == 1 and not first.pragmas and not site.facts.has_macros(first)
        body.append(site.directed(first if is_bare else braced(statements), directive))
    return [site.directed(braced(body), *_TEAM)]


def _fortran_team(parts: list[tuple[list[Statement], str]], site: Site) -> list[Statement]:
    team = []
    for number, (statements, directive) in enumerate(parts):
        ends = ["omp end task", *["omp end single", "omp end parallel"] * (number == len(parts) - 1)]
        team += [site.directed(statements[0], *_TEAM * (number == 0), directive), *statements[1:]]
        team[-1] = site.directed(team[-1], after=ends)
    return team
