import re
from collections.abc import Iterator, Sequence

from xevolver.api import Edit, Expr, Procedure, Refusal, Rewrite, Site, Statement, Symbol, replace, rule

from .dialect import Dialect
from .directives import FETCH, condition_of, kernel_directive
from .placement import Line, placed
from .use import Use, on_either_side
from .uses import Uses


@rule("acc mirror")
def mirror(procedure: Procedure, name: str, site: Site, module: str = "") -> Rewrite:
    """Update a variable that has a fixed place on the device, where data clauses no longer copy it.

    `acc parallel` asks for this itself, in each procedure that names the variable.
    """
    if not procedure.body:
        return None
    site = site.at(procedure.body[0])
    edits = list(_before_fetches(procedure, name, module, site))
    for statement, uses in Uses(site, follows_globals=False).by_statement(procedure.body):
        directive = kernel_directive(statement, site)
        if not directive and any(use.gapped for use in uses):
            uses = on_either_side(uses)
        own = [u for u in uses if u.datum and not u.is_unseen and _is_named(u.datum.root, name, module, site)]
        if not any(use.on_device for use in own):
            continue
        is_changed = any(use.writes and use.on_device for use in own)
        if not directive and _is_mixed(own, is_changed):
            message = (
                f"{name} has a fixed place on the device, and this call uses it both there and on the host"
            )
            raise Refusal(message, statement, "pass a copy of it")
        sending = Dialect(site).spell("to device if present", [name])
        fetching = Dialect(site, condition_of(directive)).spell("to host if present", [name])
        before = _update(sending, name, module, statement, site)
        after = _update(fetching, name, module, statement, site) if is_changed else []
        edits.append(replace(statement, placed([*before, statement, *after], site)))
    return edits or None


def _is_mixed(uses: Sequence[Use], is_changed: bool) -> bool:
    """Whether one side may need what the other stores during a call. A scalar goes by value."""
    on_host = [use for use in uses if use.may_fall_back or (use.on_host and not use.on_device)]
    if is_changed:
        return bool(on_host)
    return any(use.writes and use.datum and use.datum.steps[0].bounds for use in on_host)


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


def _update(text: str, name: str, module: str, at: Statement, site: Site) -> list[Line]:
    symbol = site.facts.symbol_at(name, at)
    if _is_named(symbol, name, module, site) and "unknown" not in symbol.flags:
        return [text]
    if site.is_c:
        raise Refusal(
            f"a procedure on the device uses {name}, which cannot be named here", at, "pass it as an argument"
        )
    return list(site.statements(f"block\nuse {module}, only: {name}\n!${text}\nend block"))
