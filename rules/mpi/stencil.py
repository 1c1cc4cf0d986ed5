from collections.abc import Iterator, Sequence

from xevolver.api import (
    Edit,
    Element,
    MainProgram,
    Refusal,
    Region,
    Rewrite,
    Site,
    Statement,
    Symbol,
    replace,
    rule,
)

from .calls import ALL_ROWS, Calls
from .plan import Plan
from .pointers import note_sizes
from .variables import Variable, Variables


@rule("mpi stencil")
def stencil(region: Region, site: Site) -> Rewrite:
    """Run the main program's time loop on MPI ranks, each with a block of the arrays' rows.

    do j = 2, n - 1                      call xev_mpi_clip(2, n - 1, 1, 0)
      v(:,j) = u(:,j-1) + u(:,j+1)  ->   call xev_mpi_halo(u, ..., -1, 1)
    end do                               do j = xev_mpi_from, xev_mpi_to

    Rank 0 alone runs the rest of the program, and all input and output.
    """
    statements, calls = region.statements, Calls(site)
    try:
        main = site.main_program()
    except Refusal as refusal:
        refusal.hint = "put it on the outermost time loop of the main program, and inline the procedures"
        raise
    if (name := main.mention(r"xev_mpi|mpi_init")) is not None:
        hint = "a serial program has one region: put `mpi stencil begin` ... `end` around all its sweeps"
        raise Refusal("this program uses MPI already", [statements[0], name], hint)
    for message in filter(None, map(main.obstacle, statements)):
        raise Refusal(message[1], message[0])
    outermost = main.statements
    before, after = (
        outermost[: outermost.index(statements[0])],
        outermost[outermost.index(statements[-1]) + 1 :],
    )
    variables = Variables(site, main)
    plan = Plan(statements, variables, calls)
    if not any(sweep.written for sweep in plan.sweeps.values()):
        hint = "a sweep is a loop or array assignment written here, not in a procedure; see docs/mpi.md"
        raise Refusal("it holds no sweep that the ranks could share", statements[0], hint)
    _require_no_other_parallelism(statements, plan)
    for sweep in plan.sweeps.values():
        if obstacle := site.facts.thread_obstacle(sweep.statement):
            raise Refusal(f"ranks share no more than threads do, and {obstacle}", sweep.statement)
    is_left_by_jump = _check_jumps(before, statements, after, variables)
    arrays = [v for v in variables.common if v.is_divided and variables.is_visible(v, statements[0])]
    ending = [
        *(s for array in arrays for s in calls.fetch("collect", array, ALL_ROWS)),
        *calls.call("finish"),
    ]
    return [
        main.support(calls.support),
        note_sizes(before, statements, plan.swaps, variables),
        _entry(before, statements, arrays, plan),
        _leaving(ending, after, is_left_by_jump, main),
        plan.edits,
    ]


def _leaving(
    ending: list[Statement], after: Sequence[Statement], is_jumped_to: bool, main: MainProgram
) -> Edit:
    """A jump to the statement after the region must not pass the ending."""
    if is_jumped_to and after[0].element.tag != "SgLabelStatement":
        return replace(after[0], [*ending, after[0]])
    return main.insert(ending, next(iter(after[is_jumped_to:]), None))


def _require_no_other_parallelism(region: Sequence[Statement], plan: Plan) -> None:
    """Threads may share a loop that is left whole."""
    facts, main = plan.facts, plan.variables.main
    loops = (loop for statement in plan.whole for loop in statement.loops())
    allowed = {line for loop in loops for line in facts.directives(loop).lines if not _is_openacc(line)}
    for line in (line for statement in region for line in main.directive_lines(statement)):
        if line not in allowed:
            raise Refusal(
                "MPI calls cannot go past this directive", line, "give each nest its own `omp parallel` loop"
            )


def _is_openacc(line: Element) -> bool:
    words = (line.text or "".join(line.xpath("SgPragma/@pragma"))).lower().split()
    return any("acc" in word for word in words[:1])


