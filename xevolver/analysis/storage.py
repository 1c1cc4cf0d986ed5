"""How a variable lies in memory, in terms that serve both languages: what it takes to copy it elsewhere."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, cast

from xevolver.fortran.scopes import Scope
from xevolver.fortran.types import designated, integer_kind
from xevolver.tree.expr import Expr
from xevolver.tree.program import Program
from xevolver.tree.symbols import Symbol
from xevolver.tree.vocabulary import NULL, Element

if TYPE_CHECKING:
    from xevolver.c.program import CProgram
    from xevolver.c.types import CType

Bounds = tuple[Expr | None, Expr | None]


@dataclass(frozen=True)
class Storage:
    """Of a variable or a member. The rows of C's `double **a` are a member with no name."""

    name: str
    flags: frozenset[str]
    """`allocatable`, `pointer`, `optional`, `constant`, `text` and `record`; `open` if nothing tells where
    the slowest dimension ends, `gapped` if the elements need not be adjacent, `unset` for a Fortran pointer
    member with no initial value, and `unknown`."""
    bounds: tuple[Bounds, ...] = field(default=(), compare=False)
    """The first and last subscript of each dimension, where they are declared. A C pointer has one."""
    members: Callable[[], list["Storage"]] = field(default=list, compare=False)
    type: object = field(default=None, compare=False)
    """The same object for records of one type."""

    @property
    def is_dynamic(self) -> bool:
        """Whether its elements lie outside the variable or record that it is in."""
        return bool(self.flags & {"allocatable", "pointer"})

    def member(self, name: str) -> "Storage | None":
        return next((member for member in self.members() if member.name == name), None)


def storage_of(symbol: Symbol, program: Program) -> Storage:
    if not program.is_c:
        return _fortran(symbol)
    c = cast("CProgram", program)
    return _c(symbol.name, c.variables.type_of[symbol], symbol.definition, c)


def _fortran(symbol: Symbol) -> Storage:
    scope = symbol.owner
    if not isinstance(scope, Scope):
        return Storage(symbol.name, frozenset({"unknown"}))
    if "associate" in symbol.flags:
        return _associated(symbol, scope)
    flags = symbol.flags & {"allocatable", "pointer", "optional", "unknown"}
    flags |= {"constant"} if symbol.flags & {"in", "parameter"} and "pointer" not in flags else set()
    flags |= {"unset"} if "pointer" in flags and "save" not in symbol.flags else set()
    dimensions = [] if symbol.shape is None else list(symbol.shape)
    bounds = tuple(
        _fortran_bounds(dimension, bool(flags & {"allocatable", "pointer"})) for dimension in dimensions
    )
    if bounds:
        is_starred = next(dimensions[-1].iter("SgAsteriskShapeExp"), None) is not None
        # Before `*` existed, a last extent of 1 meant the same.
        is_old = "dummy" in symbol.flags and Expr(dimensions[-1]).value == 1
        flags |= {"open"} if is_starred or is_old else set()
        is_packed = is_starred or bounds[-1][1] is not None or symbol.flags & {"allocatable", "contiguous"}
        flags |= set() if is_packed else {"gapped"}
    type = scope.type_of(symbol)
    if symbol.flags & {"cray", "conflicting"} or any(d.tag == "XevAssumedRank" for d in dimensions):
        flags.add("unknown")
    if type is not None and type.tag in ("SgTypeString", "SgTypeChar"):
        flags.add("text")
    if type is None or type.tag != "SgClassType":
        return Storage(symbol.name, frozenset(flags), bounds)
    types = list(_lineage(type.get("name", ""), scope))
    if type.get("polymorphic") or None in types:
        flags.add("unknown")
    parts = [part for found in types if found for part in found[1].values() if "procedure" not in part.flags]
    identity = types[0] and types[0][0]
    return Storage(
        symbol.name, frozenset({*flags, "record"}), bounds, lambda: list(map(_fortran, parts)), identity
    )


