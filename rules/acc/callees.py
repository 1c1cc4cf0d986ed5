"""What a kernel needs of the procedures that it calls, and of the module data that those use."""

from xevolver.api import (
    Edit,
    Element,
    Expr,
    File,
    Loop,
    Procedure,
    Project,
    Refusal,
    Site,
    Statement,
    Symbol,
    request,
)

from .calls import callee_name
from .directives import COMPUTE, is_routine_mark
from .memory import variable

_HOST_ONLY = (
    "SgAllocateStatement",
    "SgDeallocateStatement",
    "SgStopOrPauseStatement",
    "SgProcessControlStatement",
)


class Callees:
    def __init__(self, nest: Loop, site: Site, project: Project) -> None:
        self.nest, self.site, self.project = nest, site, project
        self._requests: dict[Edit, None] = {}
        self._seen: set[object] = set()

    def requests(self) -> list[Edit]:
        """Refuses if any of the code cannot run on a device."""
        self._visit(list(self.nest.walk()), self.site)
        return list(self._requests)

    def _visit(self, statements: list[Statement], site: Site) -> None:
        facts = site.facts
        for statement in statements:
            is_io = any(
                a.is_input_or_output and not a.why.startswith("it calls")
                for a in facts.own_accesses(statement)
            )
            if is_io or statement.element.tag in _HOST_ONLY:
                raise self._refusal(
                    f"`{site.text(statement)}` cannot run on the device", statement.element, site
                )
            for array in (s for s in facts.declared_by(statement) if s.shape is not None):
                is_given = array.flags & {"dummy", "parameter", "pointer", "allocatable"}
                if not is_given and not facts.element_count(array):
                    cause = f"the device cannot hold the local array {array.name}, whose size is not constant"
                    raise self._refusal(cause, statement.element, site)
            for call in facts.procedure_calls(statement):
                self._call(call, statement, site)

    def _refusal(self, message: str, at: Element, site: Site, hint: str | None = None) -> Refusal:
        return Refusal(message, [at] if site is self.site else [self.project.located(at), self.nest], hint)

    def _ask(self, procedure: Procedure, directive: str, file: File | None = None) -> None:
        file = file or self.project.file_of(procedure)
        if file is None or not file.is_writable:
            hint = "give its file among the sources"
            raise Refusal(
                f"{procedure.name} needs `{directive}`, and its file gets no output", self.nest, hint
            )
        self._requests[request(file, procedure, directive)] = None

    def _call(self, call: Expr, statement: Statement, site: Site) -> None:
        name = callee_name(call) or "a procedure"
        found = self.project.callees(call, statement)
        if not found:
            hint = "give its file among the sources; generic and type-bound names are not followed"
            message = f"{name} would run on the device, and its source is not seen"
            raise self._refusal(message, statement.element, site, hint)
        for procedure in found:
            is_elsewhere = procedure.element.getroottree().getroot() is not site.program.root
            if procedure.host is None and (is_elsewhere or not site.is_c):
                self._ask(site.facts.procedure_of(statement), f"acc routine({name})")
            if procedure.element not in self._seen:
                self._seen.add(procedure.element)
                self._routine(procedure, statement, site)

    def _routine(self, procedure: Procedure, call: Statement, caller: Site) -> None:
        statements = procedure.own_statements
        site = caller.at(statements[0] if statements else procedure)
        if not any(map(is_routine_mark, site.facts.threading_lines(procedure))):
            self._ask(procedure, "acc routine")
        finished = site.finished(procedure) if any(procedure.loops()) else (site, procedure)
        lines = [] if finished is None else finished[0].facts.threading_lines(finished[1])
        if finished is None or any(COMPUTE.match(line) or line.startswith("omp parallel") for line in lines):
            hint = f"`xev skip` before {procedure.name} keeps its loops plain"
            raise self._refusal(f"{procedure.name} has parallel loops of its own", call.element, caller, hint)
        self._visit(statements, site)
        for statement in statements:
            for name in site.facts.names_in(statement):
                symbol = site.facts.symbol_at(name, statement)
                is_kind = statement.declares and not site.is_c and "unknown" in symbol.flags
                if symbol not in self._seen and not is_kind and site.facts.outlives_call(symbol, procedure):
                    self._seen.add(symbol)
                    self._share(symbol, name, statement, site)

    def _share(self, symbol: Symbol, name: str, at: Statement, site: Site) -> None:
        """A procedure on the device finds such a variable at a fixed place there."""
        if obstacle := _obstacle_to_sharing(symbol, name, at, site):
            message = f"a procedure that would run on the device uses {name}, which {obstacle}"
            raise self._refusal(message, at.element, site, "pass it as an argument")
        project, module = self.project, site.facts.home_of(symbol)
        users = {file: file.users_of(symbol.name) for file in project.mentioning(symbol.name)}
        if module is None:
            file = project.file_of(at)
            assert file
            self._ask(users[file][0], f"acc declare({symbol.name})")
        else:
            homes = [file for file in users if file.modules(module.name)]
            self._ask(module, f"acc declare({symbol.name})", homes[0] if len(homes) == 1 else None)
        if "constant" in site.facts.storage(symbol).flags:
            return
        mirror = f"acc mirror({symbol.name}{f', {module.name}' if module else ''})"
        self._ask(self.site.facts.procedure_of(self.nest), mirror)
        for procedure in (procedure for file in users if file.is_writable for procedure in users[file]):
            self._ask(procedure, mirror)


def _obstacle_to_sharing(symbol: Symbol, name: str, at: Statement, site: Site) -> str:
    facts = site.facts
    storage, home = facts.storage(symbol), facts.home_of(symbol)
    if site.is_c:
        holder = None if symbol.definition is None else symbol.definition.getparent()
        if (
            "global" not in symbol.flags
            or holder is None
            or holder.get("storage_modifier") == "2"
            or site.project.file_of(Statement(holder)) is not site.project.file_of(at)
        ):
            return "is not defined at the top of its file"
    elif home is None or home.element.tag != "SgModuleStatement" or symbol.common is not None:
        return "is not a module's own variable"
    elif "parameter" in symbol.flags:
        return "is a module's array constant"
    elif facts.is_private(symbol):
        return f"is private to {home.name}, so that no kernel can send it"
    if symbol.flags & {"conditional", "varies", "equivalenced"}:
        return "is declared in an #if or an EQUIVALENCE"
    is_indirect = (
        storage.flags & {"pointer", "unknown", "open"} or variable(name, at, facts).has_dynamic_members
    )
    return "is or holds a pointer, or an allocatable member" if is_indirect else ""
