"""The faults that one file's statements show, with their macros expanded."""

import re
from collections.abc import Iterator
from itertools import combinations

from xevolver.analysis.pointers.names import element_type
from xevolver.c.macro_code import LOOPS
from xevolver.c.program import CProgram
from xevolver.c.standard import ALLOCATORS
from xevolver.c.types import CType, Kind
from xevolver.project.restricted_c.faults import Fault
from xevolver.tree.expansion import Expansions
from xevolver.tree.expr import is_member, uncast
from xevolver.tree.views import Loop, view
from xevolver.tree.vocabulary import BLOCK, BODIES, COMMENT, PRAGMA, SELECTIONS, Element

Found = Iterator[tuple[Fault, str]]
_SUMS = ("SgAddOp", "SgSubtractOp")
_STEPS = ("SgPlusPlusOp", "SgMinusMinusOp", "SgPlusAssignOp", "SgMinusAssignOp")
_BRANCHES = (*LOOPS, "SgIfStmt", "SgSwitchStatement")
_SIZES = {**dict.fromkeys((*ALLOCATORS, "alloca"), 0), "realloc": 1, "posix_memalign": 1}
"""The position of each allocator's first argument that gives a size."""
_BLOCK_MOVES = ("memcpy", "memmove", "memset")


def lines_of(program: CProgram) -> Iterator["Line"]:
    for block in list(program.root.iter(BLOCK, "SgGlobal", "SgFunctionParameterList", "SgClassDefinition")):
        for statement in (child for child in block if child.tag not in (BLOCK, COMMENT, PRAGMA)):
            yield Line(program, statement)


