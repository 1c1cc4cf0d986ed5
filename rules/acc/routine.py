"""The rules that `acc parallel` requests for the procedures that it calls, and for their module data."""

import re
from collections.abc import Iterator, Sequence

from xevolver.api import (
    Edit,
    Expr,
    Loop,
    Procedure,
    Refusal,
    Rewrite,
    Site,
    Statement,
    Symbol,
    replace,
    rule,
    view,
)

from .dialect import FETCH, Dialect, condition_of, is_routine_mark
from .placement import Line, placed
from .use import on_either_side
from .uses import Uses, is_kernel

_DECLARING = ("SgInterfaceStatement", "SgAttributeSpecificationStatement", "SgVariableDeclaration")
_BEFORE_DECLARATIONS = ("SgUseStatement", "SgImportStatement", "SgImplicitStatement", "SgFortranIncludeLine")


@rule("acc routine")
def routine(procedure: Procedure, site: Site, callee: str = "") -> Rewrite:
    """Compile a procedure for the device too, or tell it that an external one is.

    `acc parallel` asks for this itself.
    """
    dialect = Dialect(site)
    text = dialect.spell("named routine", [callee]) if callee else dialect.spell("routine")
    lines = site.facts.threading_lines(procedure)
    if callee and (dialect.is_openmp or site.key(text) in map(site.key, lines)):
        return None
    if not callee and any(map(is_routine_mark, lines)):
        return None
    if callee and not site.is_c:
        return _after_declaration(procedure, callee, text, site)
    if not site.is_c:
        return _in_specification(procedure, text, site)
    if callee:
        return _at_top(procedure, text, site)
    ending = site.directed(procedure, "omp end declare target").pragmas[-1:] if dialect.is_openmp else ()
    for pragma in ending:
        del pragma[1:]
    return [site.directed(procedure, text), *map(Statement, ending)]


def _after_declaration(procedure: Procedure, callee: str, text: str, site: Site) -> Rewrite:
    """The directive may name only what is already known to be a procedure."""
    symbol = site.facts.symbol_at(callee, procedure.body[0])
    if not symbol.flags & {"procedure", "external"}:
        if "implicit" not in symbol.flags and site.facts.home_of(symbol) != procedure:
            raise Refusal(f"{callee} is not known to be a procedure here", procedure, "declare it EXTERNAL")
        return _in_specification(procedure, text, site, site.statements(f"external {callee}"))
    for statement in reversed(procedure.body):
        names = map(site.key, statement.element.xpath(".//@name"))
        if statement.element.tag in _DECLARING and symbol.name in names:
            return replace(statement, site.directed(statement, after=[text]))
    return _in_specification(procedure, text, site)


def _in_specification(procedure: Procedure, text: str, site: Site, new: Sequence[Statement] = ()) -> Rewrite:
    """Before the first statement that every build has, after those that must come first."""
    statements = procedure.body
    start = max((n + 1 for n, s in enumerate(statements) if s.element.tag in _BEFORE_DECLARATIONS), default=0)
    if start and not site.at(statements[0]).facts.is_conditional(statements[start - 1], procedure):
        *kept, last = statements[start - 1], *new
        return replace(statements[start - 1], [*kept, site.directed(last, after=[text])])
    if start == len(statements) or site.at(statements[0]).facts.is_conditional(statements[start], procedure):
        raise Refusal(f"there is no place for `{text}` outside an #if", procedure)
    if new:
        return replace(statements[start], [site.directed(new[0], after=[text]), statements[start]])
    return replace(statements[start], site.directed(statements[start], text))


def _at_top(function: Statement, text: str, site: Site) -> Rewrite:
    """Before a C function, and before the pragma that must be next to it."""
    new = site.directed(function, text)
    return type(new)(new.element, new.origin, [new.pragmas[-1], *new.pragmas[:-1]])


