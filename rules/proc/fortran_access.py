"""What Fortran code can do only in its own module: private parts of types, and generics without a name."""

from collections.abc import Iterator

from xevolver.api import INDEXED, Element, Refusal, Symbol, is_inside, name_of, parent_of

from .body import Body
from .designators import parts_of

_PRIVATE, _PUBLIC = "1", "3"
_TRANSFERS = ("SgPrintStatement", "SgWriteStatement", "SgReadStatement")


def require_access(element: Element, body: Body, at: Element) -> None:
    """For one node of the body, which is copied to `at`."""
    host = body.procedure.host
    is_at_home = host is not None and is_inside(at, host.element)
    if not is_at_home or body.block.find("SgUseStatement") is not None:
        is_operation = str(element.tag).endswith("Op") and parent_of(element).tag != "SgFortranDo"
        if is_operation and body.program.is_overloaded(element, body.statement_at(element).element):
            raise Refusal("this operator may be a procedure that the caller does not see", [element, at])
        if any(_transferred(element, body)) and _has_defined_transfers(body):
            raise Refusal("a procedure that the caller does not see may read or write this", [element, at])
    if host is not None and not is_at_home:
        for name in _private_parts(element, body, host.element):
            raise Refusal(f"the component {name} is private", [element, at])


def _transferred(statement: Element, body: Body) -> Iterator[Symbol]:
    """The structures in the list of an input or output statement."""
    lists = (
        statement.xpath("SgExprListExp | .//SgImpliedDo/SgExprListExp") if statement.tag in _TRANSFERS else ()
    )
    for parts in (parts_of(item, body) for listed in lists for item in listed):
        last = parts[-1][0] if parts else None
        if last and last.type is not None and last.type.tag == "SgClassType":
            yield last


def _has_defined_transfers(body: Body) -> bool:
    roots = (file.program.root for file in body.bodies.project.mentioning("formatted", "unformatted"))
    return any(
        "formatted)" in name_of(i).lower() for root in roots for i in root.iter("SgInterfaceStatement")
    )


def _private_parts(element: Element, body: Body, module: Element) -> Iterator[str]:
    """Those that it selects, or takes with the whole structure."""
    types = [name_of(symbol.type) for symbol in _transferred(element, body) if symbol.type is not None]
    if element.tag == "SgConstructorInitializer" and len(element[0]):
        types.append(name_of(element[-1]))
    for type in (body.named(name).definition for name in types):
        if type is not None and type.find("*/XevGenericBinding") is None:
            yield from map(name_of, _hidden(type, "SgVariableDeclaration"))
    if element.tag == "SgDotExp":
        name = name_of(element[1][0] if element[1].tag == INDEXED else element[1]).lower()
        holder = parts_of(element[0], body)[-1:]
        type = holder[0][0].type if holder and holder[0][0] else None
        own = None if type is None else body.named(name_of(type)).definition
        is_plain = own is not None and not own.get("extends")
        for each in [own] if own is not None and is_plain else module.iter("SgDerivedTypeStatement"):
            hidden = _hidden(each, "SgVariableDeclaration", "XevTypeBoundProcedure", "XevGenericBinding")
            yield from (name for part in hidden if name_of(part).lower() == name)


def _hidden(type: Element, *tags: str) -> Iterator[Element]:
    """The private components or bindings of a type's definition."""
    is_closed = False
    for statement in type.iterfind("SgClassDefinition/*"):
        if statement.tag in ("SgAttributeSpecificationStatement", "SgContainsStatement"):
            is_closed = statement.get("kind") == _PRIVATE
        access = statement.get("access_modifier")
        if statement.tag in tags and (access == _PRIVATE or (is_closed and access != _PUBLIC)):
            yield from [statement] if name_of(statement) else statement
