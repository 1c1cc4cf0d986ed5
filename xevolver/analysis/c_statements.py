"""What one C statement's own line reads and writes."""

from dataclasses import replace
from typing import NamedTuple

from xevolver.analysis.access import ANY_TARGET, FILES, OUTSIDE, Access, Part
from xevolver.analysis.walker import Context, Walker
from xevolver.c.macro_code import has_loose_jump, is_own
from xevolver.c.program import CProgram
from xevolver.c.standard import OUTPUT, STORES_COUNT
from xevolver.c.types import CType, Kind
from xevolver.c.variables import COMPLEX_PARTS, UPDATES
from xevolver.tree.expr import Expr, is_member, own_parts, variables_in
from xevolver.tree.expr import node as make_node
from xevolver.tree.program import Callee, Purity
from xevolver.tree.symbols import Symbol
from xevolver.tree.vocabulary import BLOCK, BODIES, NULL, Element

_DESIGNATORS = ("SgVarRefExp", "SgPntrArrRefExp", "SgPointerDerefExp", "SgDotExp", "SgArrowExp")
_BRANCHING = ("SgAndOp", "SgOrOp", "SgConditionalExp", "XevGenericSelection")
_UNEVALUATED = ("SgSizeOfOp", "SgAlignOfOp", "SgTypeOfType")
_MACRO_VARIABLE = Symbol("a variable that only one macro sees", {"parameter"})


class _Place(NamedTuple):
    """The memory that a designator names."""

    symbol: Symbol
    parts: tuple[Part, ...]
    type: CType
    path: str = ""
    """Its spelling, if it has no subscripts."""
    is_blurred: bool = False
    """It is somewhere within what the parts say, and may be of any type, as in a union."""

    def subscripted(self, subscript: Element) -> "_Place":
        last = self.parts[-1]
        if any(map(is_own, subscript.iter())):
            subscript = make_node(NULL)
        parts = (*self.parts[:-1], last._replace(subscripts=(*(last.subscripts or ()), subscript)))
        is_known = not self.is_blurred and self.symbol is not ANY_TARGET
        return _Place(self.symbol, parts if is_known else self.parts, self.type.inner, "", self.is_blurred)


def _anywhere(type: CType, is_blurred: bool = False) -> _Place:
    return _Place(ANY_TARGET, (Part("*"),), type, is_blurred=is_blurred)


