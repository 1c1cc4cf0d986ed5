"""`dispatch thread`."""

import re

from xevolver.api import VERBATIM, AnyLoop, Element, Expr, Refusal, Rewrite, Site, Statement, node, rule

from .copying import is_conditional
from .interpreter import Interpreter

_LEAST_SLOTS, _MOST_SLOTS = 256, 4096
_TABLE = """\
_Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \\"-Woverride-init\\"")
static const void *const {name}[{size}] = {{
    {entries}
}};
_Pragma("GCC diagnostic pop")"""


@rule("dispatch thread")
def thread(loop: AnyLoop, site: Site) -> Rewrite:
    """Have each handler of an interpreter jump straight to the next, through a table of labels (GNU C).

    for (;;) {                    for (;;) {
      op = *pc++;                   op = *pc++;
      switch (op) {       ->      by_switch:
      case ADD:                     switch (op) {
        ...                         case ADD: on_ADD:
        break;                        ...
                                      op = *pc++;
                                      if (op & ~255) goto by_switch;
                                      goto *handlers[op];
    """
    machine = Interpreter(loop, site)
    arms = [
        arm
        for arm in machine.arms
        if arm.tag == "SgCaseOptionStmt" and not is_conditional(arm, machine.switch.element, machine.site)
    ]
    exits = list(machine.exits())
    if not arms or not exits:
        cause = (
            "no handler ends where the code before the switch could be repeated" if arms else "it has no case"
        )
        hint = "end them with `break`, outside any declaration that hides a name of that code"
        raise Refusal(f"the switch cannot be threaded: {cause}", machine.switch, hint if arms else None)

    values = {arm: _likely_value(arm[0], site) for arm in arms}
    fitting = [value for value in values.values() if value is not None and value < _MOST_SLOTS]
    slots = max(_LEAST_SLOTS, 1 << max(fitting, default=0).bit_length())
    entries, spare = [f"[0 ... {slots - 1}] = &&{machine.by_switch}"], slots
    for arm, value in values.items():
        key, end = site.text(Expr(arm[0])), arm.xpath("SgBasicBlock/following-sibling::*[not(@pos)]")
        if end and value is not None and value <= (_likely_value(end[0], site) or slots) < slots:
            key += f" ... {site.text(Expr(end[0]))}"
        elif (
            value is None
        ):  # The compiler knows it. If it does not fit, it goes to a slot that is never read.
            key, spare = f"({key}) & ~{slots - 1} ? {spare} : ({key})", spare + 1
        if value is None or 0 <= value < slots:
            stem = re.sub(r"\W+", "_", site.text(Expr(arm[0]))).strip("_")
            entries.append(f"[{key}] = &&{machine.mark(arm, f'on_{stem}')}")

    name = site.fresh_name("handlers").name
    jump = "if ({opcode} & ~{last}) goto {by_switch};\ngoto *{name}[{index}];"
    is_char = site.type_of(machine.opcode) == "char"
    index = site.expression("(int){opcode}", opcode=machine.opcode) if is_char else machine.opcode
    ending = site.statements(
        jump, opcode=machine.opcode, index=index, last=slots - 1, by_switch=machine.by_switch, name=name
    )
    for exit in exits:
        machine.leave_by(exit, ending)
    table = _TABLE.format(name=name, size=spare, entries=",\n    ".join(entries))
    return machine.rewritten([Statement(node(VERBATIM, code=table, text=table, depth="0"))])


def _likely_value(key: Element, site: Site) -> int | None:
    """It only lays out the table. In a build where it is wrong, the code is right or does not compile."""
    program = site.program
    if key.tag == "SgCharVal":
        return int(key.get("value", "0")) if 0 <= int(key.get("value", "0")) < 128 else None
    if key.tag != "SgVarRefExp":
        return program.constant(key, key)
    name = key.get("name", "")
    if macros := program.expander.macros.definitions.get(name):
        is_plain = len(macros) == 1 and re.fullmatch(r"0|[1-9]\d*|0[xX][\da-fA-F]+", macros[0].body)
        return int(macros[0].body, 0) if is_plain else None
    entity = program.symbol(name, key).definition
    if entity is None or next(entity.iterancestors()).tag != "SgEnumDeclaration":
        return None
    distance = 0
    for distance, earlier in enumerate([entity, *entity.itersiblings("SgInitializedName", preceding=True)]):
        if (given := earlier.find("SgAssignInitializer/*")) is not None:
            start = program.constant(given, key)
            return None if start is None else start + distance
    return distance
