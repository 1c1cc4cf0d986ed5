"""The calls that a directive stands for."""

from collections.abc import Iterator, Sequence

from xevolver.api import (
    CALL,
    INDEXED,
    PROCEDURES,
    Element,
    Procedure,
    Refusal,
    Region,
    Statement,
    is_inside,
    name_of,
)

from .body import Bodies, Body


def calls_in(code: Element, bodies: Bodies) -> Iterator[tuple[Element, Body]]:
    """Those that run, and that can only reach one procedure whose source is given."""
    for call in list(code.iter(CALL, INDEXED)):
        if next(call.iterancestors(*PROCEDURES), None) is None:
            continue
        caller = bodies.around(call)
        statement = caller.statement_at(call).element
        is_run = is_inside(call, caller.block) and statement.get("storage_modifier") is None
        is_run = is_run and (caller.is_c or not _is_specification(statement, caller))
        if is_run and caller.procedure.has_body and (callee := bodies.callee(call)):
            yield call, callee


def _is_specification(statement: Element, caller: Body) -> bool:
    is_outermost = statement.getparent() is caller.block
    return statement.tag == "SgVariableDeclaration" or (is_outermost and statement not in caller.executable)


def target_procedure(target: Region) -> Procedure | None:
    first, *others = target.statements
    return first if isinstance(first, Procedure) and not others else None


def chosen_calls(target: Region, names: Sequence[str], bodies: Bodies) -> dict[Element, Body]:
    """On a procedure and without names, its calls in all files. Otherwise those in the target."""
    procedure, key = target_procedure(target), bodies.site.key
    if procedure is not None and not names and procedure.element.tag != "SgProgramHeaderStatement":
        if not procedure.has_body:
            raise Refusal("this declaration has no body", procedure, "put the directive on the definition")
        own = bodies.of(procedure)
        users = [user for file in bodies.project.mentioning(own.name) for user in _users(file.procedures())]
        found = {
            call: own for user in users for call, callee in calls_in(user.element, bodies) if callee is own
        }
        found = {call: own for call in found if not is_inside(call, own.element)}
    else:
        found = {call: callee for s in target.statements for call, callee in calls_in(s.element, bodies)}
        wanted = set(map(key, names))
        found = {c: b for c, b in found.items() if not names or wanted & {key(b.name), key(name_of(c[0]))}}
        for name in wanted - {key(n) for c, b in found.items() for n in (b.name, name_of(c[0]))}:
            raise _nothing(f"no call of {name} here", target.statements[0])
    if not found:
        raise _nothing(
            f"no call of {procedure.name}" if procedure and not names else "no call here",
            target.statements[0],
        )
    return found


def _users(procedures: list[Procedure]) -> list[Procedure]:
    """An outermost procedure stands for those in it."""
    return [p for p in procedures if next(p.element.iterancestors(*PROCEDURES), None) is None]


def _nothing(what: str, at: Statement) -> Refusal:
    hint = "give the procedure's file among the sources; macros, pointers and generic names are not followed"
    return Refusal(f"there is {what} that reaches one procedure with source", at, hint)
