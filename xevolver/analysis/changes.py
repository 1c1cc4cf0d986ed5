"""What a loop changes, and so what is invariant in it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from xevolver.analysis.access import ANY_TARGET, Access, Part
from xevolver.analysis.accesses import Accesses, nested_statements
from xevolver.analysis.aliasing import Aliasing, Sieve
from xevolver.analysis.flow import Flow, is_inside
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import Loop, view
from xevolver.tree.vocabulary import Element


class Changes:
    """For one loop, or for several that follow each other. Their headers count."""

    def __init__(self, loops: Sequence[Element], accesses: Accesses, aliasing: Aliasing, flow: Flow) -> None:
        self.loops = loops
        self.accesses = accesses
        self.aliasing = aliasing
        self.flow = flow
        self.program = accesses.program
        writes = [access for access in accesses.inside(loops) if access.writes]
        self._writes = Sieve(list({write.kind: write for write in writes}.values()), self.program)
        self._scalar_writes: dict[Symbol, list[Access]] = {}
        for write in writes:
            self._scalar_writes.setdefault(write.symbol, []).append(write)
        self._verdicts: dict[object, bool] = {}
        self._obstacles: dict[Element, str] = {}

    @cached_property
    def has_plain_flow(self) -> bool:
        statements = nested_statements(self.loops)
        return not any(self.flow.hidden_jump(s) or self._jumps_inside(s) for s in statements)

    def _jumps_inside(self, statement: Element) -> bool:
        """A jump to the end of a loop's body is only a CYCLE."""
        targets = (target for target, at_end in self.program.jump_targets(statement) if not at_end)
        return any(target.tag != "SgLabelStatement" or view(target).following for target in targets)

    def is_local(self, symbol: Symbol) -> bool:
        """Whether it is declared in a body, so that each iteration has its own."""
        home = self.program.declaring_element(symbol)
        is_inner = home is not None and any(is_inside(home, loop) for loop in self.loops)
        return is_inner and not self.program.keeps_value(symbol)

    def affects(self, read: Access) -> bool:
        if read.kind not in self._verdicts:
            is_constant = bool(read.symbol.flags & {"in", "const"}) and not self.aliasing.has_other_names(
                read.symbol
            )
            writes = () if is_constant and not read.is_indirect else self._writes.near(read)
            is_written = any(self.aliasing.overlap(write, read) is not None for write in writes)
            self._verdicts[read.kind] = is_written or self.is_local(read.symbol)
        return self._verdicts[read.kind]

    def is_invariant(self, expression: Element, at: Element) -> bool:
        """Whether it has no side effect, and one value throughout."""
        return not any(a.writes or self.affects(a) for a in self.accesses.of_expression(expression, at))

    def settled(self, access: Access) -> Access:
        """Subscripts of a pointer that moves cannot be compared."""
        holder = access.symbol.holder
        while holder and not self.affects(Access(holder, False, access.statement, type_class="pointer")):
            holder = holder.holder
        if holder is None:
            return access
        return replace(access, symbol=ANY_TARGET, parts=(Part("*"),))

    def count_obstacle(self, loop: Loop) -> str:
        """Why the loop's header does not tell which values its index takes."""
        if loop.element not in self._obstacles:
            self._obstacles[loop.element] = self._find_obstacle(loop)
        return self._obstacles[loop.element]

    def _find_obstacle(self, loop: Loop) -> str:
        program, at = self.program, loop.element
        name = loop.index.name
        expansions = program.expander.of_statement(at)
        if expansions and (program.expander.used_by(loop.index.element) or not self._keeps_shape(loop)):
            return "a macro changes the shape of its header"
        if "associate" in program.symbol(name, at).flags:
            return f"{name} is another name for a variable"
        if program.integer_type(loop.index.element, at) is None and (
            program.is_c or not program.missing_fact(loop.index.element, at)
        ):
            missing = program.missing_fact(loop.index.element, at)
            return (
                f"the type of {name} is in {missing}, which was not found"
                if missing
                else f"{name} is not an integer"
            )
        return self._c_obstacle(loop) if program.is_c else ""

    def _keeps_shape(self, loop: Loop) -> bool:
        """Whether each bound is still the same operand of the header once macros are expanded."""
        loose = (
            "SgAssignOp",
            "SgCommaOpExp",
            "SgAndOp",
            "SgOrOp",
            "SgConditionalExp",
            "Than",
            "Equal",
            "SgBit",
        )
        for bound in loop.bounds:
            expansions = self.program.expander.of_expression(bound.element)
            if expansions is None or any(
                e is not bound.element and not e.get("paren") and any(word in str(e.tag) for word in loose)
                for e in expansions
            ):
                return False
        return True

    def _c_obstacle(self, loop: Loop) -> str:
        program, at = self.program, loop.element
        start, limit, amount = (bound.element for bound in loop.bounds)
        index = program.symbol(loop.index.name, at[1])
        probe = Access(index, False, at, parts=(Part(index.name),), type_class="integer")
        writes = (access for access in self.accesses.inside([loop.block]) if access.writes)
        if write := next((w for w in writes if self.aliasing.overlap(w, probe) is not None), None):
            return f"its body may change {index.name}" + f" ({write.why})" * bool(write.why)
        own = self if list(self.loops) == [at] else Changes([at], self.accesses, self.aliasing, self.flow)
        types = []
        for bound in (loop.index.element, start, limit, amount):
            types.append(program.integer_type(bound, at[1]))
            if types[-1] is None:
                text, missing = program.writer.spell(bound), program.missing_fact(bound, at[1])
                return (
                    f"the type of {text} is in {missing}, which was not found"
                    if missing
                    else f"{text} is not an integer"
                )
            if bound in (limit, amount) and not own.is_invariant(bound, at):
                return f"{program.writer.spell(bound)} is evaluated on every trip, and may change"
        is_unsigned = any(type and not type.is_signed for type in (types[0], types[2]))
        first, last = program.constant(start, at), program.constant(limit, at)
        rises = loop.range.sign > 0
        if is_unsigned and at[1][0].tag == "SgNotEqualOp" and (first if rises else last) != 0:
            return f"{index.name} may wrap round before it reaches its limit"
        if types[0] and not types[0].is_signed and not rises and loop.stop.value == 0:
            return f"{index.name} is unsigned, so it never falls below 0"
        if is_unsigned and types[0] and types[0].is_signed and not (rises and self._is_natural(start, at)):
            return f"{index.name} is signed, but is compared as unsigned"
        is_promoted = types[0] and types[2] and (types[0].bytes or 4) < 4 <= (types[2].bytes or 4)
        if is_promoted and not rises and types[2] and not types[2].is_signed:
            return f"{index.name} is narrower than an int, but is compared as unsigned"
        return ""

    def _is_natural(self, start: Element, at: Element) -> bool:
        type, value = self.program.integer_type(start, at), self.program.constant(start, at)
        return value >= 0 if value is not None else type is not None and not type.is_signed

    def definition(self, symbol: Symbol, at: Element) -> Element | None:
        """The one assignment in the loops that sets an integer, if it always runs earlier in the trip."""
        writes = self._scalar_writes.get(symbol, [])
        if len(writes) != 1 or not writes[0].replaces or writes[0].is_hidden or not self.has_plain_flow:
            return None
        statement, target = writes[0].statement, writes[0].reference
        if target is not None and target is not statement.find("SgAssignOp/*"):
            return None  # It is set in passing, as in `a[k = list[i]] = i`.
        probe = Access(symbol, False, at, parts=(Part(symbol.name),), type_class="integer")
        is_only = not any(
            w.symbol is not symbol and self.aliasing.overlap(w, probe) is not None
            for w in self._writes.near(probe)
        )
        is_earlier = any(
            statement in outer.itersiblings(preceding=True) for outer in (at, *at.iterancestors())
        )
        is_plain = is_only and is_earlier and not self.flow.is_conditional(statement, at)
        return (
            statement
            if is_plain
            and writes[0].type_class == "integer"
            and not self.program.expander.of_statement(statement)
            else None
        )

    def is_counted(self, loop: Loop) -> bool:
        return not self.count_obstacle(loop)
