"""Steps that nobody asked for by name: those of `kernel`, and the nests that `--auto` gives that tag."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from xevolver.engine.attempt import Rewritten, attempt
from xevolver.engine.commit import commit
from xevolver.engine.finding import Finding
from xevolver.engine.placed import Directive, directives_in
from xevolver.engine.steps import KERNEL, Step
from xevolver.engine.targets import aim
from xevolver.tree.diagnostics import Refusal, XevError, locate
from xevolver.tree.expr import node
from xevolver.tree.for_header import with_offset
from xevolver.tree.program import Program
from xevolver.tree.views import AnyLoop, Loop, Region, Statement, down_to_loops, view
from xevolver.tree.vocabulary import BLOCK, PRAGMA, PROCEDURES, Element


def apply_where_safe(
    step: Step, statements: list[Element], nest: int | None, program: Program, findings: list[Finding]
) -> list[Element]:
    """A loop that does not take the step passes it to those inside. Returns what stands there now."""
    try:
        is_aimed = step.index or step.is_for_innermost or not issubclass(step.rule.target, AnyLoop)
        pending = list(aim(step, [statements], program) if is_aimed else _outermost(statements))[::-1]
    except XevError as error:
        findings.append(Finding(nest, nest, step.rule.name, error.message))
        return statements
    while pending:
        target = pending.pop()
        line = locate((target.statements[0] if isinstance(target, Region) else target).element).line
        rewritten = None
        try:
            rewritten = attempt(step, target, program) if isinstance(target, step.rule.target) else None
        except Refusal as refusal:
            would_help = "reassociate" in (refusal.hint or "") and _is_taken_reassociated(
                step, target, program
            )
            obstacle = _described(refusal, line)
            if would_help or (findings[-1].rule, findings[-1].obstacle) != (step.rule.name, obstacle):
                findings.append(Finding(nest, line, step.rule.name, obstacle, would_help))
        if rewritten:
            statements = replaced(statements, rewritten)
            findings.append(Finding(nest, line, step.rule.name))
        elif not is_aimed and isinstance(target, AnyLoop):
            pending += list(_outermost([inner.element for inner in target.body]))[::-1]
    return statements


def replaced(statements: list[Element], rewritten: Rewritten) -> list[Element]:
    """Splice a result in. Returns what then stands where these statements did."""
    for old, new in commit(rewritten):
        if old[0] in statements:
            position = statements.index(old[0])
            statements = [*statements[:position], *new, *(e for e in statements[position:] if e not in old)]
    return statements


def _described(refusal: Refusal, own_line: int | None) -> str:
    lines = dict.fromkeys(
        line for place in refusal.places if (line := locate(place).line) not in (None, own_line)
    )
    return refusal.message + f" (line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))})" * bool(lines)


def _is_taken_reassociated(step: Step, target: Statement | Region, program: Program) -> bool:
    try:
        return bool(
            attempt(replace(step, settings=replace(step.settings, reassociate=True)), target, program)
        )
    except Refusal:
        return False


def _outermost(statements: Sequence[Element]) -> Iterator[AnyLoop]:
    return (found for found in down_to_loops(map(view, statements)) if isinstance(found, AnyLoop))


def tag_nests(program: Program, plan: Callable[[Directive], list[Step] | None]) -> None:
    """Put `kernel` before each outermost counted loop that no directive speaks for."""
    taken: set[Element] = set()
    """Nothing in these is tagged."""
    passed: set[Element] = set()
    """These are not, but the loops inside may be."""
    for directive in directives_in(program.root):
        steps = plan(directive)
        is_use = [clause.name for clause in directive.clauses] == ["use"]
        if steps == [] or is_use or (steps is None and directive.element.getnext() is None):
            continue
        targets = [target for part in directive.targets() for target in part]
        is_skip = any(step.rule.name == "skip" for step in steps or ())
        if is_skip and not any(True for target in targets for _ in view(target).loops()):
            targets = [*targets, *directive.element.iterancestors(*PROCEDURES)][: len(targets) + 1]
        is_around = steps and not is_skip and all(step.rule.target is Region for step in steps)
        if not is_around:
            taken.update(targets)
        elif not directive.opens:
            passed.update(targets)
        if not steps or not all(
            step.rule.name.startswith("loop ") and not step.is_automatic for step in steps
        ):
            passed.update(directive.element.iterancestors())
    pending = [program.root]
    while pending:
        element = pending.pop()
        if element in taken:
            continue
        parent = element.getparent()
        if (
            parent is not None
            and parent.tag == BLOCK
            and element not in passed
            and (
                isinstance(view(element), Loop) or (element.tag == "SgForStatement" and with_offset(element))
            )
        ):
            tag = node("SgPragma", pragma=f"xev {KERNEL}")
            element.addprevious(node(PRAGMA, tag, line=element.get("line", ""), unparse="0"))
        else:
            pending += (
                child for child in element if len(child) and not str(child.tag).endswith(("Op", "Exp"))
            )
