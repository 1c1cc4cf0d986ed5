"""SAVE and static variables move out of a procedure, so that it shares them with its copies."""

from collections.abc import Iterator, Sequence
from functools import partial

from xevolver.api import (
    COMMENT,
    ENTITY,
    Edit,
    Element,
    Expr,
    Procedure,
    Refusal,
    Statement,
    Symbol,
    branches_of,
    duplicate,
    insert,
    is_inside,
    name_of,
    parent_of,
    replace,
    statements_of,
)

from .body import Body
from .declarations import DECLARING, data_statements, fortran_declaration, is_data, without_entities
from .destination import CDestination, Destination, FortranDestination, unique_name
from .syntax import is_name, is_remark, kind_of, outermost, renamed, views, without_layout


class State:
    def __init__(self, body: Body) -> None:
        """Fortran variables that never change are not shared, since each copy can have its own."""
        self.body = body
        changing = [s for s in body.kept if body.is_c or "pointer" in s.flags or body.may_change(s)]
        shared = body.kept if changing else []
        for symbol in shared:
            if symbol.name in body.hidden | body.directed:
                cause = f"a macro or a directive names {symbol.name}, which copies of {body.name} must share"
                raise Refusal(cause, body.uses[symbol][0], "declare it outside the procedure")
        self.names = {symbol: unique_name(f"{symbol.name}_{body.name}", body.site) for symbol in shared}
        self.host = body.procedure.host
        is_alone = shared and self.host is None and not body.is_c
        self.module = unique_name(f"{body.name}_state", body.site) if is_alone else ""
        self._users = [outermost(body.element)]
        self.statements = list(dict.fromkeys(s for symbol in shared for s in self._declaring(symbol)))
        """Those that declare the shared variables."""
        self._moved = list(self._declarations())

    def _declaring(self, symbol: Symbol) -> Iterator[Element]:
        for statement in self.body.listing(symbol):
            if statement.tag == "SgNamelistStatement":
                raise Refusal(f"{symbol.name} keeps its value, and is in a NAMELIST", statement)
            yield statement
        for use in self.body.uses[symbol]:
            statement = self.body.statement_at(use).element
            if use.tag == ENTITY or statement.tag == "SgAttributeSpecificationStatement":
                if branches_of([self.body.block]).get(statement):
                    raise Refusal(f"{symbol.name} keeps its value, and is declared in an #if", statement)
                yield statement
        home = self.body.block if symbol.definition is None else symbol.definition
        if not is_inside(home, self.body.element):
            raise Refusal(
                f"{symbol.name} keeps its value, and is declared in an included file", self.body.element
            )

    def _outside(self, code: Element) -> Element:
        twin = duplicate(code)
        for own, new in zip(code.iter(), twin.iter(), strict=True):
            kind = "" if self.body.is_c else kind_of(own)
            symbol = self.body.symbol(own) if is_name(own) else self.body.named(kind) if kind else None
            if symbol in self.names:
                new.set("name", self.names[symbol])
            elif symbol and not self._is_seen_outside(symbol, own):
                cause = f"the kept variables of {self.body.name} depend on {symbol.name}, which is local"
                raise Refusal(cause, own, "declare them outside the procedure")
        return without_layout(twin)

    def _is_seen_outside(self, symbol: Symbol, use: Element) -> bool:
        body = self.body
        if body.is_c:
            return not body.is_local(symbol) and name_of(use) != "__func__"
        name = name_of(use) or kind_of(use)
        return use.tag == "SgFunctionRefExp" or body.program.symbol(name, body.element) is symbol

    def _declarations(self) -> Iterator[Element]:
        body = self.body
        if body.is_c:
            yield from map(self._outside, self.statements)
            return
        is_in_module = self.host is not None and self.host.element.tag == "SgModuleStatement"
        for symbol, name in self.names.items():
            yield fortran_declaration(symbol, name, body, self._outside, "save", *["public"] * is_in_module)
        data = (statement for symbol in self.names for statement in data_statements(symbol, body))
        yield from map(self._outside, dict.fromkeys(data))

    def name_at(self, symbol: Symbol, place: Destination, at: Element) -> str:
        body, name = self.body, self.names[symbol]
        if self.host is not None and is_inside(place.unit, self.host.element):
            return name
        if self.host is not None and isinstance(place, FortranDestination):
            return place.use(Procedure(self.host.element).name, name, at)
        if place.file is not body.file:
            hint = "declare it in a module" if self.module else "make it a global variable"
            raise Refusal(f"{symbol.name} of {body.name} keeps its value, in another file", at, hint)
        self._users.append(outermost(place.unit))
        return place.use(self.module, name, at) if isinstance(place, FortranDestination) else name

    def remainder(self, statement: Element) -> list[Element]:
        """What is left of one of the `statements`."""
        if self.body.is_c or is_data(statement):
            return []
        names = {name.lower() for symbol, new in self.names.items() for name in (symbol.name, new)}
        return without_entities(statement, names) if statement.tag in DECLARING else [statement]

    def edits(self) -> Iterator[Edit]:
        """For the original procedure."""
        body = self.body
        if not self.names:
            return
        yield from self._placed(views(self._moved))
        for symbol, name in self.names.items():
            for use in body.uses[symbol]:
                if body.statement_at(use).element not in self.statements:
                    yield replace(Expr(use), Expr(renamed(use, name)))
        for statement in self.statements:
            if not is_data(statement):
                yield replace(Statement(statement), partial(self._rest, statement))
            elif all(map(is_remark, statement.iterchildren(COMMENT))):
                yield replace(Expr(statement), [])  # The engine puts back a DATA statement that it replaces.
            else:
                raise Refusal("this DATA must move, and a cpp line or directive adjoins it", statement)

    def _rest(self, statement: Element, _: Statement) -> list[Statement]:
        return views(self.remainder(statement))

    def _placed(self, moved: Sequence[Statement]) -> Iterator[Edit]:
        body = self.body
        if self.host is not None:
            lists = self.host.element.xpath("SgClassDefinition | SgFunctionDefinition/SgBasicBlock")
            ahead = [s for s in statements_of(lists[0]) if s.tag == "SgContainsStatement"]
            if self.host.element.tag != "SgModuleStatement":
                ahead = statements_of(body.bodies.of(Procedure(self.host.element)).executable)
            yield insert(moved, "before", Statement(ahead[0]))
            return
        tops = parent_of(self._users[0])
        first = min(self._users, key=tops.index)
        branches = branches_of([tops])
        if any(branches[user][: len(branches[first])] != branches[first] for user in self._users):
            raise Refusal(f"an #if parts {body.name} from a procedure that must share its variables", first)
        if body.is_c:
            place = CDestination(body.file, first, body.site)
            for use in (use for s in self.statements for use in s.iter() if is_name(use)):
                if (symbol := body.symbol(use)) not in self.names:
                    place.admit(body, symbol, name_of(use), tops)
            yield insert([*views(place.needs.values()), *moved], "before", Statement(first))
            return
        [module] = statements_of(body.program.writer.units(f"module {self.module}\nend module {self.module}"))
        module[0].extend(statement.element for statement in moved)
        yield insert([Statement(module)], "before", Statement(first))
        names = ", ".join(self.names.values())
        yield insert(body.site.statements(f"use {self.module}, only: {names}"), "into", body.procedure)