def _associated(name: Symbol, scope: Scope) -> Storage:
    selector, host = name.value, scope.host
    is_variable = selector is not None and selector.tag in ("SgVarRefExp", "SgDotExp", "SgPntrArrRefExp")
    target, is_array = designated(selector, host) if is_variable and host else (None, False)  # type: ignore[arg-type]
    if target is None or selector is None or host is None or scope.element.tag != "SgAssociateStatement":
        return Storage(name.name, frozenset({"unknown"}))
    found = _fortran(target)
    flags = found.flags - {"allocatable", "pointer", "optional", "open", "unset"}
    is_of_elements = selector.tag == "SgDotExp" and designated(selector[0], host)[1]
    is_section = selector.find(".//SgSubscriptExpression") is not None or is_of_elements
    bounds = ((None, None),) * (_rank(selector, host) or 1) if is_array else ()
    return Storage(
        name.name, flags | ({"gapped"} if is_section else set()), bounds, found.members, found.type
    )


def _rank(designator: Element, scope: Scope) -> int:
    is_member = designator.tag == "SgDotExp"
    last, symbol = designator[1] if is_member else designator, designated(designator, scope)[0]
    rank = len(_fortran(symbol).bounds) if symbol else 0
    while last.tag == "SgPntrArrRefExp" and last[0].tag == "SgPntrArrRefExp":  # A substring.
        last = last[0]
    if rank and last.tag == "SgPntrArrRefExp":
        rank = sum(integer_kind(subscript, scope) is None for subscript in last[1])
    return rank or (_rank(designator[0], scope) if is_member else 0)


def _lineage(name: str, scope: Scope) -> Iterator[tuple[Element, dict[str, Symbol]] | None]:
    """The definition and components of a type, and of those that it extends. None for one without source."""
    seen = set()
    while name:
        type = scope.lookup(name)
        if type is None or type.definition is None or not isinstance(type.owner, Scope) or type in seen:
            yield None
            return
        seen.add(type)
        yield type.definition, type.owner.declared.components(type)
        name, scope = type.definition.get("extends", ""), type.owner


def _fortran_bounds(dimension: Element, is_deferred: bool) -> Bounds:
    first, last = dimension[:2] if dimension.tag == "SgSubscriptExpression" else (None, dimension)
    is_given = last is not None and last.tag not in (NULL, "SgAsteriskShapeExp", "SgColonShapeExp")
    lowest = Expr.of(1) if first is None or first.tag == NULL else Expr(first)
    return None if is_deferred else lowest, Expr(last) if is_given and last is not None else None


def _c(name: str, type: "CType", entity: Element | None, program: "CProgram") -> Storage:
    from xevolver.c.scopes import Declared  # Fortran need not wait for pycparser to load.
    from xevolver.c.types import Kind

    is_pointer = type.kind == Kind.POINTER and type.inner.kind != Kind.FUNCTION
    flags = {"pointer", "open"} if is_pointer else set()
    written = None if entity is None else entity.find("SgArrayType")
    is_initialised = entity is not None and any(str(child.tag).endswith("Initializer") for child in entity)
    bounds: list[Bounds] = []
    while type.kind == Kind.ARRAY or (is_pointer and not bounds):
        size = written[1] if written is not None and len(written) > 1 and written[1].tag != NULL else None
        flags |= {"open"} if written is not None and size is None and not is_initialised else set()
        bounds.append((Expr.of(0), None if size is None else program.expander.sealed(Expr(size)) - 1))
        type, written = type.inner, None if written is None else written.find("SgArrayType")
    flags |= {"constant"} if "const" in type.qualifiers else set()
    flags |= {"unknown"} if type.kind == Kind.UNKNOWN and (is_pointer or not bounds) else set()
    element, record = type, type.definition if type.kind == Kind.RECORD else None
    flags |= set() if record is None else {"record"}

    def members() -> list[Storage]:
        if record is None:
            return [_c("", element, None, program)] if bounds and element.kind == Kind.POINTER else []
        entities = record.iterfind("SgClassDefinition/SgVariableDeclaration/SgInitializedName")
        return [
            _c(e.get("name", ""), program.types.of_entity(Declared(e, record)), e, program) for e in entities
        ]

    return Storage(name, frozenset(flags), tuple(bounds), members, record)