class CWalker(Walker):
    program: CProgram

    def __init__(self, context: Context, statement: Element) -> None:
        super().__init__(context, statement)
        self._always_runs = True

    def line(self, line: Element) -> None:
        if self.program.hidden.of_statement(self.statement):
            self._hide(self._irreplaceable(line))
        if line.tag == BLOCK and line is not self.statement:
            self._run(line)
        else:
            self._header(line)

    def _hide(self, names: set[str]) -> None:
        """An argument that the macro declares, or takes for a member, still looks like the variable."""
        at = self.statement
        self._hidden |= {self.program.symbol(name, at) for name in names}
        for use in (use for child in own_parts(at) for use in variables_in(child)):
            place = self._variable(use)
            if use.get("name") in names and "unknown" not in place.symbol.flags:
                self._address(use, place)

    def _irreplaceable(self, line: Element) -> set[str]:
        """The variables that another expression cannot stand for in the arguments of its macros."""
        names = list(line.iter("SgVarRefExp", "SgInitializedName"))
        own = {name.get("name", "") for name in names if is_own(name)}
        variables = {name.get("name", "") for name in variables_in(line) if not is_own(name)}
        if own:
            self.program.memory.expose(self.statement)
        if any(self.program.variables.is_taken(name, self.statement) for name in own):
            return variables | own  # The macro's variable might capture a name in that expression.
        members = {name.get("name", "") for name in names if is_member(name)}
        members -= {name.get("name") for name in self.statement.iter("SgVarRefExp") if is_member(name)}
        return members | set(line.xpath(".//SgAddressOfOp/SgVarRefExp/@name"))

    def _run(self, statement: Element) -> None:
        """A statement that a macro expands to, with those inside it."""
        if statement.tag != BLOCK:
            self._header(statement)
        is_straight = statement.tag == BLOCK or (
            statement.tag == "SgDoWhileStmt" and statement[-1][0].get("value") == "0"
        )
        before = self._always_runs
        self._always_runs &= is_straight and not has_loose_jump(
            statement[0] if statement.tag != BLOCK else statement
        )
        for inner in statement if statement.tag == BLOCK else statement.iterchildren(BLOCK):
            self._run(inner)
        self._always_runs = before

    def _header(self, line: Element) -> None:
        children = own_parts(line)
        always = {"SgForStatement": 2, "SgDoWhileStmt": 0}.get(str(line.tag), len(children))
        self.read(*children[:always])
        self._read_maybe(*children[always:])

    def _read_maybe(self, *expressions: Element) -> None:
        before, self._always_runs = self._always_runs, False
        self.read(*expressions)
        self._always_runs = before

    def read(self, *expressions: Element) -> None:
        pending = list(expressions)[::-1]
        while pending:
            node = pending.pop()
            tag = str(node.tag)
            if tag in _DESIGNATORS:
                self._read_designator(node)
            elif tag.endswith(UPDATES):
                self._update(node)
            elif tag == "SgAddressOfOp":
                self._address(node[0], self._locate(node[0]))
            elif tag == "SgFunctionCallExp":
                self._call(node)
            elif tag == "SgInitializedName":
                self._declare(node)
            elif tag in _BRANCHING:
                self.read(node[0])
                self._read_maybe(*node[1:])
            elif tag in _UNEVALUATED:
                self._measure(node)
            elif tag == "SgStatementExpression" and self.program.hidden.of_statement(self.statement):
                self._run(node[0])
            elif tag not in BODIES:
                pending += reversed(node)

    def _measure(self, operation: Element) -> None:
        """Its operand is evaluated only for the length of an array."""
        if any(str(node.tag).endswith((*UPDATES, "SgArrayType")) for node in operation.iter()):
            self._read_maybe(*operation)
            return
        for name in variables_in(operation):
            place = self._variable(name)
            if "global" not in place.symbol.flags:
                self._address(name, place)

    def _touch(self, node: Element | None, place: _Place, writes: bool, replaces: bool = False) -> None:
        if "volatile" in place.type.qualifiers:
            self.unknown(OUTSIDE, "it touches volatile memory")
        type_class = "" if place.is_blurred else place.type.type_class
        replaces = replaces and self._always_runs
        self.record(
            Access(place.symbol, writes, self.statement, node, place.parts, replaces, type_class=type_class)
        )

    def _read_designator(self, node: Element) -> None:
        if not node.get("member"):
            place = self._locate(node)
            if place.type.kind == Kind.ARRAY:
                self._address(node, place)
            else:
                self._touch(node, place, writes=False)

    def _address(self, node: Element, place: _Place) -> None:
        """It touches nothing, but rules must see that the variable is named."""
        if place.symbol.holder is None and place.symbol is not ANY_TARGET:
            whole = (Part(place.parts[0].name),)
            is_array = place.symbol.shape is not None
            self.record(Access(place.symbol, False, self.statement, node, whole, bounds_only=is_array))

    def _update(self, node: Element) -> None:
        self.read(*node[1:])
        target = node[0]
        while target.tag in COMPLEX_PARTS:
            target = target[0]
        place = self._locate(target)
        if node.tag != "SgAssignOp":
            self._touch(target, place, writes=False)
        self._touch(
            target, place, writes=True, replaces=node.tag == "SgAssignOp" and node[0].tag == "SgVarRefExp"
        )

    def _declare(self, entity: Element) -> None:
        self.read(*entity)
        holder = next(entity.iterancestors())
        if "cleanup" in " ".join(
            e.get(name, "") for e in (entity, holder) for name in ("suffix", "specifiers")
        ):
            self.unknown(OUTSIDE, "a variable in it has a cleanup function")
        place = self._variable(entity)
        is_set = any(str(child.tag).endswith("Initializer") for child in entity)
        if is_set and not self.program.keeps_value(place.symbol):
            self._touch(None, place, writes=True, replaces=True)

    def _call(self, call: Element) -> None:
        program, at = self.program, self.statement
        callee = program.callee(call, at)
        assert callee
        if (result := program.variables.second_result(call, at)) is not None:
            self.read(call[1][0])
            self._touch(result, self._locate(result), writes=True, replaces=result.tag == "SgVarRefExp")
            return
        self.read(*call)
        if call[0].tag == "SgFunctionRefExp" and program.types.of_expanded(call[0], at).kind == Kind.POINTER:
            self._touch(None, self._variable(call[0]), writes=False)
        if callee.purity == Purity.INTRINSIC:
            return
        is_output = callee.name in OUTPUT and program.is_standard(callee.name, at)
        if is_output:
            self.unknown(FILES, "it does input or output")
        elif callee.name not in self.context.pure and (summary := self.context.summary(callee)) is not None:
            self._summarised(callee, [a for a in summary if not self._passed(a, summary, callee, call[1])])
        else:
            self.side_effects(callee)
        if is_output or callee.name in self.context.pure:
            writes = is_output and any(map(STORES_COUNT.search, call.xpath(".//SgStringVal/@value")))
            for argument in call[1]:
                if program.may_be_address(argument, at):
                    self.unknown(ANY_TARGET, f"it passes a pointer to {callee.name}", writes=writes)

    def _passed(self, access: Access, summary: list[Access], callee: Callee, arguments: Element) -> bool:
        """Record what a callee does through a parameter as done through its argument, if that is known."""
        pointer = access.symbol.holder
        if not pointer or pointer.owner is not callee.header or pointer.name != access.symbol.name:
            return False
        assert callee.header is not None
        names = callee.header.xpath("SgFunctionParameterList/SgInitializedName/@name")
        if "underived" not in pointer.flags or len(names) != len(arguments):
            return False
        argument = arguments[names.index(pointer.name)]
        place = (
            self._locate(argument[0]) if argument.tag == "SgAddressOfOp" else self._element(argument, None)
        )
        stays = not any(other.writes and other.symbol is pointer for other in summary)
        is_first = stays and [Expr(s).value for s in access.parts[0].subscripts or ()] == [0]
        wanted = self.program.variables.type_of[access.symbol]
        is_exact = is_first and wanted.is_like(place.type)
        parts = place.parts if is_exact else (Part(place.parts[0].name),)
        here = replace(access, symbol=place.symbol, statement=self.statement, reference=None, parts=parts)
        type_class = "" if place.is_blurred else access.type_class
        self.record(replace(here, is_hidden=True, why=f"it calls {callee.name}", type_class=type_class))
        return True

    def _variable(self, node: Element) -> _Place:
        name = node.get("name", "")
        if is_own(node):
            return _Place(
                _MACRO_VARIABLE, (Part(name),), self.program.types.of_expanded(node, self.statement)
            )
        symbol = self.program.symbol(name, self.statement)
        return _Place(symbol, (Part(name),), self.program.variables.type_of[symbol], name)

    def _locate(self, node: Element) -> _Place:
        """Reads what it takes to find the place."""
        if node.tag == "SgVarRefExp":
            return self._variable(node)
        if node.tag == "SgDotExp":
            return self._member(self._locate(node[0]), node[1].get("name", ""), ".")
        if node.tag == "SgArrowExp":
            return self._member(self._element(node[0], None), node[1].get("name", ""), "->")
        if node.tag in _DESIGNATORS:
            self.read(*node[1:])
            return self._element(node[0], node[1] if len(node) > 1 else None)
        self.read(node)
        return _anywhere(self.program.types.of_expanded(node, self.statement), is_blurred=True)

    def _member(self, record: _Place, name: str, operator: str) -> _Place:
        type, is_overlaid = self.program.types.member(record.type, name, self.statement)
        is_blurred = record.is_blurred or is_overlaid
        parts = record.parts if is_blurred or record.symbol is ANY_TARGET else (*record.parts, Part(name))
        return _Place(record.symbol, parts, type, record.path and record.path + operator + name, is_blurred)

    def _element(self, address: Element, subscript: Element | None) -> _Place:
        """`address[subscript]`, or `*address`."""
        types, at = self.program.types, self.statement
        while address.tag in ("SgAddOp", "SgSubtractOp") and types.of_expanded(address[0], at).is_address:
            self.read(address[1])
            subscript = Expr.operation(
                str(address.tag), 0 if subscript is None else Expr(subscript), Expr(address[1])
            ).element
            address = address[0]
        if address.tag not in _DESIGNATORS:
            self.read(address)
            return _anywhere(
                types.of_expanded(address, at).inner,
                address.find(".//SgCastExp/..") is not None or address.tag == "SgCastExp",
            )
        holder = self._locate(address)
        index = Expr.of(0).element if subscript is None else subscript
        if holder.type.kind == Kind.ARRAY:
            return holder.subscripted(index)
        self._touch(address, holder, writes=False)
        if holder.type.kind != Kind.POINTER:  # It may be an array or a pointer.
            return _anywhere(holder.type.inner, is_blurred=True)
        if not holder.path or holder.is_blurred:
            return _anywhere(holder.type.inner)
        origin = self.program.variables.origin(holder.symbol, at) if address.tag == "SgVarRefExp" else None
        if origin is not None:
            self.program.memory.expose(at)
            count, place = len(self.found), self._element(origin, index)
            del self.found[count:]  # The declaration has read its operands already.
            return place
        symbol = self.program.variables.pointee(holder.symbol, holder.path, holder.type.inner)
        place = _Place(symbol, (Part(symbol.name),), holder.type).subscripted(index)
        is_record = subscript is None and place.type.kind == Kind.RECORD
        return (
            place._replace(path=holder.path)
            if is_record and next(address.iterancestors()).tag == "SgArrowExp"
            else place
        )
