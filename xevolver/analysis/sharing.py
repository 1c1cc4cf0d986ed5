"""Whether a loop's iterations may run at the same time, and how they must then share its variables."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from xevolver.analysis.access import TEAM, UNKNOWN_MEMORY, Access
from xevolver.analysis.flow import JumpKind
from xevolver.analysis.reductions import FUNCTIONS, start_of
from xevolver.tree.cpp import branches_of
from xevolver.tree.diagnostics import Refusal
from xevolver.tree.expr import Expr
from xevolver.tree.linear import code_shape
from xevolver.tree.program import Program
from xevolver.tree.regex import regex
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import Assignment, If, Loop, Statement, view

if TYPE_CHECKING:
    from xevolver.analysis.facts import Facts


_NUMBER = regex(
    r"(?i)(?!-[0.]+(?![\d.]))-?"
    r"([\d.]+([ed][+-]?\d+)?(_\w+|[fl])?|huge\(.*\)|(DBL|FLT)_MAX|(?P<infinite>INFINITY|HUGE_VALF?))"
)
"""But not -0.0."""


@dataclass(frozen=True)
class Sharing:
    """Variables are in order of first use. Those declared in the body, and the loop's index, are left out."""

    private: list[Symbol]
    """Scalars, structures, inner indices and work arrays that carry nothing into or out of an iteration."""
    lastprivate: list[Symbol]
    """Private scalars whose last value may be read after the loop."""
    firstprivate: list[Symbol]
    """Those of `lastprivate` that either every iteration sets, or none."""
    reductions: dict[Symbol, str]
    """Scalars and whole arrays, each with `+`, `*`, `min`, `max`, `&`, `|`, `^`, `&&`, `||`, `==` or `!=`."""
    repeated_stores: list[Statement]
    """Assignments that may store one value in one place from several iterations. Make them atomic."""
    names: dict[Symbol, Expr]
    """How the body spells each variable."""
    tested_extremes: list[Symbol] = field(default_factory=list)
    """Reductions of the form `if (x > m) m = x`, which keeps a first NaN or -0.0 where a clause may not."""
    maybe_nan: list[Symbol] = field(default_factory=list)
    """Reductions by `fmax` or `fmin` that may start as NaN, which a clause does not treat as they do."""
    maybe_infinite: list[Symbol] = field(default_factory=list)
    """Real maxima and minima that may start infinite. A clause may start each part at a finite number."""

    def listed(self, symbols: Sequence[Symbol]) -> str:
        return ", ".join(self.names[symbol].name for symbol in symbols)


