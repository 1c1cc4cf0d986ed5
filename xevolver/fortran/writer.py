"""New Fortran code: snippets, integer expressions of the right kind, names, labels and directives."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from xevolver.fortran import labels, openmp, types, variables
from xevolver.fortran.form import Form
from xevolver.fortran.hidden import HiddenCode
from xevolver.fortran.macro_lines import fit_macro_lines
from xevolver.fortran.scopes import Scopes
from xevolver.fortran.snippets import parse_snippet, parse_units
from xevolver.fortran.write.neighbours import is_upper_case
from xevolver.fortran.write.printer import write_source
from xevolver.tree.diagnostics import Refusal, XevError
from xevolver.tree.expr import Expr, node, variables_in
from xevolver.tree.memory import Memory
from xevolver.tree.text import decode, encode
from xevolver.tree.views import Loop, Statement
from xevolver.tree.vocabulary import BLOCK, NULL, PROGRAM_UNITS, Element
from xevolver.tree.writer import Fresh, Writer

_LONGEST_STEM = 26
"""Leaves room for a number within the 31 characters of Fortran 90."""


class FortranWriter(Writer):
    wide_type = "integer(selected_int_kind(18))"

    def __init__(self, scopes: Scopes, hidden: HiddenCode, memory: Memory) -> None:
        super().__init__(memory)
        self.scopes = scopes
        self.root = scopes.root
        self.hidden = hidden
        self.fixed = Form.of_tree(self.root).fixed
        self.label_index = labels.Index(memory)
        self._label_sources: dict[Element, Callable[[str], str]] = {}

    def source(self, original: bytes) -> bytes:
        output, macros = write_source(self.root), self.hidden.macros
        if not macros.definitions:
            return output
        return encode(fit_macro_lines(decode(output), decode(original), macros, Form.of_tree(self.root)))

    def spell(self, element: Element) -> str:
        is_statement = element.get("line") or str(element.tag).endswith(("Stmt", "Statement", "Do"))
        return self.hidden.spell(element, bool(is_statement) and element.tag != "SgImpliedDo")

    def snippet(self, source: str, holes: Mapping[str, Element | list[Element]], at: Element) -> Element:
        return parse_snippet(source, holes, self.scopes.at(at))

    def units(self, source: str) -> Element:
        return parse_units(source)

    def expression(self, source: str, holes: Mapping[str, Element], at: Element) -> Element:
        try:
            return self.snippet(f"xev_result = {source}", holes, at)[0][0][1]
        except XevError:
            raise XevError(f"{source.strip()!r} is not a Fortran expression") from None

    def string(self, text: str) -> Element:
        return node("SgStringVal", value=text, single="1")

    def _is_available(self, name: str, at: Element) -> bool:
        """An implicitly typed variable hides an intrinsic too, and so does a program unit around."""
        scope = self.scopes.at(at)
        if not types.is_free_for_intrinsic(name, scope) or name in self.hidden.macros.definitions:
            return False
        if any(outer.element.get("name", "").lower() == name for outer in scope.chain()):
            return False
        if scope.unit.declared.implicit_none:
            return True
        uses = (use for use in variables_in(scope.unit.element) if use.get("name", "").lower() == name)
        return all(next(use.iterancestors()).tag == "SgPntrArrRefExp" for use in uses)

    def _intrinsic(self, name: str, at: Element, *arguments: Expr) -> Expr:
        """Old codes call variables MAX, and can do with MAX0."""
        for spelling in (name, f"{name}0") if name in ("min", "max") else (name,):
            if self._is_available(spelling, at):
                return Expr.call(spelling.upper() if is_upper_case(at) else spelling, *arguments)
        raise Refusal(f"the new code needs the intrinsic {name}, which a name here hides", at, "rename it")

    def in_kind(self, value: Expr, variable: Expr, at: Element) -> Expr:
        scope = self.scopes.at(at)
        symbol = scope.symbol(variable.name)
        kind = types.kind_of(symbol, scope)
        base, constant = value.offset()
        kinds = (
            {types.integer_kind(e, scope) for e in self.hidden.of_expression(base.element) or [at]}
            if base
            else set()
        )
        if kind is not None and kinds <= {kind.lower()}:
            if kind == types.DEFAULT_KIND or (
                base and (not constant or (types.integer_bytes(symbol, scope) or 0) > 4)
            ):
                return value
            if not kind.startswith("("):
                literal = Expr(node("SgIntVal", value=f"{abs(constant)}_{kind}"))
                if base is None:
                    return literal if constant >= 0 else -literal
                return Expr.operation("SgAddOp" if constant > 0 else "SgSubtractOp", base, literal)
        own_kind = [] if kind == types.DEFAULT_KIND else [self._intrinsic("kind", at, variable)]
        return self._intrinsic("int", at, value, *own_kind)

    def intrinsic(self, name: str, arguments: Sequence[Expr], at: Element) -> Expr:
        return self._intrinsic(name, at, *arguments)

    def _alike(self, values: Sequence[Expr], like: Expr, at: Element) -> list[Expr]:
        """The arguments of an intrinsic must have one kind."""
        scope = self.scopes.at(at)
        kinds = {types.integer_kind(value.element, scope) for value in values}
        is_uniform = len(kinds) == 1 and not kinds & {None, "?"}
        return list(values) if is_uniform else [self.in_kind(value, like, at) for value in values]

    def extreme(self, name: str, values: Sequence[Expr], like: Expr, at: Element) -> Expr:
        return self._intrinsic(name, at, *self._alike(values, like, at))

    def remainder(self, dividend: Expr, divisor: Expr, like: Expr, at: Element) -> Expr:
        if not self._is_available("mod", at):
            return dividend - Expr.operation("SgMultiplyOp", dividend / divisor, divisor)
        return self._intrinsic("mod", at, *self._alike([dividend, divisor], like, at))

    def type_spelling(self, expression: Element, at: Element) -> str | None:
        return (
            None
            if self.hidden.used_by(expression)
            else variables.type_spelling(expression, self.scopes.at(at))
        )

    @cached_property
    def _words(self) -> set[str]:
        texts = [text for n in self.root.iter() for text in (n.text, n.get("text"), n.get("name")) if text]
        return set(
            re.findall(r"\w+", " ".join([*texts, *self.hidden.files, *self.hidden.library.defines]).lower())
        )

    def reserve(self, words: Iterable[str]) -> None:
        self._words.update(map(str.lower, words))

    def fresh_name(self, stem: str, at: Element) -> str:
        stem = re.sub(r"\W", "_", stem, flags=re.A).lstrip("_0123456789")[:_LONGEST_STEM] or "temporary"
        scope = self.scopes.at(at)

        def is_free(name: str) -> bool:
            known = scope.lookup(name)
            return known is None or "maybe" in known.flags

        name = next(filter(is_free, self._numbered(stem.lower(), self._words)))
        self._words.add(name)
        return name.upper() if re.match(r"[A-Z][^a-z_]*(_|$)", stem) and is_upper_case(at) else name

    def announce(self, fresh: Fresh, at: Element) -> None:
        unit = self.scopes.at(at).unit
        unit.declared.add(variables.declarations([fresh], unit, at)[0])

    def declare(self, names: Sequence[Fresh], at: Element) -> bool:
        new, unit = variables.declare(names, self.scopes, at, self.memory), self.scopes.at(at).unit
        if not self.memory.is_on:
            self.scopes.forget(unit.element)
        elif new:  # The memory holds the procedure's symbols, so they must stay the same objects.
            for declaration in new:
                unit.declared.add(declaration)
            self.memory.added(new)
        return bool(new)

    def local_block(self, names: Sequence[Fresh], block: Element, at: Element) -> Element:
        variables.require_no_first_use(block, self.scopes.at(at), at)
        block[:0] = variables.declarations(names, self.scopes.at(at), at)
        return node(BLOCK, node("XevBlockStatement", block))

    def scoped(self, block: Element) -> Element:
        return block

    def _fresh_label(self, near: str, at: Element) -> str:
        unit = next(at.iterancestors(*PROGRAM_UNITS), self.root)
        if unit not in self._label_sources:
            self._label_sources[unit] = labels.label_source(unit, self.hidden.files[1:])
        return self._label_sources[unit](near)

    def landing(self, at: Element) -> tuple[Element, Element]:
        label = self._fresh_label(at.get("elabel", ""), at)
        return node("SgGotoStatement", nlabel=label), node("SgLabelStatement", nlabel=label)

    def relabel(self, block: Element, at: Element, is_only_copy: bool) -> None:
        labels.prune_copy(block)
        if not is_only_copy:
            defined = dict.fromkeys(label for label, _ in labels.definitions([block]))
            names = {name: self.fresh_name(name, at) for name in sorted(labels.construct_names([block]))}
            labels.rename([block], {label: self._fresh_label(label, at) for label in defined}, names)

    def disown(self, loop: Element, keeps_name: bool) -> None:
        for name in ("label", "elabel") if keeps_name else ("label", "elabel", "slabel"):
            loop.attrib.pop(name, None)
        loop.set("end", "1")

    def settle(self, old: Sequence[Element], block: Element) -> None:
        self.label_index.clear()
        labels.restore_shared(old, block)
        openmp.keep_region_open(old[0], block, self.fixed)
        openmp.restore_barriers(old[0], block, self.fixed)
        labels.move_label(old[0], block)

    def with_directives(self, loop: Loop, own: Loop, model: Loop | None, private: Sequence[str]) -> Loop:
        # The index of a DO loop is private in any case.
        indices = {inner.index.name.lower() for inner in loop.loops()}
        needed = [name for name in private if name.lower() not in indices]
        if model != own or needed:
            openmp.replace_directives(
                loop.element, None if model is None else model.element, needed, self.fixed
            )
        return loop

    def directed(
        self, statement: Statement, before: Sequence[str], after: Sequence[str], replacing: bool
    ) -> Statement:
        twin = statement.twin()
        if replacing:
            openmp.remove_threading(twin.element, self.fixed)
        if is_upper_case(statement.place):
            before, after = ([self._in_upper_case(text) for text in texts] for texts in (before, after))
        openmp.add_directives(twin.element, before, after)
        return twin

    def _in_upper_case(self, directive: str) -> str:
        """Unless cpp might then replace a word of it, as under `-DPARALLEL`."""
        upper = openmp.in_upper_case(directive)
        raised = set(re.findall(r"\w+", upper)) - set(re.findall(r"\w+", directive))
        return upper if raised.isdisjoint(self._cpp_words) else directive

    @cached_property
    def _cpp_words(self) -> set[str]:
        tests = (line for text in self.hidden.files for line in re.findall(r"(?m)^\s*#\s*(?:el)?if.*", text))
        return {*self.hidden.macros.definitions, *re.findall(r"\w+", " ".join(tests))}

    def bottom_tested(self, condition: Expr, block: Element) -> Statement:
        test = node("SgExprStatement", (~condition).element)
        block.append(node("SgIfStmt", test, node(BLOCK, node("SgBreakStmt")), node(BLOCK), end="0", then="0"))
        return Statement(node("SgFortranDo", node(NULL), node(NULL), node(NULL), block, style="0", end="1"))