def _check_jumps(
    before: Sequence[Statement], region: Sequence[Statement], after: Sequence[Statement], variables: Variables
) -> bool:
    """Whether a jump leaves the region for the statement after it, as no other may."""
    parts = {s.element: part for part, statements in enumerate((before, region, after)) for s in statements}
    arrivals: dict[bool, Element] = {}
    for jump, landing in variables.main.jumps():
        source, target = (
            next((parts[e] for e in (end, *end.iterancestors()) if e in parts), 2) for end in (jump, landing)
        )
        if after and landing is after[0].element:
            arrivals[source == 1] = jump
        elif source != target and (source, target) != (0, 2):
            raise Refusal(
                "this jump crosses an end of the region", jump, "widen it with `mpi stencil begin` ... `end`"
            )
    if len(arrivals) > 1:
        raise Refusal(
            "these jumps, from inside and outside the region, share a label", list(arrivals.values())
        )
    return True in arrivals


def _entry(
    before: Sequence[Statement], region: Sequence[Statement], arrays: Sequence[Variable], plan: Plan
) -> Iterator[Edit]:
    """The other ranks jump from the start of the program to the region, and get its variables there."""
    site, calls, variables, main = plan.site, plan.calls, plan.variables, plan.variables.main
    label = site.label()
    constants: dict[Symbol, None] = {}

    def leaving() -> Statement:
        return site.statements("if ({test}) {jump}", test=~calls.alone, jump=site.text(label.jump))[0]

    def arriving(needed: Sequence[Variable]) -> list[Statement]:
        needed = [v for v in needed if not v.is_const or not v.symbol.flags & {"global", "save"}]
        constants.update({v.symbol: None for v in needed if v.is_const})
        return [
            label.landing,
            *calls.call("rejoin"),
            *(s for v in needed for s in calls.share(v, is_first=True)),
        ]

    def is_needed(variable: Variable) -> bool:
        is_whole = site.key(variable.name) == variable.symbol.name
        is_plain = variable.storage == "fixed" and not variable.rank and is_whole
        return not is_plain or variable.needs_old_value or site.facts.reads_old_value(variable.symbol, region)

    yield main.start_with([*calls.declarations, *calls.call("start"), leaving()])
    # C forbids a jump past an array of variable size, so the ranks stop over at its declaration.
    groups = {tuple(main.declared_with(s)): None for s in before if main.has_variable_size(s)}
    for group in groups:
        yield main.insert(arriving(_sizes(group, variables)), group[0])
        label = site.label()
        yield main.insert([leaving()], group[-1].following)
    width = "1"
    if plan.width:
        scale, sweep = plan.width
        width = sweep.rows.text(scale)
        reads = [read for names, _ in scale.terms for name in names for read in sweep.rows.reads[name]]
        for write in (access for access in site.facts.accesses(region) if access.writes):
            if any(site.facts.may_overlap(read, write) for read in reads):
                raise Refusal(
                    f"this may change {width}, the length of a row",
                    write,
                    "copy it to a local variable first",
                )
    needed = [v for v in variables.common if variables.is_visible(v, region[0]) and is_needed(v)]
    inputs = [array for sweep in plan.sweeps.values() for array in sweep.read_by_row if array in arrays]
    grid = max([*inputs, *arrays], key=lambda array: array.rank, default=None)
    if grid is None:
        raise Refusal("its arrays are declared inside the region", region[0], "declare them before it")
    yield main.insert([*arriving(needed), *calls.divide(grid, width)], region[0])
    registers = {v.symbol: None for v in variables.common if main.is_register(v.symbol)}
    yield from map(main.make_writable, constants | registers)


def _sizes(group: Sequence[Statement], variables: Variables) -> list[Variable]:
    """What every rank needs to run a declaration."""
    facts = variables.site.facts
    declared = {symbol for statement in group for symbol in facts.declared_by(statement)}
    accesses = [
        a
        for a in facts.accesses(group)
        if a.symbol not in declared and not a.why.endswith(("malloc", "calloc"))
    ]
    found = {variables.of(access): access for access in accesses}
    for variable, access in found.items():
        if variable is None or variable.rank or variable.storage != "fixed" or access.writes:
            raise Refusal(
                "every rank must run this declaration", access, "assign the value in a statement of its own"
            )
    return [variable for variable in found if variable]
