"""Scalars and work arrays that hold values only within one iteration, and so do not order iterations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from xevolver.api import Access, Expr, Refusal, Statement, Symbol

from .nest import Leaf, Levels, Nest, shared_depth, statements_of


@dataclass(frozen=True, eq=False)
class Temporary:
    """A life of a variable that gets storage of its own: a cell for each iteration that is under way."""

    symbol: Symbol
    variable: Expr
    owner: Levels
    """Each iteration of these has its own value."""
    leaves: list[Leaf]
    elements: Sequence[Access] = ()
    """For a work array, all its accesses. Each iteration gets a whole copy."""


class Scalars:
    def __init__(self, nest: Nest) -> None:
        self.nest, self.facts = nest, nest.facts
        self.private: set[Symbol] = set()
        self.temporaries: list[Temporary] = []
        self.ties: list[list[Leaf]] = []
        """Neighbours that must stay together."""
        self._accesses = {leaf: self.facts.accesses([leaf.statement]) for leaf in nest.leaves}
        self._indices = {level.index for level in nest.levels}
        declared = list(self._declared())
        written = (a.symbol for accesses in self._accesses.values() for a in accesses if a.writes)
        for symbol in dict.fromkeys([*declared, *written, *(level.index for level in nest.levels)]):
            is_declared = symbol in declared
            is_local = self.facts.is_local_to(symbol, nest.root) and not is_declared
            if is_local or self._takes(symbol, is_declared):
                self.private.add(symbol)
            elif is_declared or symbol in self._indices:
                raise Refusal(f"{symbol.name} carries a value out of its place", nest.root)
            elif symbol.shape is not None:
                self.temporaries += self._work_array(symbol)

    def is_private(self, access: Access) -> bool:
        return (
            access.symbol in self.private and not access.is_indirect and "pointer" not in access.symbol.flags
        )

    def _declared(self) -> Iterator[Symbol]:
        """Those whose declarations must go, since loops lie in their scope."""
        for leaf in self.nest.leaves:
            if not self.facts.declares(leaf.statement):
                continue
            scope = [other for other in self.nest.leaves if leaf.levels[-1] in other.levels]
            if all(other.levels == leaf.levels for other in scope):
                self.ties.append(scope)
                continue
            element = leaf.statement.element
            is_plain = element.tag == "SgVariableDeclaration" and self.facts.declared_by(leaf.statement)
            if not is_plain or element.xpath(".//SgAggregateInitializer | .//SgClassDeclaration"):
                raise Refusal("loops cannot be parted from this declaration", leaf.statement)
            yield from self.facts.declared_by(leaf.statement)

    def _users(self, symbol: Symbol) -> list[Leaf]:
        def is_user(leaf: Leaf) -> bool:
            named = any(use.tag == "SgVarRefExp" for use in self.facts.uses(symbol, [leaf.statement]))
            return named or any(access.symbol is symbol for access in self._accesses[leaf])

        outside = (
            leaf for leaf in self.nest.leaves if all(level.index is not symbol for level in leaf.levels)
        )
        return list(filter(is_user, outside))

    def _takes(self, symbol: Symbol, is_declared: bool) -> bool:
        if not self.facts.is_plain_scalar(symbol):
            return symbol in self._indices and not self._users(symbol)
        lives = self._lives(symbol, self._users(symbol), 1)
        ties, temporaries = [], []
        for owner, leaves in lives or ():
            run = self.nest.leaves[self.nest.leaves.index(leaves[0]) : self.nest.leaves.index(leaves[-1]) + 1]
            is_run = all(leaf.levels == owner for leaf in run)
            if is_run and self.facts.reads_old_value(symbol, statements_of(run)):
                return False
            ties += [run] * is_run
            if is_declared or not is_run:
                variable = self._replaceable(symbol, leaves)
                if variable is None:
                    return False
                temporaries.append(Temporary(symbol, variable, owner, leaves))
        self.ties += ties
        self.temporaries += temporaries
        return lives is not None

    def _work_array(self, array: Symbol) -> list[Temporary]:
        site, users = self.nest.site, self._users(array)
        accesses = [access for leaf in users for access in self._accesses[leaf] if access.symbol is array]
        named = set(self.facts.uses(array, statements_of(users)))
        is_by_element = {access.element[0] for access in accesses if _is_one_element(access)} == named
        if not is_by_element or not all(
            _is_one_element(a) and site.type_of(Expr(a.element)) for a in accesses
        ):
            return []
        if array.holder or (site.is_c and "dummy" in array.flags):
            return []
        for depth in range(shared_depth([leaf.levels for leaf in users]), 0, -1):
            owner = users[0].levels[:depth]
            if array in self.facts.work_arrays(owner[-1].loop, self.nest.root):
                return [Temporary(array, Expr(accesses[0].element), owner, users, accesses)]
        return []

    def _lives(self, symbol: Symbol, users: list[Leaf], depth: int) -> list[tuple[Levels, list[Leaf]]] | None:
        """The users, by the values that they share. None if one outlasts an iteration at this depth."""
        facts, lives = self.facts, []
        own: list[list[Leaf]] = [[]]
        for statement, group in groupby(users, key=lambda leaf: _holder(leaf, depth)):
            leaves = list(group)
            inner = self._lives(symbol, leaves, depth + 1) if len(leaves[0].levels) > depth else None
            lives += inner or []
            own[-1] += [] if inner else leaves
            own += [] if facts.is_read_after(symbol, statement) else [[]]
        if not any(own):
            return lives
        owner = users[0].levels[:depth]
        loop = owner[-1].loop
        if not facts.is_private_scalar(symbol, loop, [loop.body]) or facts.is_read_after(symbol, loop):
            return None
        return [*lives, *((owner, leaves) for leaves in own if leaves)]

    def _replaceable(self, symbol: Symbol, leaves: list[Leaf]) -> Expr | None:
        """A use of it, if an array element can stand wherever it does."""
        statements = statements_of(leaves)
        loops = (loop for statement in statements for loop in statement.loops())
        accesses = (access for leaf in leaves for access in self._accesses[leaf] if access.symbol is symbol)
        if (
            symbol in self._indices
            or any(self.facts.symbol(loop.index) is symbol for loop in loops)
            or any(access.is_hidden or len(access.parts) > 1 or not _is_stored(access) for access in accesses)
        ):
            return None
        uses = (Expr(use) for use in self.facts.uses(symbol, statements) if use.tag == "SgVarRefExp")
        return next((use for use in uses if self.nest.site.type_of(use)), None)


def _is_one_element(access: Access) -> bool:
    """Of an array of one dimension, and in a place where no neighbour can be reached from it."""
    if access.is_hidden or len(access.parts) != 1 or access.element.tag != "SgPntrArrRefExp":
        return False
    is_ranged = access.element.xpath(".//SgSubscriptExpression | .//SgPntrArrRefExp | parent::SgAddressOfOp")
    return len(access.subscripts) == 1 and not is_ranged and access.element[0].tag == "SgVarRefExp"


def _is_stored(access: Access) -> bool:
    """Whether it is a read, or a write by an assignment or an initializer."""
    return not access.writes or access.statement.tag in ("SgExprStatement", "SgVariableDeclaration")


def _holder(leaf: Leaf, depth: int) -> Statement:
    """The statement directly in the loop at that depth."""
    return leaf.levels[depth].loop if len(leaf.levels) > depth else leaf.statement
