"""The rules that `acc parallel` requests for the procedures that it calls, and for their module data."""

import re
from collections.abc import Sequence
from itertools import takewhile

from xevolver.api import (
    COMMENT,
    Procedure,
    Refusal,
    Rewrite,
    Site,
    Statement,
    replace,
    rule,
    view,
)

from .dialect import Dialect
from .directives import is_routine_mark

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
    announced = None if dialect.is_openmp else _announced(callee or procedure.name, procedure, site)
    if callee:
        return announced
    ending = site.directed(procedure, "omp end declare target").pragmas[-1:] if dialect.is_openmp else ()
    for pragma in ending:
        del pragma[1:]
    return [site.directed(procedure, text), *map(Statement, ending), announced]


def _announced(name: str, last: Procedure, site: Site) -> Rewrite:
    """A C file must know that a function is for the device before any of its code uses it."""
    dialect, file = Dialect(site), site.program.root[0]
    text = dialect.spell("named routine", [name])
    if site.key(text) in map(site.key, site.facts.threading_lines(Statement(file))):
        return None
    earlier = [view(top) for top in takewhile(lambda top: top is not last.element, file)]
    word = re.compile(rf"\b{re.escape(name)}\b")
    naming = [
        top
        for top in earlier
        if word.search(" ".join(top.element.xpath(".//@name | self::XevUnparsed/@text")))
    ]
    if prototypes := [top for top in naming if isinstance(top, Procedure) and top.name == name]:
        unmarked = (p for p in prototypes if not any(map(is_routine_mark, site.facts.threading_lines(p))))
        return [
            replace(prototype, site.directed(prototype, dialect.spell("routine"))) for prototype in unmarked
        ]
    if naming:  # A header declares it.
        return replace(naming[0], _at_top(naming[0], text, site))
    return None if last.name == name else _at_top(last, text, site)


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


def _at_top(function: Statement, text: str, site: Site) -> Statement:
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
    if site.project.file_of(declaration):
        return replace(declaration, site.directed(declaration, after=[text]))
    # A macro or an included file declares it, so the directive ends the module's declarations.
    own = [line for line in home.element[0] if line.tag != COMMENT or "#" in (line.text or "")]
    last = view(next((line for line in own if line.tag == "SgContainsStatement"), own[-1]))
    if last.element.tag == COMMENT or facts.is_conditional(last, home):
        raise Refusal(f"there is no place for `{text}` after the declaration of {name}", home)
    is_after = last.element.tag != "SgContainsStatement"
    return replace(last, site.directed(last, after=[text]) if is_after else site.directed(last, text))
