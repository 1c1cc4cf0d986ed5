"""Have calls go to clones, and put the clones and their declarations in the program."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from xevolver.api import (
    BEFORE,
    BLOCK,
    CALL,
    COMMENT,
    Edit,
    Element,
    Expr,
    Procedure,
    Refusal,
    Statement,
    duplicate,
    insert,
    is_inside,
    name_of,
    node,
    parent_of,
    replace,
    statements_of,
)

from .body import Bodies, Body
from .constants import Constants
from .declarations import fortran_declaration, is_data
from .destination import CDestination, Destination, FortranDestination, destination, prototype
from .fortran_scope import first_declaration
from .planner import Clone, conditions, remark_for
from .syntax import KEYWORD, outermost, renamed, shape, views, without_layout

_IN_INTERFACE = (
    "SgUseStatement",
    "SgImplicitStatement",
    "SgVariableDeclaration",
    "SgAttributeSpecificationStatement",
    "SgInterfaceStatement",
    "XevProcedureDeclaration",
    "SgFortranIncludeLine",
)


@dataclass
class _User:
    """A procedure or a clone that calls clones."""

    body: Body
    place: Destination
    called: dict[Clone, Element | None] = field(default_factory=dict)
    """In Fortran, with the statement of the body after which an external clone is declared."""
    declarations: dict[Clone, Element] = field(default_factory=dict)


class Redirection:
    def __init__(self, bodies: Bodies) -> None:
        self.bodies = bodies
        self._users: dict[Body | Clone, _User] = {}
        self._exported: set[Clone] = set()

    def reach(self, clone: Clone, call: Element, within: Clone | None) -> None:
        """Refuses if the clone cannot be called from there."""
        body = self.bodies.around(call)
        if (within or body) not in self._users:
            place = within.place if within else destination(body.file, body.element, body.site)
            self._users[within or body] = _User(body, place)
        user = self._users[within or body]
        if not user.place.file.is_writable:
            raise Refusal(f"{user.place.file.path.name} gets no output", call, "add it to the sources")
        if clone is within or clone in user.called:
            return
        home, own = conditions(clone.place.unit), conditions(user.place.unit)
        if clone.place.unit is not clone.body.element and own[: len(home)] != home:
            raise Refusal(f"the clone of {clone.body.name} would be compiled only in some builds", call)
        at = within.copier.at if within else call
        if isinstance(user.place, CDestination):
            user.place.admit_types(clone.body, clone.body.element, user.place.program.root[0])
            is_seen = user.place.file is clone.place.file or _is_in_header(clone, user.place)
            self._exported |= set() if is_seen else {clone}
            user.called[clone] = None
        elif isinstance(user.place, FortranDestination):
            self._reach_in_fortran(clone, call, user, user.place, at)

    def _reach_in_fortran(
        self, clone: Clone, call: Element, user: _User, place: FortranDestination, at: Element
    ) -> None:
        host, body = Procedure(clone.place.unit).host, user.body
        if host is not None and not is_inside(place.unit, host.element):
            if host.element.tag != "SgModuleStatement" or host.element.get("ancestor"):
                raise Refusal(f"the clone of {clone.body.name} must be internal to another procedure", call)
            if clone.place.unit is not clone.body.element:
                place.require_compiled_first(Procedure(host.element), at)
            place.use(name_of(host.element), clone.name, at)
            self._exported.add(clone)
        if host is not None:
            user.called[clone] = None
            return
        symbol = body.symbol(call[0])
        own = symbol.definition is not None and symbol.definition.getparent() is body.block
        anchor = symbol.definition if own else first_declaration(body)
        needs_interface = "procedure" in symbol.flags or clone.body is body
        if needs_interface:
            user.declarations[clone] = _interface_of(clone.tree)
        elif clone.body.result is not None and (
            symbol.type is not None or symbol.name[0] != clone.name[0].lower()
        ):
            user.declarations[clone] = fortran_declaration(symbol, clone.name, body, duplicate, "external")
        if clone in user.declarations and anchor is None:
            del user.declarations[clone]
            raise Refusal(f"{body.name} has no declaration to put that of the clone beside", call)
        user.called[clone] = anchor

    def edits(self, clones: Sequence[Clone], calls: Mapping[Element, Clone]) -> Iterator[Edit]:
        """`calls` are those of the original procedures."""
        clones = _reached(clones, calls)
        for clone in clones:
            self._finish(clone)
        originals = [user for key, user in self._users.items() if isinstance(key, Body) and user.called]
        for user in originals:
            yield from self._declared_in(user)
        for unit in dict.fromkeys(clone.place.unit for clone in clones):
            group = [clone for clone in clones if clone.place.unit is unit]
            code = [part for clone in group for part in (*self._ahead(clone, clones), clone.tree)]
            firsts = {(shape(part), part.get("definition")): part for part in code}
            yield insert(views(firsts.values()), "after", Statement(unit))
        for clone in (clone for clone in clones if clone in self._exported and not clone.body.is_c):
            module = parent_of(clone.place.unit)
            public = clone.body.site.statements(f"public :: {clone.name}")
            yield insert(public, "before", Statement(next(module.iterchildren("SgContainsStatement"))))
        for call, clone in calls.items():
            yield redirected(call, clone.name, clone.body, clone.constants)

    def _finish(self, clone: Clone) -> None:
        tree, twins, body = clone.tree, clone.copier.twins, clone.body
        for call, callee in clone.calls.items():
            _redirect(twins[call], callee.name, callee.body, callee.constants)
        if body.is_c and clone not in self._exported:
            tree.set("storage_modifier", "3")
        else:
            tree.attrib.pop("function_modifier", None)  # `inline` alone defines nothing.
        for text, type in (("", "5"), (remark_for(body, clone.constants), "1" if body.is_c else "3")):
            tree.append(line := node(COMMENT, pos=BEFORE, type=type))
            line.text = text
        if body.is_c:
            return
        block, user = twins[body.block], self._users.get(clone)
        for callee, anchor in user.called.items() if user else ():
            if user and callee in user.declarations:
                _put_after(user.declarations[callee], None if anchor is None else twins.get(anchor), block)
        heads = (twins[call][0] for call in clone.copier.calls if call not in clone.calls)
        if body.procedure.host is None and any(name_of(head).lower() == body.name.lower() for head in heads):
            _put_after(_interface_of(body.element), None, block)
        block[:0] = clone.place.needs.values()

    def _ahead(self, clone: Clone, clones: Sequence[Clone]) -> list[Element]:
        """The C declarations that it needs."""
        user = self._users.get(clone)
        if not clone.body.is_c:
            return []
        called = [other for other in (user.called if user else ()) if other in clones]
        later = [other for other in called if not _precedes(other, clone, clones)]
        return [*clone.place.needs.values(), *(prototype(other.tree) for other in later)]

    def _declared_in(self, user: _User) -> Iterator[Edit]:
        body, needs = user.body, list(user.place.needs.values())
        if body.is_c:
            top = outermost(body.element)
            later = [c for c in user.called if c.place.unit not in top.itersiblings(preceding=True)]
            needs += (prototype(clone.tree) for clone in later)
            yield from [insert(views(needs), "before", Statement(top))] * bool(needs)
            return
        yield from [insert(views(needs), "into", body.procedure)] * bool(needs)
        for clone, declaration in user.declarations.items():
            anchor = user.called[clone]
            assert anchor is not None
            yield insert(views([declaration]), "after", Statement(anchor))


def _is_in_header(clone: Clone, place: Destination) -> bool:
    """Each file that includes it then has its own."""
    return clone.place.file.path.resolve() in place.file.included


def _reached(clones: Sequence[Clone], calls: Mapping[Element, Clone]) -> list[Clone]:
    reached = list(dict.fromkeys(calls.values()))
    for clone in reached:
        reached += [callee for callee in dict.fromkeys(clone.calls.values()) if callee not in reached]
    return [clone for clone in clones if clone in reached]


def _precedes(callee: Clone, caller: Clone, clones: Sequence[Clone]) -> bool:
    if callee.place.unit is caller.place.unit:
        return clones.index(callee) < clones.index(caller)
    return callee.place.unit in caller.place.unit.itersiblings(preceding=True)


def _put_after(declaration: Element, anchor: Element | None, block: Element) -> None:
    """Or else after the last specification."""
    if anchor is None or anchor.getparent() is not block:
        anchor = next((s for s in reversed(block) if s.tag in _IN_INTERFACE[:3]), None)
    block.insert(0 if anchor is None else block.index(anchor) + 1, declaration)


def _interface_of(procedure: Element) -> Element:
    header = without_layout(procedure)
    header.attrib.pop("elabel", None)
    block = next(header.iterfind(f"SgFunctionDefinition/{BLOCK}"))
    block[:] = [s for s in block if s.tag in _IN_INTERFACE and not is_data(s)]
    return node("SgInterfaceStatement", node("SgInterfaceBody", header))


def _redirect(call: Element, name: str, body: Body, constants: Constants) -> None:
    for position, argument in enumerate(statements_of(call[1])):
        dummy = body.named(name_of(argument)) if argument.tag == KEYWORD else body.dummies[position]
        if dummy.name in (fixed.name for fixed in constants):
            call[1].remove(argument)
    call.tag = CALL
    call.replace(call[0], head := renamed(call[0], name))
    head.tag = "SgFunctionRefExp"


def redirected(call: Element, name: str, body: Body, constants: Constants) -> Edit:
    """To the clone of that name."""

    def new(old: Expr) -> Expr:
        _redirect(twin := old.copy(), name, body, constants)
        return Expr(twin)

    return replace(Expr(call), new)
