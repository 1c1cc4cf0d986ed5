"""Which Fortran procedures a call may reach, through generics and bindings too, and the reverse."""

from xevolver.api import (
    NAMES,
    PROCEDURES,
    SUBSCRIPTED,
    Element,
    Expr,
    Procedure,
    Refusal,
    Symbol,
    is_member,
    name_of,
    parent_of,
)

from ..names import Passing, value_of
from .entities import last_part, own_designator
from .forms import Forms, is_assumed_rank

_HEADER = "SgProcedureHeaderStatement"


class Calls(Forms):
    def _passings(self, call: Element) -> list[Passing]:
        name = last_part(call[0])
        if is_member(name):
            return self._bound_passings(call, name)
        symbol = self.lookup(name_of(name), call)
        if "generic" in symbol.flags:
            return self._fitting([self._passing(call, found) for found in self._specifics(symbol)])
        return [self._passing(call, found) for found in self._bodies(symbol, call)]

    def _bodies(self, symbol: Symbol, call: Element) -> list[Procedure]:
        """A procedure's definitions, or with none its interface."""
        if "generic" not in self.lookup(name_of(last_part(call[0])), call).flags and not len(call[0]):
            found = self.project.callees(Expr(call))
            if found or symbol.flags & {"dummy", "pointer"}:
                return found or []
        return self._defined(symbol)

    def _defined(self, symbol: Symbol) -> list[Procedure]:
        header = symbol.definition
        if header is None or self.file(header) is None or "procedure" not in symbol.flags:
            return []
        if header.tag != _HEADER:
            self.program(header).parse(header)
        if Procedure(header).has_body:
            return [Procedure(header)]
        is_separate = "module" in header.get("prefix", "")
        bodies = self.project.procedures(symbol.name)
        return [p for p in bodies if (p.host is not None) == is_separate] or [Procedure(header)]

    def _specifics(self, generic: Symbol) -> list[Procedure]:
        """Any module may add to a generic name, so all the interfaces that have it count."""
        found: list[Procedure] = []
        for interface in self.named(self.renamed(generic.name), "SgInterfaceStatement"):
            for body in interface.iterchildren("SgInterfaceBody"):
                name = name_of(body) or name_of(body[0])
                found += self._defined(self.lookup(name, interface))
        return list(dict.fromkeys(found))

    def rivals(self, procedure: Procedure) -> list[Procedure]:
        """The other procedures of its generic names."""
        spellings = self.renamed(procedure.name.lower())
        bodies = (body for root in self.roots(spellings, None) for body in root.iter("SgInterfaceBody"))
        own = (parent_of(body) for body in bodies if (name_of(body) or name_of(body[0])).lower() in spellings)
        groups = (self._specifics(self.lookup(name_of(each), each)) for each in own if name_of(each))
        return [other for group in groups if procedure in group for other in group if other != procedure]

    def _bound_passings(self, call: Element, name: Element) -> list[Passing]:
        """An extension may override a binding, so all that have the name count."""
        if self.entity(name) is not None:  # A procedure pointer.
            return []
        wanted = {name_of(name).lower()}
        for file in self.project.mentioning(*wanted):
            generics = file.program.root.iter("XevGenericBinding")
            own = (g for g in generics if name_of(g).lower() == name_of(name).lower())
            wanted |= {name_of(binding).lower() for generic in own for binding in generic.iter("XevBinding")}
        found = []
        for binding in self.named(wanted, "XevBinding"):
            statement = parent_of(binding)
            if statement.tag == "XevTypeBoundProcedure" and not statement.get("interface"):
                for procedure in self._defined(
                    self.lookup(binding.get("target") or name_of(binding), statement)
                ):
                    passed = statement.get("pass_argument") or "".join(procedure.parameters[:1])
                    is_passed = "nopass" not in statement.get("attributes", "")
                    holder = own_designator(name)[0]
                    found.append(
                        self._passing(call, procedure, {passed.lower(): holder} if is_passed else {})
                    )
        return self._fitting(found)

    def _passing(
        self, call: Element, procedure: Procedure, given: dict[str, Element] | None = None
    ) -> Passing:
        arguments = dict(given or {})
        free = [name.lower() for name in procedure.parameters if name.lower() not in arguments]
        for position, argument in enumerate(call[1]):
            is_keyword = argument.tag == "SgActualArgumentExpression"
            name = name_of(argument).lower() if is_keyword else free[position] if position < len(free) else ""
            arguments[name] = value_of(argument)
        return Passing(call, procedure, arguments)

    def _fitting(self, passings: list[Passing]) -> list[Passing]:
        """Without those that surely do not take these arguments."""
        return [passing for passing in passings if self._may_fit(passing)]

    def _may_fit(self, passing: Passing) -> bool:
        dummies = {
            name.lower(): self.parameter(passing.procedure, name) for name in passing.procedure.parameters
        }
        if not passing.arguments.keys() <= dummies.keys():
            return False
        program, is_elemental = self.site.program, passing.procedure.element.get("elemental")
        for name, dummy in dummies.items():
            argument = passing.arguments.get(name)
            if argument is None:
                if "optional" not in dummy.flags:
                    return False
                continue
            rank, is_any_rank = self.rank(argument), is_elemental or is_assumed_rank(dummy)
            if not is_any_rank and rank not in (None, 0 if dummy.shape is None else len(dummy.shape)):
                return False
            actual = self.entity(last_part(argument)) if last_part(argument).tag == "SgVarRefExp" else None
            if actual and len({program.type_class(actual), program.type_class(dummy)} - {""}) > 1:
                return False
        return True

    def namesakes(self, procedure: Procedure) -> list[Procedure]:
        """The headers that must agree with its own: interfaces, other builds' bodies, and overriders."""
        name = procedure.name.lower()

        def is_global(found: Procedure) -> bool:
            return found.host is None or not found.has_body or "module" in found.element.get("prefix", "")

        headers = map(Procedure, self.named({name}, _HEADER)) if is_global(procedure) else ()
        found = [header for header in headers if is_global(header)]
        bindings = (b for file in self.project.mentioning(name) for b in file.program.root.iter("XevBinding"))
        own = {name_of(b).lower() for b in bindings if (b.get("target") or name_of(b)).lower() == name}
        for binding in self.named(own, "XevBinding") if own else ():
            statement = parent_of(binding)
            target = statement.get("interface") or binding.get("target") or name_of(binding)
            found += self._defined(self.lookup(target, statement))
        return [other for other in found if other != procedure]

    def _callers(self, procedure: Procedure) -> list[Passing]:
        element, name = procedure.element, procedure.name.lower()
        if element.tag != _HEADER:
            return []
        if element.get("link") or next(element.iter("SgEntryStatement"), None) is not None:
            raise Refusal(f"{name} has BIND(C) or an ENTRY, so its callers are not all known", element)
        if procedure.host is None:
            self.require_own_language(name, element)
        home = procedure.host.element if procedure.host and procedure.host.element.tag in PROCEDURES else None
        home = home if procedure.has_body else None
        spellings = self.renamed(name)
        if home is None:
            self.require_whole_program(spellings)
        spellings |= self._aliases(spellings, procedure)
        self.require_no_text(spellings, home)
        found: list[Passing] = []
        for use in self.named(spellings, *NAMES, home=home):
            call = own_designator(use) if use.tag == "SgFunctionRefExp" and is_member(use) else use
            call = parent_of(call)
            if call.tag in SUBSCRIPTED and use in call[0].iter() and self.is_call(call):
                found += (passing for passing in self.passings(call) if passing.procedure == procedure)
            elif not is_member(use) and self.lookup(name_of(use), use).flags & {"procedure", "external"}:
                hint = "call it directly"
                raise Refusal(
                    f"{name} is passed on as a procedure, so its callers are not all known", use, hint
                )
        return found

    def _aliases(self, spellings: set[str], procedure: Procedure) -> set[str]:
        """The generic names and bindings that lead to it."""
        found = set(spellings)
        for _ in ("binding", "generic binding"):
            for file in self.project.mentioning(*found):
                for item in file.program.root.iter("XevBinding", "SgInterfaceBody"):
                    own = item[0] if len(item) and item[0].tag == _HEADER else item
                    if (own.get("target") or name_of(own)).lower() not in found:
                        continue
                    statement = parent_of(item)
                    alias = (name_of(statement) or name_of(own)).lower()
                    if "(" in alias or statement.tag in ("XevProcedureDeclaration", "XevFinalBinding"):
                        raise Refusal(f"{procedure.name} may be called without its name", statement)
                    found |= self.renamed(alias)
        return found
