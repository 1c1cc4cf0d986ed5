"""Arrays that change their names: pointer swaps in C, and MOVE_ALLOC in Fortran."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, takewhile

from xevolver.api import Access, Call, Edit, Element, Expr, Refusal, Statement, replace

from .variables import Variable, Variables

_ALLOCATORS = ("malloc", "calloc")
_HINT = "set it in main from malloc, calloc or an array's name, and swap with `t = u; u = v; v = t;`"


def _renaming(statement: Statement, variables: Variables) -> tuple[Variable, Variable] | None:
    """The new name and the old."""
    site = variables.site
    if (
        isinstance(statement, Call)
        and site.key(statement.name) == "move_alloc"
        and len(statement.arguments) == 2
    ):
        old, new = (variables.named(argument, statement) for argument in statement.arguments)
    elif site.is_c and statement.stored and statement.stored.name:
        writes = [access for access in site.facts.accesses([statement]) if access.writes]
        if len(writes) != 1 or not writes[0].replaces:
            return None
        old, new = variables.named(statement.stored, statement), variables.of(writes[0])
    else:
        return None
    return (new, old) if new and old and "fixed" not in (new.storage, old.storage) else None


def swap_at(statements: Sequence[Statement], variables: Variables) -> tuple[int, list[Variable]]:
    """How many of the first statements only exchange the names of some arrays, and those arrays."""
    pairs = [pair for pair in takewhile(bool, (_renaming(s, variables) for s in statements)) if pair]
    if pairs and not variables.site.is_c:
        return 1, list(pairs[0])
    for count in range(3, len(pairs) + 1):
        names = [new for new, _ in pairs[:count]]
        is_rotation = [old for _, old in pairs[:count]] == [*names[1:], names[0]] and len(set(names)) == count
        facts, first = variables.site.facts, statements[0]
        is_whole = not any(facts.barrier_between(a, b) is not None for a, b in pairwise(statements[:count]))
        if is_rotation and is_whole and not facts.is_conditional(statements[count - 1], first):
            return count, names[1:]
    return 0, []


def _source(write: Access) -> Element | None:
    """What is stored in the pointer, without casts."""
    holder = None if write.reference is None else write.reference.getparent()
    if holder is None:
        value = Statement(write.statement).stored if write.replaces else None
    else:
        is_plain = holder.tag == "SgAssignOp" and write.statement in holder.iterancestors()
        is_copied = any(
            outer.tag in ("SgAssignOp", "SgAssignInitializer") for outer in holder.iterancestors()
        )
        value = Expr(holder[1]) if is_plain and not is_copied else None
    element = value.element if value else None
    while element is not None and element.tag == "SgCastExp":
        element = element[0]
    return element


def note_sizes(
    before: Sequence[Statement],
    region: Sequence[Statement],
    swaps: Mapping[Element, list[Variable]],
    variables: Variables,
) -> Iterator[Edit]:
    """Each pointer must have memory of its own, whose size the program then notes."""
    site, facts = variables.site, variables.site.facts
    pointers = {v.symbol: v for v in variables.common if v.storage == "pointer"}
    taken = {v.symbol for v in variables.common}
    for symbol, pointer in pointers.items():
        if symbol.flags & {"global", "target", "dummy"}:
            at = next(iter(pointer.samples.values()), region[0])
            raise Refusal(f"other functions could set the pointer {pointer.name}", at, _HINT)
    early = set(facts.accesses(before))
    for write in facts.accesses([*before, *region]):
        if not write.writes or write.symbol not in pointers:
            continue
        if write.statement in swaps:
            if pointers[write.symbol] not in swaps[write.statement]:
                message = f"this swap leaves {write.symbol.name} as a second name for another array"
                raise Refusal(message, write, "swap through a pointer that is used for nothing else")
            continue
        source = _source(write) if write in early else None
        value, statement = None if source is None else Expr(source), Statement(write.statement)
        array = value and variables.named(value, statement)
        if value and value.element.tag == "SgFunctionCallExp" and value.element[0].get("name") in _ALLOCATORS:
            yield variables.main.call_instead(value, f"xev_mpi_{value.element[0].get('name')}")
        elif value and array and array.storage == "fixed" and array.rank and array.symbol not in taken:
            taken.add(array.symbol)
            yield replace(value, site.expression("xev_mpi_note({array}, sizeof({array}))", array=value.name))
        elif not (value and (value.name == "NULL" or value.value == 0)):
            raise Refusal(f"{write.symbol.name} may not point to an array of its own", write, _HINT)
