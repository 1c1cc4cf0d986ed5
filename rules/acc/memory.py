"""The pieces of memory that are copied to a device: variables, and the members that hang on them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from xevolver.api import Access, Element, Expr, Facts, Part, Refusal, Site, Statement, Storage, Symbol

_ALLOCATION_TESTS = ("allocated", "associated")


@dataclass(frozen=True)
class Datum:
    """A variable, or a path of members from one. It stands for every element of each array on the way."""

    root: Symbol
    steps: tuple[Storage, ...]
    spelling: str = field(compare=False)
    """Of the variable."""

    @property
    def storage(self) -> Storage:
        return self.steps[-1]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(step.name for step in self.steps)

    def __str__(self) -> str:
        part = f"the member {self.storage.name}" if self.storage.name else "each row"
        return self.spelling if len(self.steps) == 1 else f"{part} of {self.spelling}"

    def prefix(self, length: int) -> "Datum":
        return Datum(self.root, self.steps[:length], self.spelling)

    def child(self, member: Storage) -> "Datum":
        return Datum(self.root, (*self.steps, member), self.spelling)

    def holds(self, other: "Datum") -> bool:
        return self.root is other.root and other.steps[: len(self.steps)] == self.steps

    @property
    def blocks(self) -> list["Datum"]:
        """The separate blocks of memory on the way, down to the one that it lies in."""
        return [self.prefix(n + 1) for n, step in enumerate(self.steps) if not n or step.is_dynamic]

    @property
    def block(self) -> "Datum":
        return self.blocks[-1]

    @property
    def is_scalar(self) -> bool:
        """Whether it is one value, with no elements or members."""
        return not self.storage.bounds and "record" not in self.storage.flags

    @property
    def is_indirect(self) -> bool:
        return any("pointer" in step.flags for step in self.steps)

    @property
    def may_have_gaps(self) -> bool:
        return "gapped" in self.storage.flags and bool(self.storage.bounds)

    @property
    def may_be_unset(self) -> bool:
        """Whether it is a pointer in an array's elements, and is undefined in any that were never used."""
        holders = self.steps[:-1]
        return any(
            "unset" in step.flags and any(h.bounds for h in holders[:n]) for n, step in enumerate(self.steps)
        )

    def descendants(self) -> Iterator["Datum"]:
        """Every allocatable or pointer member within it, each after the one that holds it."""
        for member in self.storage.members():
            child = self.child(member)
            if member.type is not None and any(member.type is step.type for step in self.steps):
                raise Refusal(f"{child} is of the type that holds it, so its depth is not known")
            yield from [child] * member.is_dynamic
            yield from child.descendants()

    @property
    def has_dynamic_members(self) -> bool:
        return any(m.is_dynamic or self.child(m).has_dynamic_members for m in self.storage.members())


def variable(name: str, at: Statement, facts: Facts) -> Datum:
    symbol = facts.symbol_at(name, at)
    return Datum(symbol, (facts.storage(symbol),), name)


def with_members(root: Datum, names: Iterable[str], site: Site) -> Datum | None:
    for name in names:
        member = root.storage.member(site.key(name))
        if member is None:
            return None
        root = root.child(member)
    return root


def spelt_path(reference: Element) -> list[tuple[Element, list[Element]]]:
    """Each name of `a(i)%b(j)` or `a[i].b[j]`, with its subscripts. Empty if it starts with no variable."""
    path: list[tuple[Element, list[Element]]] = []
    subscripts: list[Element] = []
    node = reference
    while node.tag != "SgVarRefExp":
        if node.tag == "SgPntrArrRefExp":
            subscripts[:0] = node[1] if node[1].tag == "SgExprListExp" else [node[1]]
        elif node.tag in ("SgDotExp", "SgArrowExp"):
            member = spelt_path(node[1])
            if not member:
                return []
            path.insert(0, (member[0][0], [*member[0][1], *subscripts]))
            subscripts = [Expr.of(0).element] * (node.tag == "SgArrowExp")
        elif node.tag == "SgPointerDerefExp":
            subscripts.insert(0, Expr.of(0).element)
        else:
            return []
        node = node[0]
    return [(node, subscripts), *path]