@rule("acc declare")
def declare(home: Statement, name: str, site: Site) -> Rewrite:
    """Give a module's variable, or a C file's, a place on the device, where procedures find it.

    `acc parallel` asks for this itself.
    """
    facts = site.facts
    symbol = facts.symbol_at(name, home if site.is_c else Statement(home.element[0][0]))
    lines = facts.threading_lines(Statement(site.program.root[0]) if site.is_c else home)
    if any(re.match(rf"(acc|omp) ?declare.*\b{re.escape(name)}\b", site.key(line)) for line in lines):
        return None
    is_constant = "constant" in facts.storage(symbol).flags
    text = Dialect(site).spell("declare initialised" if is_constant else "declare", [name])
    if site.is_c:
        return _at_top(home, text, site)
    assert symbol.definition is not None
    declaration = view(symbol.definition)
    return replace(declaration, site.directed(declaration, after=[text]))


@rule("acc mirror")
def mirror(procedure: Procedure, name: str, site: Site, module: str = "") -> Rewrite:
    """Update a variable that has a fixed place on the device, where data clauses no longer copy it.

    `acc parallel` asks for this itself, in each procedure that names the variable.
    """
    if not procedure.body:
        return None
    site = site.at(procedure.body[0])
    uses = Uses(site, follows_globals=False)
    edits = list(_before_fetches(procedure, name, module, site))
    for statement, own in uses.by_statement(procedure.body):
        condition = _condition(statement, site)
        if not is_kernel(statement, site) and any(use.gapped for use in own):
            own = on_either_side(own)
        own = [
            use
            for use in own
            if use.datum and _is_named(use.datum.root, name, module, site) and not use.is_unseen
        ]
        on_device = [use for use in own if use.on_device]
        if not on_device:
            continue
        is_changed = any(use.writes for use in on_device)
        is_array = any(use.datum and use.datum.steps[0].bounds for use in own)
        is_mixed = any(use.on_host and not use.on_device and (use.writes or is_changed) for use in own)
        is_mixed |= is_changed and any(use.may_fall_back for use in own)
        if is_mixed and (is_array or is_changed) and not is_kernel(statement, site):
            message = (
                f"{name} has a fixed place on the device, and this call uses it both there and on the host"
            )
            raise Refusal(message, statement, "pass a copy of it")
        before = _update("to device if present", name, module, statement, site)
        after = _update("to host if present", name, module, statement, site, condition) if is_changed else []
        edits.append(replace(statement, placed([*before, statement, *after], site)))
    return edits or None


def _before_fetches(procedure: Procedure, name: str, module: str, site: Site) -> Iterator[Edit]:
    """A data region has not copied the variable in, so it would fetch an old value. The host's is current."""
    lines = procedure.element.xpath(".//PreprocessingInfo | .//SgPragmaDeclaration")
    for position, line in enumerate(lines):
        if not FETCH.search(line.text or "".join(line.xpath("SgPragma/@pragma"))):
            continue
        at = Statement(next(line.iterancestors()))
        directive = "".join(site.program.threading_in(lines[position:])[:1])
        for word in re.findall(r"\w+", directive.partition("(")[2]):
            if _is_named(site.facts.symbol_at(word, at), name, module, site):
                [holder] = placed([Dialect(site).spell("to device if present", [word])], site)
                new = holder.pragmas[-1] if site.is_c else holder.element[-1]
                new.attrib.update({"pos": line.get("pos")} if line.get("pos") else {})
                yield replace(Expr(line), [Expr(new), Expr(line)])
                break


def _is_named(symbol: Symbol, name: str, module: str, site: Site) -> bool:
    home = site.facts.home_of(symbol)
    return bool(symbol.name == name and site.key(home.name if home else "") == site.key(module))


def _condition(statement: Statement, site: Site) -> str:
    """What must hold for a kernel to run on the device."""
    directives = site.facts.directives(statement).spellings if isinstance(statement, Loop) else []
    return condition_of(" ".join(directives))


def _update(what: str, name: str, module: str, at: Statement, site: Site, condition: str = "") -> list[Line]:
    symbol = site.facts.symbol_at(name, at)
    text = Dialect(site, condition).spell(what, [name])
    if _is_named(symbol, name, module, site) and "unknown" not in symbol.flags:
        return [text]
    if site.is_c:
        raise Refusal(
            f"a procedure on the device uses {name}, which cannot be named here", at, "pass it as an argument"
        )
    return list(site.statements(f"block\nuse {module}, only: {name}\n!${text}\nend block"))