class SharingFinder:
    def __init__(self, loop: Loop, facts: "Facts", program: Program) -> None:
        self.loop, self.facts, self.program = loop, facts, program
        self.index = facts.symbol(loop.index)
        self.uses: dict[Symbol, list[Access]] = {}
        for access in facts.accesses(loop):
            self.uses.setdefault(access.symbol, []).append(access)

    def find(self, reassociate: bool) -> Sharing:
        loop, facts = self.loop, self.facts
        self._require_fixed_iterations()
        self._require_no_thread_state()
        written = [s for s, uses in self.uses.items() if any(use.writes for use in uses)]
        bound = {s for s in written if all(map(self._is_bound, self.uses[s]))}
        own = [s for s in written if s not in bound and not facts.is_local_to(s, loop)]
        own = [s for s in own if self._can_be_listed(s)]
        scalars, arrays = facts.private_scalars(loop, [loop.body]), facts.work_arrays(loop, loop)
        # An array whose elements each belong to one iteration needs no copies.
        arrays = set(filter(self._is_contended, arrays))
        records = facts.work_records(loop)
        live = [s for s in own if s in scalars - records and facts.is_read_after(s, loop)]
        private = [s for s in own if s in scalars | arrays | records and s not in live]
        last = [s for s in live if self.is_set_alike(s, loop)]
        first = [s for s in last if not facts.always_sets(s, loop.body)]
        operators = facts.reduction_operators(loop, reassociate=reassociate)
        reductions = {s: operators[s] for s in own if s in operators and s not in (*private, *last)}
        reductions = {s: op for s, op in reductions.items() if s.shape is None or self._is_contended(s)}
        stores = self._require_independence({*private, *last, *bound}, reductions)
        names = {symbol: uses[0].variable for symbol, uses in self.uses.items()}
        return Sharing(
            private, last, first, reductions, stores, names, *self._extremes(reductions, reassociate)
        )

    def _extremes(
        self, reductions: dict[Symbol, str], reassociate: bool
    ) -> tuple[list[Symbol], list[Symbol], list[Symbol]]:
        """Fortran leaves open what MAX and MIN make of NaNs and zeros, and C what `fmax` makes of zeros."""
        tested: list[Symbol] = []
        called: list[Symbol] = []
        infinite: list[Symbol] = []
        for symbol, operator in reductions.items():
            uses = self.uses[symbol]
            if operator not in ("min", "max") or uses[0].type_class != "real":
                continue
            names = (name for use in uses for name in self.facts.called_names(view(use.statement)))
            is_call = any(FUNCTIONS.get(self.program.key(name)) == operator for name in names)
            if is_call and not self.program.is_c:
                continue
            start = _NUMBER.fullmatch(start_of(uses[0], operator, self.loop, self.facts, self.program))
            if not start or start["infinite"]:
                infinite.append(symbol)
            if start:
                continue
            if symbol.shape is None:
                (called if is_call else tested).append(symbol)
            elif not reassociate and not self.facts.may_reassociate:
                hint = "`reassociate` says that it holds none"
                raise Refusal(f"a clause would mishandle a NaN in {symbol.name}", uses[0], hint)
        return tested, called, infinite

    def _require_fixed_iterations(self) -> None:
        loop, facts = self.loop, self.facts
        if obstacle := facts.count_obstacle(loop):
            raise Refusal(f"this is not a counted loop: {obstacle}", loop)
        facts.require_movable_body(loop, allowed={JumpKind.NEXT})
        for bound in loop.bounds:
            if not facts.is_invariant(bound, loop):
                raise Refusal(
                    f"the loop may change its bound {self.program.writer.spell(bound.element)}", loop
                )
        if self.index.flags & {"pointer", "allocatable"} or self.program.is_in_namelist(
            self.index, loop.element
        ):
            message = f"a thread cannot have its own {loop.index.name}"
            raise Refusal(message, loop, "use a plain local variable as the index")
        unseen = facts.hidden_use(self.index, loop)
        if unseen and not self._is_in_macro(unseen) and not facts.is_vouched_for(unseen):
            hint = "pass the index as an argument; assume(pure(f)) vouches for a procedure"
            raise Refusal(
                f"{facts.describe(unseen)} would miss each thread's {loop.index.name}", unseen, hint
            )

    def _require_no_thread_state(self) -> None:
        for use in self.uses.get(TEAM, ()):
            raise Refusal(f"{use.why}, whose OpenMP directives would act on the new threads", use)
        for symbol in (self.index, *self.uses):
            is_kept = self.program.is_shared(symbol) or self.program.keeps_value(symbol)
            if is_kept and symbol not in UNKNOWN_MEMORY and self.facts.is_thread_private(symbol):
                raise Refusal(f"each thread has its own {symbol.name}", self.uses.get(symbol, [self.loop])[0])
        if obstacle := self.facts.thread_obstacle(self.loop):
            raise Refusal(obstacle, self.loop, "if that is not about this code, add `force`")

    def _is_bound(self, use: Access) -> bool:
        """Whether it names the index of a FORALL or an array constructor, which lives only there."""
        headers = "ancestor::SgImpliedDo[ancestor::SgAggregateInitializer] | ancestor::SgForAllStatement/*[1]"
        names = use.element.xpath(f"({headers})/SgAssignOp/*[1]/@name")
        return not use.is_hidden and use.symbol.name in map(self.program.key, names)

    def _is_in_macro(self, use: Access) -> bool:
        """A clause reaches a name in a macro, but none in a callee, a statement function or an ASSOCIATE."""
        return self.program.is_c and not use.why and use.reference is not None and not use.symbol.holder

    def _can_be_listed(self, symbol: Symbol) -> bool:
        uses = self.uses[symbol]
        if symbol is self.index or self.program.is_in_namelist(symbol, self.loop.element):
            return False
        if self.facts.symbol_at(uses[0].variable.name, self.loop) is not symbol:
            return False  # The body declares it, and it is saved.
        # gfortran gives a thread's copy of a string of deferred length no length.
        is_deferred = symbol.type is not None and symbol.type.find("SgColonShapeExp") is not None
        if "allocatable" in symbol.flags and (symbol.shape is None or is_deferred):
            return False
        if any(use.is_hidden and not self._is_in_macro(use) for use in uses):
            return False
        if symbol.definition is None or not all(
            self.facts.is_conditional(view(u.statement), self.loop) for u in uses
        ):
            return True
        # A build that has no use of it may have no declaration either.
        branches = branches_of([symbol.definition.getroottree().getroot()])
        holders = (symbol.definition, *symbol.definition.iterancestors())
        own = next((branches[holder] for holder in holders if holder in branches), ())
        return own == branches.get(self.loop.element, ())[: len(own)]

    def is_set_alike(self, symbol: Symbol, holder: Statement) -> bool:
        """Whether only tests and bounds that never change decide if a run of this statement sets it."""
        loop, facts = self.loop, self.facts
        if any(facts.is_conditional(view(use.statement), loop) for use in self.uses[symbol] if use.writes):
            return False
        tests = (
            holder.bounds
            if isinstance(holder, Loop)
            else [holder.condition]
            if isinstance(holder, If)
            else None
        )
        if tests is None or not all(facts.is_invariant(test, loop, holder) for test in tests):
            return False
        if isinstance(holder, Loop) and facts.jumps(holder):
            return False
        for block in holder.blocks:
            setters = [s for s in block if any(a.writes and a.symbol is symbol for a in facts.accesses([s]))]
            if not setters or facts.always_sets(symbol, block):
                continue
            if any(facts.jumps_between(block)) or not all(self.is_set_alike(symbol, s) for s in setters):
                return False
        return True

    def _is_contended(self, array: Symbol) -> bool:
        return any(
            self.facts.dependences(self.loop, "<", ignoring=self.uses.keys() - {array}, reducing=False)
        )

    def _require_independence(self, private: set[Symbol], reductions: dict[Symbol, str]) -> list[Statement]:
        loop, facts = self.loop, self.facts
        repeated: dict[Symbol, list[Statement]] = {}
        for dependence in facts.dependences(loop, "<", ignoring={*private, *reductions}, reducing=False):
            symbol = dependence.source.symbol
            if symbol is dependence.sink.symbol and symbol not in repeated:
                repeated[symbol] = self._stores_of_one_value(symbol)
            if symbol is not dependence.sink.symbol or not repeated[symbol]:
                refusal = facts.broken_dependence(
                    dependence, "running iterations together", "they must be independent"
                )
                if dependence.sink.writes and symbol in facts.private_scalars(loop, [loop.body]):
                    refusal.hint = f"a clause cannot make {symbol.name} private here; use a local variable"
                raise refusal
        return [store for stores in repeated.values() for store in stores]

    def _stores_of_one_value(self, symbol: Symbol) -> list[Statement]:
        """All the uses of a variable that the loop never reads, if they store one unchanging scalar."""
        stores, values = [], set()
        for use in self.uses.get(symbol, ()):
            store = view(use.statement)
            if (
                not isinstance(store, Assignment)
                or store.target.element is not use.reference
                or use.is_hidden
            ):
                return []
            type = self.program.writer.type_spelling(store.target.element, store.element) or ""
            is_atomic = use.type_class in ("integer", "real") or type.startswith(("logical", "_Bool", "bool"))
            if not type or not is_atomic or not use.writes or self.facts.is_jumped_to(store):
                return []
            if not self.facts.is_invariant(store.value, self.loop, store):
                return []
            stores.append(store)
            values.add(repr(code_shape(store.value.element, self.program.key)))
        return list(stores) if len(values) == 1 else []
