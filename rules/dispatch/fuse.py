"""`dispatch fuse`."""

from xevolver.api import AnyLoop, Element, Expr, Refusal, Rewrite, Site, Statement, branch, node, rule

from .copying import Names, is_conditional, jump_word, obstacle
from .interpreter import Interpreter, body_of, goto, last_of


@rule("dispatch fuse")
def fuse(loop: AnyLoop, first: Expr, second: Expr, site: Site) -> Rewrite:
    """Run a pair of opcodes as one superinstruction, with no dispatch between them. The bytecode stays.

    case PUSH:              case PUSH:
      push(*pc++);            push(*pc++);
      break;         ->       op = *pc++;
    case ADD:                 if (op == ADD) { add(); break; }
      add();                  goto by_switch;
      break;
    """
    machine = Interpreter(loop, site)
    leading, following = (_handler(machine, opcode) for opcode in (first, second))
    last = last_of(body_of(leading[-1]))
    if _ends_in_jump(leading[-1], machine):
        exit = next((exit for exit in machine.exits() if exit.jump == last), None)
    else:
        exit = machine.exit_at_end()
    if exit is None:
        hint = "end it with `break`, outside any #if"
        raise Refusal(
            f"the handler of {site.text(first)} does not end by going round the loop", leading[-1], hint
        )

    code = [statement for arm in following for statement in body_of(arm)]
    if _can_copy(code, machine, exit.place.element):
        joined = site.copy(code, remarks=False)
        joined += [] if _ends_in_jump(following[-1], machine) else [Statement(node("SgBreakStmt"))]
    else:
        joined = [goto(machine.mark(following[0], f"on_{second.name}"))]
    is_second = machine.opcode.compared("==", site.sealed(Expr(following[0][0])))
    machine.leave_by(exit, [branch(is_second, joined), goto(machine.by_switch)])
    return machine.rewritten()


def _handler(machine: Interpreter, opcode: Expr) -> list[Element]:
    """Its case, and those that it falls through to."""
    text = machine.site.text
    cases = {text(Expr(arm[0])): arm for arm in machine.arms if arm.tag == "SgCaseOptionStmt"}
    if text(opcode) not in cases:
        hint = f"its cases are {', '.join(cases)}"
        raise Refusal(f"the switch has no case {text(opcode)}", machine.switch, hint)
    arms = machine.arms[machine.arms.index(cases[text(opcode)]) :]
    arms = arms[: next((n for n, arm in enumerate(arms, 1) if _ends_in_jump(arm, machine)), None)]
    for arm in arms:
        if is_conditional(arm, machine.switch.element, machine.site):
            raise Refusal(f"an #if decides what {text(opcode)} does", arm, "fuse another pair")
    return arms


def _ends_in_jump(arm: Element, machine: Interpreter) -> bool:
    last = last_of(body_of(arm))
    if last is None or is_conditional(last.element, machine.switch.element, machine.site):
        return False
    return last.element.tag in ("SgGotoStatement", "SgReturnStmt") or bool(jump_word(last, machine.site))


def _can_copy(code: list[Statement], machine: Interpreter, place: Element) -> bool:
    """A declaration straight after `case` is shared with later cases, so a copy must not have its own."""
    if obstacle(code, machine.site) or any(machine.site.program.declares(s.element) for s in code):
        return False
    names = Names([statement.element for statement in code], machine.site, machine.loop.element)
    return names.hold_at(next(place.iterancestors()))