def spelt_datum(reference: Element, at: Statement, site: Site) -> Datum | None:
    """What a designator names, going by its text."""
    found: Datum | None = None
    for name, subscripts in spelt_path(reference):
        spelling = name.get("name", "")
        found = with_members(found, [spelling], site) if found else variable(spelling, at, site.facts)
        extra = len(subscripts) if site.is_c else 0
        while found and (extra := extra - len(found.storage.bounds)) > 0:
            found = with_members(found, [""], site)
        if found is None:
            break
    return found


def pointed_to(address: Element, at: Statement, site: Site) -> Datum | None:
    """What a C expression gives an address in, going by its text."""
    while address.tag in ("SgCastExp", "SgAddOp", "SgSubtractOp", "SgAddressOfOp"):
        address = address[0]
    datum = spelt_datum(address, at, site)
    is_taken = next(address.iterancestors()).tag == "SgAddressOfOp"
    return datum if datum and (datum.storage.bounds or is_taken) else None


def datum_as_spelt(access: Access, site: Site) -> Datum | None:
    reference = access.reference
    return None if reference is None else spelt_datum(reference, Statement(access.statement), site)


def parent_tag(access: Access) -> object:
    """Of the expression that its reference is an operand of."""
    parent = None if access.reference is None else access.reference.getparent()
    return None if parent is None else parent.tag


def accessed_datum(access: Access, site: Site) -> Datum | None:
    """What an access touches, seen through macros, calls, ASSOCIATE and C's row pointers."""
    root = access.symbol
    while root.holder:
        root = root.holder
    if access.is_to_unknown_memory:
        return datum_as_spelt(access, site)
    name = access.variable.name if site.key(access.variable.name) == root.name else root.name
    members = [*re.split(r"->|\.", access.symbol.name)[1:], *(part.name for part in access.parts[1:])]
    return with_members(Datum(root, (site.facts.storage(root),), name), members, site)


def is_in_directive(access: Access) -> bool:
    return access.why == "its directive names it"


def asks_only_status(access: Access) -> bool:
    """Whether it is for the bounds, or the allocation, and not for any element."""
    listed = None if access.reference is None else access.reference.getparent()
    call = listed.getparent() if listed is not None and listed.tag == "SgExprListExp" else None
    return access.bounds_only or (call is not None and call[0].get("name", "").lower() in _ALLOCATION_TESTS)


def is_pointer_value(access: Access, datum: Datum, site: Site) -> bool:
    """Whether it is to a C pointer itself, and not to what that points to."""
    if not site.is_c or not datum.storage.is_dynamic:
        return False
    if access.is_to_unknown_memory and access.reference is not None:
        return not spelt_path(access.reference)[-1][1] or (
            access.type_class == "pointer" and not datum.storage.member("")
        )
    return access.symbol.holder is None or len(access.parts) > 1


def designator(datum: Datum, site: Site) -> str:
    """C text for it, through the first element of each array on the way."""
    text = datum.spelling
    for holder, step in pairwise(datum.steps):
        is_arrow = holder.is_dynamic and len(holder.bounds) == 1 and step.name
        text += "->" if is_arrow else "[0]" * len(holder.bounds) + "." * bool(step.name)
        text += step.name
    return text


def probe(datum: Datum | None, at: Statement, site: Site, is_value: bool = False) -> Access:
    """A read of any of its elements, or of the C pointer itself. With no datum, of any pointer's target."""
    if datum is None:
        return Access.anywhere(at.element)
    if not site.is_c:
        parts = (
            Part(step.name, None, bool(n) and "pointer" in step.flags) for n, step in enumerate(datum.steps)
        )
        return Access(datum.root, False, at.element, parts=tuple(parts))
    element = designator(datum, site) + "[0]" * (0 if is_value else len(datum.storage.bounds))
    reads = site.facts.reads(site.expression(element), at)
    return reads[-1] if reads else Access.anywhere(at.element)
