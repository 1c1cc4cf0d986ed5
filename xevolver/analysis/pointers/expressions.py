"""What C's expressions do with pointers. Their macros are expanded already."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial

from xevolver.analysis.pointers.code import (
    NULL,
    UNKNOWN,
    Allocate,
    Blurred,
    Call,
    Either,
    Fixed,
    Function,
    Load,
    Member,
    Moved,
    Overwrite,
    Store,
    Value,
    address,
)
from xevolver.analysis.pointers.graph import Graph
from xevolver.analysis.pointers.memory import LITERALS, Region, Step
from xevolver.analysis.pointers.names import Names, element_type, signature
from xevolver.c.macro_code import is_own
from xevolver.c.program import CProgram
from xevolver.c.standard import ALLOCATORS, KEEP_NO_POINTER, PURE, PURE_BUILTINS
from xevolver.c.types import CType, Kind
from xevolver.c.variables import COMPLEX_PARTS, UPDATES
from xevolver.tree.cpp import has_conditional
from xevolver.tree.expr import RELATIONS
from xevolver.tree.vocabulary import COMMENT, NAMES, Element

_DESIGNATORS = (*NAMES, "SgPntrArrRefExp", "SgPointerDerefExp", "SgDotExp", "SgArrowExp")
_TESTS = frozenset({*RELATIONS.values(), "SgNotOp"})
_OVERLAP_TESTS = "xev_spans_"
"""The functions that an earlier kernel has brought into the file. They only compare addresses."""
_MOST_ELEMENTS = 16
"""Those of an array that constant subscripts tell apart."""


class Expressions(ABC):
    def __init__(self, program: CProgram, function: Function, at: Element) -> None:
        self.program, self.function = program, function
        self.graph = Graph(function, at)
        self.names = Names(program, function)
        self._types: dict[tuple[Element, Element], CType] = {}

    @abstractmethod
    def block_value(self, block: Element) -> Value: ...

    def type(self, node: Element) -> CType:
        key = node, self.graph.at
        if key not in self._types:
            self._types[key] = self.program.types.of_expanded(*key)
        return self._types[key]

    def value(self, node: Element) -> Value:
        tag, graph = str(node.tag), self.graph
        if tag in _DESIGNATORS or tag == "SgCompoundLiteralExp":
            return self._read(self.address(node), self.type(node))
        if tag == "SgAddressOfOp":
            return self.address(node[0])
        if tag.endswith(UPDATES) and tag != "SgVarArgOp":
            return self._update(node)
        if tag == "SgFunctionCallExp":
            return self._call(node)
        if tag in ("SgAddOp", "SgSubtractOp") and self.type(node).is_address:
            return self._sum(node)
        if tag == "SgCastExp":
            is_void = node[1].tag == "SgTypeVoid"
            return self.converted(self.value(node[0]), CType(Kind.POINTER) if is_void else self.type(node))
        if tag in ("SgCommaOpExp", "XevExtensionOp"):
            return [self.value(operand) for operand in node][-1]
        if tag in ("SgConditionalExp", "XevGenericSelection"):
            return self._choice(node)
        if tag == "SgStatementExpression":
            return self.block_value(node[0])
        if tag in ("SgStringVal", "XevAdjacentStrings"):
            return Blurred(address(LITERALS))
        if tag in ("SgAndOp", "SgOrOp"):
            self.value(node[0])
            graph.maybe(partial(self.value, node[1]))
        elif tag in ("SgSizeOfOp", "SgAlignOfOp"):
            if any(map(self._has_effect, node)):
                graph.maybe(partial(self.value, node[0]))
        else:
            operands = [child for child in node if child.tag != COMMENT]
            is_harmless = tag in _TESTS or (tag == "SgSubtractOp" and self.type(node).is_number)
            for value in self._unordered(operands):
                graph.escape(NULL if is_harmless else value)
        return NULL if node.get("value") == "0" else UNKNOWN

    def converted(self, value: Value, type: CType) -> Value:
        """A pointer that becomes a number is out of sight."""
        if type.kind in (Kind.POINTER, Kind.RECORD):
            return value
        self.graph.escape(value)
        return UNKNOWN

    def address(self, node: Element) -> Value:
        tag = node.tag
        if tag in NAMES:
            return self.names.address(node, self.graph.at)
        if tag in COMPLEX_PARTS:
            return self.address(node[0])
        if tag == "SgPointerDerefExp":
            return Moved(self.value(node[0]), signature(self.type(node)), 0)
        if tag == "SgPntrArrRefExp":
            return self._sum(node)
        if tag == "SgDotExp":
            return self.member(self.address(node[0]), self.type(node[0]), node[1].get("name", ""))
        if tag == "SgArrowExp":
            return self.member(self.value(node[0]), self.type(node[0]).inner, node[1].get("name", ""))
        unnamed = address(Region(self.function.key, node, is_many=True), signature(self.type(node)))
        if tag == "SgCompoundLiteralExp":
            self.initialise(unnamed, self._literal_type(node), node[0])
        else:
            self.graph.emit(Store(unnamed, self.value(node)))
        return unnamed

    def _literal_type(self, literal: Element) -> CType:
        return self.program.types.of_type(literal[0][-1], self.graph.at)

    def member(self, record: Value, type: CType, name: str) -> Value:
        own, is_overlaid = self.program.types.member(type, name, self.graph.at)
        steps = Step(signature(type), name + "[]" * (own.kind == Kind.ARRAY)), Step(signature(own), 0)
        return Blurred(record) if is_overlaid else Member(record, steps)

    def element(self, pointer: Value, type: CType, index: int | None) -> Value:
        """Rows are not told apart, since a cast may change their length."""
        is_told = index == 0 or (index is not None and 0 < index < _MOST_ELEMENTS and type.kind != Kind.ARRAY)
        return Moved(pointer, signature(type), index if is_told else None)

    def _sum(self, node: Element) -> Value:
        operands = list(node)
        values = self._unordered(operands)
        side = next((n for n in (0, 1) if self.type(operands[n]).is_address), None)
        if side is None:
            return Blurred(Either(*values))
        index = self.program.constant(operands[1 - side], self.graph.at)
        index = -index if index and node.tag == "SgSubtractOp" else index
        return self.element(values[side], self.type(operands[side]).inner, index)

    def _choice(self, node: Element) -> Value:
        graph, first = self.graph, self.value(node[0])
        result = graph.temporary()

        def take(branch: Element) -> None:
            chosen = branch[0] if branch.tag == "XevGenericAssociation" else branch
            value = first if chosen.tag == "SgNullExpression" else self.value(chosen)
            graph.emit(Store(result, NULL if is_number else value))

        is_number = node.tag == "SgConditionalExp" and all(self.type(b).is_number for b in node[1:])
        graph.one_of(partial(take, branch) for branch in node[1:])
        return UNKNOWN if is_number else Load(result)

    def _read(self, place: Value, type: CType) -> Value:
        if type.kind in (Kind.ARRAY, Kind.FUNCTION):
            return place
        if type.kind in (Kind.POINTER, Kind.RECORD):
            return Load(place)
        if not type.is_number:
            self.graph.escape(place)
        elif not isinstance(place, Fixed):  # It may be a pointer's bytes.
            self.graph.escape(Load(place))
        return UNKNOWN

    def write(self, place: Value, type: CType, value: Value) -> Value:
        value = self.converted(value, type)
        if type.kind in (Kind.POINTER, Kind.RECORD):
            self.graph.emit(Store(place, value))
        elif not type.is_number:
            self.graph.escape(place)
        elif not isinstance(place, Fixed):
            self.graph.emit(Overwrite(place) if type.type_class else Store(place, UNKNOWN, replaces=False))
        return value

    def _update(self, node: Element) -> Value:
        type, graph = self.type(node[0]), self.graph
        place, *given = self._unordered(list(node), self.address)
        if node.tag == "SgAssignOp":
            return self.write(place, type, given[0] if type.is_number else graph.kept(given[0]))
        old = graph.kept(self._read(place, type))
        for value in given:
            graph.escape(value)
        new = self.write(place, type, self.element(old, type.inner, None) if type.is_address else UNKNOWN)
        return Either(old, new) if type.is_address else UNKNOWN

    def _is_inert(self, name: str) -> bool:
        is_listed = name in PURE or name in KEEP_NO_POINTER or name in PURE_BUILTINS
        return is_listed and self.names.is_library(name, self.graph.at)

    def _has_effect(self, node: Element) -> bool:
        """On pointers."""
        for inner in node.iter():
            if inner.tag == "SgFunctionCallExp" and not self._is_inert(inner[0].get("name", "")):
                return True
            if str(inner.tag).endswith(UPDATES) and not self.type(inner[0]).is_number:
                return True
        return False

    def _unordered(
        self, operands: Sequence[Element], first: Callable[[Element], Value] | None = None
    ) -> list[Value]:
        """Their values, in whichever order the compiler evaluates them. `first` does so for the first."""
        graph = self.graph
        ways = [partial(first if first and not n else self.value, e) for n, e in enumerate(operands)]
        active = [n for n, operand in enumerate(operands) if len(ways) > 1 and self._has_effect(operand)]
        if not active:
            return [way() for way in ways]
        if len(active) == 1:
            before = {n: graph.kept(way()) for n, way in enumerate(ways) if n not in active}
            own = graph.kept(ways[active[0]]())
            return [_either(before[n], way()) if n in before else own for n, way in enumerate(ways)]
        values: list[Value] = []

        def evaluate(way: Callable[[], Value]) -> None:
            values.append(graph.kept(way()))

        graph.in_any_order(partial(evaluate, way) for way in ways)
        return values

    def _call(self, call: Element) -> Value:
        graph, at = self.graph, self.graph.at
        name = "" if is_own(call[0]) or len(call[0]) else call[0].get("name", "")
        if name == "assert" and self._is_inert(name):  # NDEBUG removes it.
            graph.maybe(partial(self._unordered, list(call[1])))
            return UNKNOWN
        is_implicit = bool(name) and self.program.symbol(name, at).definition is None
        if not is_implicit and not (name and self.names.is_function(name, at)):
            return self._unseen(self._unordered([call[0], *call[1]]))
        arguments = self._unordered(list(call[1]))
        if name.startswith(_OVERLAP_TESTS):
            return UNKNOWN
        if self.names.is_library(name, at):
            return self._library(name.removeprefix("__builtin_"), call, arguments)
        self.function.calls.add(name)
        self.names.need(name, at)
        result = graph.temporary()
        graph.emit(Call(name, tuple(arguments), result))
        return self.converted(Load(result), self.type(call))

    def _unseen(self, arguments: Sequence[Value]) -> Value:
        for argument in arguments:
            self.graph.escape(argument)
        return UNKNOWN

    def _library(self, name: str, call: Element, arguments: list[Value]) -> Value:
        graph = self.graph
        if name in ALLOCATORS or name in ("alloca", "realloc", "posix_memalign"):
            old = graph.kept(Load(Blurred(arguments[0]))) if name == "realloc" and arguments else NULL
            result = graph.temporary()
            graph.emit(Allocate(result))
            graph.emit(Store(Blurred(Load(result)), old))
            if name != "posix_memalign" or not arguments:
                return Load(result)
            holder = self.element(arguments[0], CType(Kind.POINTER), 0)
            graph.emit(Store(holder, Load(result), replaces=False))
            return UNKNOWN
        if name in ("memcpy", "memmove") and len(arguments) == 3:
            target = graph.kept(arguments[0])
            graph.emit(Store(Blurred(target), Load(Blurred(arguments[1]))))
            return target
        prints_address = any("%p" in text for text in call.xpath(".//SgStringVal/@value"))
        if not self._is_inert(call[0].get("name", "")) or prints_address:
            return self._unseen(arguments)
        return arguments[0] if name == "memset" and arguments else UNKNOWN

    def initialise(self, place: Value, type: CType, initializer: Element) -> None:
        if initializer.tag == "SgAssignInitializer":
            if type.kind != Kind.ARRAY:
                self.write(place, type, self.value(initializer[0]))
            return
        items = [item for item in initializer[0] if item.tag != COMMENT]
        if element_type(type).is_number and next(initializer.iter(*NAMES), None) is None:
            return
        parts = self._parts(place, type, items)
        ways = [
            partial(self.initialise, *part, item[1] if item.tag == "SgDesignatedInitializer" else item)
            for part, item in zip(parts, items, strict=True)
        ]
        if self._has_effect(initializer) and any(self._calls_own(item) for item in items):
            self.graph.in_any_order(ways)
        else:
            for way in ways:
                way()

    def _calls_own(self, code: Element) -> bool:
        names = (call[0].get("name", "") for call in code.iter("SgFunctionCallExp"))
        return not all(self.names.is_library(name, self.graph.at) for name in names)

    def _parts(self, place: Value, type: CType, items: list[Element]) -> list[tuple[Value, CType]]:
        """What each item of a list sets. If braces are left out, any item may set any part."""
        vague: list[tuple[Value, CType]] = [(Blurred(place), CType(Kind.POINTER))] * len(items)
        record = type.definition if type.kind == Kind.RECORD else None
        fields = [] if record is None else record.findall("SgClassDefinition/*")
        names = [e.get("name", "") for field in fields for e in field.findall("SgInitializedName")]
        is_plain = record is not None and not has_conditional(record)
        is_plain &= all(names) and len(names) == sum(field.tag != COMMENT for field in fields)
        parts, position = [], 0
        for item in items:
            if item.tag == "SgDesignatedInitializer":
                if len(item[0]) != 1 or not item[0][0].get("member") or item[0][0].get("name") not in names:
                    return vague
                position, item = names.index(item[0][0].get("name", "")), item[1]
            if type.kind == Kind.ARRAY:
                part = self.element(place, type.inner, position), type.inner
            elif is_plain and position < len(names):
                own = self.program.types.member(type, names[position], self.graph.at)[0]
                part = self.member(place, type, names[position]), own
            else:
                return vague
            is_scalar = part[1].is_number or part[1].kind == Kind.POINTER
            if (
                not is_scalar
                and item.tag == "SgAssignInitializer"
                and not part[1].is_like(self.type(item[0]))
            ):
                return vague
            parts.append(part)
            position += 1
        return parts


def _either(one: Value, other: Value) -> Value:
    return one if one == other else Either(one, other)