class Line:
    def __init__(self, program: CProgram, at: Element) -> None:
        self._program, self._at = program, at
        self.statement = at
        self.function = next(at.iterancestors("SgFunctionDeclaration"), None)
        self.faults = list(self._faults())

    def _type(self, node: Element) -> CType:
        return self._program.types.of_expanded(node, self._at)

    def _text(self, node: Element) -> str:
        text = " ".join(self._program.writer.spell(node).split())
        return f"`{text[:60]}{'...' * (len(text) > 60)}`"

    def _faults(self) -> Found:
        at = self._at
        if at.tag == "SgFunctionDeclaration":
            return
        for entity in [at] if at.tag == "SgInitializedName" else at.iterfind("SgInitializedName"):
            yield from self._declared(entity)
        is_field = next(at.iterancestors()).tag == "SgClassDefinition"
        found = None if is_field or at.tag == "SgInitializedName" else self._program.hidden.of_statement(at)
        own = [child for child in at if child.tag not in (*BODIES, COMMENT, "SgClassDeclaration")]
        pending = list(found.lines) if isinstance(found, Expansions) else own
        for node in pending:
            if node.tag not in ("SgSizeOfOp", "SgClassDefinition"):
                pending += node
                yield from self._expression(node)

    def _members(self, record: CType) -> Iterator[tuple[str, CType]]:
        path = "SgClassDefinition/SgVariableDeclaration/SgInitializedName/@name"
        for name in [] if record.definition is None else record.definition.xpath(path):
            yield name, self._program.types.member(record, name, self._at)[0]

    def _declared(self, entity: Element) -> Found:
        name, types = entity.get("name", ""), self._program.types
        record = next(self._at.iterancestors("SgClassDeclaration"), None)
        type = types.of_type(entity[-1], self._at)
        if record is not None and self._leads_to(type, record):
            yield Fault.RECURSIVE_DATA, f"`{name}` leads to the structure that holds it"
        if type.kind == Kind.ARRAY:
            yield from self._elements(element_type(type), f"`{name}`")

    def _leads_to(self, type: CType, record: Element) -> bool:
        pending, seen = [type], set()
        for type in pending:
            while type.is_address:
                type = type.inner
            if type.definition is not None and type.definition not in seen:
                seen.add(type.definition)
                pending += (own for _, own in self._members(type))
        return record in seen

    def _elements(self, type: CType, array: str) -> Found:
        """Lists of strings, such as `argv`, are passed over."""
        if type.kind == Kind.POINTER and type.inner.kind != Kind.FUNCTION and type.inner.bytes != 1:
            yield Fault.ARRAY_OF_POINTERS, f"the elements of {array} may all point to one place"
        for name, member in self._members(type):
            if member.kind == Kind.ARRAY:
                yield Fault.ARRAY_MEMBER, f"each element of {array} has the array `{name}`"

    def _expression(self, node: Element) -> Found:
        tag = node.tag
        if tag == "SgFunctionCallExp":
            yield from self._call(node)
        elif tag in ("SgVarRefExp", "SgFunctionRefExp") and not is_member(node):
            parent = node.getparent()
            is_called = parent is not None and parent.tag == "SgFunctionCallExp" and parent[0] is node
            if not is_called and self._type(node).kind == Kind.FUNCTION:
                yield Fault.FUNCTION_POINTER, f"the address of {self._text(node)} is taken"
        elif tag == "SgPntrArrRefExp" or (tag in _SUMS and self._type(node).is_address):
            yield from self._moved(node)
        elif tag == "SgAssignOp" and self._type(node[0]).kind == Kind.POINTER:
            yield from self._interior(node[1])
            yield from self._conditional(node[1], self._text(node[0]), self._is_in_branch(node))
        elif tag == "SgAssignInitializer":
            yield from self._interior(node[0])
            if self._type(node[0]).is_address:
                yield from self._conditional(node[0], "it", False)
        elif tag in _STEPS and self._type(node[0]).kind == Kind.POINTER:
            yield Fault.INTERIOR_POINTER, f"{self._text(node[0])} moves along its array"
        if tag == "SgReturnStmt" or (self._at.tag == "SgReturnStmt" and node.getparent() is self._at):
            yield from self._interior(node[0] if tag == "SgReturnStmt" and len(node) else node)

    def _is_in_branch(self, node: Element) -> bool:
        """A macro's `do ... while (0)` is none."""
        holders = (*node.iterancestors(*_BRANCHES), *self._at.iterancestors(*_BRANCHES))
        is_header = self._at.tag == "SgIfStmt"
        return any(
            not (is_header and holder.tag == "SgIfStmt" and holder not in self._at.iterancestors())
            and not (
                holder.tag == "SgDoWhileStmt" and holder.find("SgExprStatement/*[@value='0']") is not None
            )
            for holder in holders
        )

    def _conditional(self, value: Element, name: str, is_in_branch: bool) -> Found:
        value = uncast(value)
        if value.tag == "SgConditionalExp" or (is_in_branch and value.get("value") != "0"):
            yield Fault.CONDITIONAL_POINTER, f"where {name} points depends on the path taken"

    def _interior(self, value: Element) -> Found:
        value = uncast(value)
        sum = value[0] if value.tag == "SgAddressOfOp" and value[0].tag == "SgPntrArrRefExp" else value
        is_offset = sum.tag in _SUMS or (sum.tag == "SgPntrArrRefExp" and self._type(value).is_address)
        is_offset &= sum.tag in _SUMS or sum is not value or self._type(value).kind == Kind.ARRAY
        if is_offset and self._type(value).is_address and self._program.constant(sum[1], self._at) != 0:
            yield Fault.INTERIOR_POINTER, f"{self._text(value)} cannot be told from the rest of its array"

    def _moved(self, node: Element) -> Found:
        base, type = uncast(node[0]), self._type(node[0])
        values = self._extremes(node[1])
        values = [-value for value in values] if node.tag == "SgSubtractOp" else values
        if base.tag == "SgAddressOfOp" and base[0].tag in SELECTIONS and values != [0]:
            is_scalar = self._type(base[0]).kind != Kind.ARRAY and type.inner.bytes != 1
            if is_scalar or min(values, default=0) < 0 or (node.tag == "SgSubtractOp" and not values):
                yield Fault.MEMBER_BOUNDS, f"{self._text(node)} lies outside {self._text(base[0])}"
        elif node[0].tag in SELECTIONS and type.kind == Kind.ARRAY and (length := self._length(node[0])):
            parent = node.getparent()
            is_address = node.tag in _SUMS or (parent is not None and parent.tag == "SgAddressOfOp")
            if any(not 0 <= value < length + is_address for value in values):
                yield (
                    Fault.MEMBER_BOUNDS,
                    f"{self._text(node)} goes beyond the {length} elements of the member",
                )
        if type.kind == Kind.POINTER and node.tag == "SgPntrArrRefExp" and values != [0]:
            yield from self._elements(type.inner, self._text(node[0]))

    def _extremes(self, index: Element) -> list[int]:
        """Its value, or the constant ends of the loop that it is the index of and that no test is in."""
        ends = [index]
        for holder in self._at.iterancestors(*_BRANCHES):
            loop = view(holder)
            if not isinstance(loop, Loop):
                break
            if loop.index.name == index.get("name") and loop.step.value in (1, -1):
                ends = [loop.start.element, loop.stop.element]
                break
        return [value for end in ends if (value := self._number(end)) is not None]

    def _number(self, node: Element) -> int | None:
        """In a build with the macros as the sources define them."""
        hidden = self._program.hidden
        text = self._program.writer.spell(node)
        for name in hidden.macros.used_in(text, constants=True):
            if hidden.macros.is_constant(name) and len(known := hidden.macros.definitions[name]) == 1:
                text = re.sub(rf"\b{name}\b", known[0].body, text)
        parsed = hidden.parse_expression(text)
        return None if parsed is None else self._program.constant(parsed, self._at)

    def _length(self, member: Element) -> int | None:
        """None too for a last member of one element, which stands for one of any length."""
        record = self._type(member[0])
        record = record.inner if member.tag == "SgArrowExp" else record
        entities = [] if record.definition is None else record.definition.findall(".//SgInitializedName")
        own = [entity for entity in entities if entity.get("name") == member[1].get("name")]
        if len(own) != 1 or own[0][-1].tag != "SgArrayType" or len(own[0][-1]) < 2:
            return None
        length = self._number(own[0][-1][1])
        return None if own[0] is entities[-1] and length == 1 else length

    def _call(self, call: Element) -> Found:
        name, arguments = "" if len(call[0]) else call[0].get("name", ""), list(call[1])
        if not name or self._type(call[0]).kind == Kind.POINTER:
            yield Fault.FUNCTION_POINTER, f"the call through {self._text(call[0])} may reach any function"
        elif self._program.is_standard(name, self._at):
            yield from self._library(name.removeprefix("__builtin_"), arguments)
            return
        for argument in arguments:
            yield from self._interior(argument)
        bases = [self._base(argument) for argument in arguments if self._type(argument).is_address]
        for one, other in combinations(filter(None, bases), 2):
            if one == other:
                yield Fault.ONE_REGION_TWICE, f"{self._text(call[0])} gets {one} twice"

    def _base(self, argument: Element) -> str:
        """The array or pointer that an address is made from."""
        node = uncast(argument)
        while True:
            is_element = node.tag == "SgAddressOfOp" and node[0].tag == "SgPntrArrRefExp"
            is_row = node.tag == "SgPntrArrRefExp" and self._type(node).kind == Kind.ARRAY
            if not (is_element or is_row or node.tag in _SUMS):
                break
            node = uncast(node[0][0] if is_element else node[0])
        is_named = node.tag in ("SgVarRefExp", "SgAddressOfOp", "SgPntrArrRefExp", *SELECTIONS)
        return self._text(node) if is_named and next(node.iter("SgFunctionCallExp"), None) is None else ""

    def _library(self, name: str, arguments: list[Element]) -> Found:
        for size in arguments[_SIZES[name] :] if name in _SIZES else ():
            if not self._is_constant(size):
                yield Fault.UNKNOWN_SIZE, f"{self._text(size)} is known only at run time"
        if name in _BLOCK_MOVES and len(arguments) == 3:
            for argument in map(uncast, arguments[:2]):
                member = argument[0] if argument.tag == "SgAddressOfOp" else argument
                is_inside = member is not argument or self._type(member).kind == Kind.ARRAY
                if member.tag in SELECTIONS and is_inside and self._exceeds(arguments[2], member):
                    yield Fault.MEMBER_BOUNDS, f"`{name}` goes beyond {self._text(member)}"

    def _is_constant(self, size: Element) -> bool:
        names = (n for n in size.iter("SgVarRefExp") if next(n.iterancestors("SgSizeOfOp"), None) is None)
        lengths = (n for array in size.iter("SgArrayType") for n in array.iter("SgVarRefExp"))
        return next(size.iter("SgFunctionCallExp"), None) is None and all(
            "parameter" in self._program.symbol(name.get("name", ""), self._at).flags
            or self._program.constant(name, self._at) is not None
            for name in (*names, *lengths)
        )

    def _exceeds(self, size: Element, member: Element) -> bool:
        """Whether a size is plainly more than the member's: that of its record, or of too many elements."""
        types, own = self._program.types, self._type(member)
        factors = list(size) if size.tag == "SgMultiplyOp" else [size]
        measured = [factor[0] for factor in factors if factor.tag == "SgSizeOfOp"]
        counts = [self._number(factor) for factor in factors if factor.tag != "SgSizeOfOp"] or [1]
        if len(measured) != 1 or counts[0] is None:
            return False
        is_type = "Type" in str(measured[0].tag)
        unit = types.of_type(measured[0], self._at) if is_type else self._type(measured[0])
        record = self._type(member[0]).inner if member.tag == "SgArrowExp" else self._type(member[0])
        if unit.is_like(record):
            return sum(1 for _ in self._members(record)) > 1
        room = self._length(member) if own.kind == Kind.ARRAY else 1
        return room is not None and unit.is_like(own.inner if own.is_address else own) and counts[0] > room
