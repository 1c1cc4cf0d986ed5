"""New C code: snippets, integer expressions of the right type, names, labels and directives."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from lxml import etree

from xevolver.c import pragmas
from xevolver.c.blocks import (
    declare_first,
    is_conditional_body,
    is_unbraced,
    late_declaration,
    merge_nested,
    wrap_bodies,
)
from xevolver.c.read.source import parse_fragment
from xevolver.c.read.tokens import SPECIFIERS, STATEMENT_KEYWORDS
from xevolver.c.types import Kind
from xevolver.c.variables import Variables
from xevolver.c.write.printer import spell, write_source
from xevolver.tree.diagnostics import XevError
from xevolver.tree.expr import Expr, node, variables_in
from xevolver.tree.holes import fill_holes, with_placeholders
from xevolver.tree.views import Loop, Statement, statements_of
from xevolver.tree.vocabulary import BLOCK, COMMENT, LAYOUT, PRAGMA, VERBATIM, Element
from xevolver.tree.writer import Fresh, Writer

_LABELLED = ("SgLabelStatement", "SgGotoStatement", "SgLabelRefExp")


class CWriter(Writer):
    def __init__(self, root: Element, variables: Variables) -> None:
        super().__init__(variables.scopes.memory)
        self.root = root
        self.variables = variables
        self.types = variables.types
        self.hidden = variables.hidden

    @cached_property
    def wide_type(self) -> str:  # type: ignore[override]
        """C89 has no `long long`."""
        return "long" if self.hidden.headers.may_be_c89 and self.types.long_bytes >= 8 else "long long"

    def source(self, original: bytes) -> bytes:
        return write_source(self.root)

    def spell(self, element: Element) -> str:
        return spell(element)

    def snippet(self, source: str, holes: Mapping[str, Element | list[Element]], at: Element) -> Element:
        try:
            block = parse_fragment(
                with_placeholders(source, holes, "{}();"), self.hidden.headers.typedef_names
            )
        except XevError as error:
            raise XevError(f"in the snippet {source.strip()!r}: {error.message}") from None
        for verbatim in block.iter(VERBATIM):
            if not self.hidden.used_by(verbatim):
                raise XevError(f"the snippet line {verbatim.get('code', '')!r} is not C")
        wrap_bodies(block)
        etree.strip_attributes(block, *LAYOUT)
        for blank in [line for line in block.iter(COMMENT) if not line.text]:
            next(blank.iterancestors()).remove(blank)
        fill_holes(block, holes, source, calls_subscript=False)
        return block

    def units(self, source: str) -> Element:
        block = parse_fragment(source, (), file_scope=True)
        wrap_bodies(block)
        etree.strip_attributes(block, "line")
        return block

    def expression(self, source: str, holes: Mapping[str, Element], at: Element) -> Element:
        try:
            return self.snippet(f"return {source};", holes, at)[0][0]
        except (XevError, IndexError):
            raise XevError(f"{source.strip()!r} is not a C expression") from None

    def string(self, text: str) -> Element:
        escaped = re.sub(r'[\\"]|(?<=\?)\?', r"\\\g<0>", text)
        literal = re.sub(r"[\0-\x1f]", lambda found: f"\\{ord(found[0]):03o}", escaped)
        return self.expression(f'"{literal}"', {}, self.root)

    def in_kind(self, value: Expr, variable: Expr, at: Element) -> Expr:
        wanted, own = (self.types.of_expression(e.element, at).promoted for e in (variable, value))
        is_same = (own.kind, own.bytes, own.is_signed) == (wanted.kind, wanted.bytes, wanted.is_signed)
        if is_same or not wanted.spelling:
            return value
        return Expr(self.expression(f"({wanted.spelling}){{value}}", {"value": value.element}, at))

    def intrinsic(self, name: str, arguments: Sequence[Expr], at: Element) -> Expr:
        return (
            self.extreme(name, arguments, arguments[0], at)
            if name in ("min", "max")
            else Expr.call(name, *arguments)
        )

    def _comparable(self, values: Sequence[Expr], like: Expr, at: Element) -> list[Expr]:
        """One unsigned operand would make a negative one huge."""
        signs = [self.types.of_expression(value.element, at).promoted.is_signed for value in (*values, like)]
        return [
            self.in_kind(value, like, at) if signs[-1] and not is_signed else value
            for value, is_signed in zip(values, signs, strict=False)
        ]

    def extreme(self, name: str, values: Sequence[Expr], like: Expr, at: Element) -> Expr:
        if len(values) == 1:
            return values[0]
        halves = values[: len(values) // 2], values[len(values) // 2 :]
        left, right = self._comparable([self.extreme(name, half, like, at) for half in halves], like, at)
        choice = Expr.operation(
            "SgConditionalExp", left.compared("<" if name == "min" else ">", right), left, right
        )
        choice.element.set("paren", "1")
        return choice

    def remainder(self, dividend: Expr, divisor: Expr, like: Expr, at: Element) -> Expr:
        return Expr.operation("SgModOp", *self._comparable([dividend, divisor], like, at))

    def type_spelling(self, expression: Element, at: Element) -> str | None:
        type = self.types.of_expression(expression, at)
        return (type.spelling or None) if type.is_number or type.kind == Kind.POINTER else None

    @cached_property
    def _words(self) -> set[str]:
        texts = (text for n in self.root.iter() for text in (n.text, *n.attrib.values()) if text)
        macros = self.hidden.headers.macros.definitions
        bodies = (macro.body for known in macros.values() for macro in known)
        return {*re.findall(r"\w+", " ".join([*texts, *bodies])), *macros, *SPECIFIERS, *STATEMENT_KEYWORDS}

    def reserve(self, words: Iterable[str]) -> None:
        self._words.update(words)

    def fresh_name(self, stem: str, at: Element) -> str:
        stem = re.sub(r"\W+", "_", stem, flags=re.A).lstrip("_0123456789") or "temporary"
        name = next(n for n in self._numbered(stem, self._words) if not self.hidden.headers.declarations(n))
        self._words.add(name)
        return name

    def announce(self, fresh: Fresh, at: Element) -> None:
        self.types.announced[fresh.name] = self.types.of_spelling(fresh.type + " *" * bool(fresh.length), at)

    def _declarations(self, names: Sequence[Fresh], at: Element) -> list[Element]:
        lines = (
            f"{type}{' ' * (type[-1] != '*')}{name}{f'[{length}]' * bool(length)};"
            for name, type, length in names
        )
        return list(self.snippet("\n".join(lines), {}, at))

    def declare(self, names: Sequence[Fresh], at: Element) -> bool:
        """At the top of a function in the style of C89, unless threads might then share them."""
        body = next(at.iterancestors("SgFunctionDefinition"))[0]
        if self.memory.holds(body, _threading_and_unknown_types) or self.memory.holds(body, _in_headers):
            return False
        body[:0] = new = self._declarations(names, at)
        self.memory.added(new)
        return True

    def local_block(self, names: Sequence[Fresh], block: Element, at: Element) -> Element:
        in_headers = self.memory.holds(next(at.iterancestors("SgFunctionDefinition"), at), _in_headers)
        rest = [fresh for fresh in names if not (in_headers and self._declare_in_headers(fresh, block, at))]
        block[:0] = self._declarations(rest, at) if rest else []
        return node(BLOCK, block) if rest else block

    def _declare_in_headers(self, fresh: Fresh, block: Element, at: Element) -> bool:
        """If it is only ever the index of loops, and no directive lists it."""
        loops = [s for s in Statement(block).loops() if s.index.name == fresh.name and not s.declares_index]
        inside = {use for loop in loops for use in variables_in(loop.element)}
        inside -= {use for loop in loops for use in variables_in(loop.bounds[0].element)}
        if any(use.get("name") == fresh.name and use not in inside for use in variables_in(block)):
            return False
        if any(re.search(rf"\b{fresh.name}\b", line.get("pragma", "")) for line in block.iter("SgPragma")):
            return False
        for loop in loops:
            source = f"{fresh.type} {fresh.name} = {{start}};"
            loop.element[0][:] = self.snippet(source, {"start": loop.bounds[0].element}, at)[:]
        return True

    def scoped(self, block: Element) -> Element:
        declares = any(map(self.variables.scopes.declares, statements_of(block)))
        return node(BLOCK, block) if declares else block

    def is_lone_body(self, statement: Element) -> bool:
        return pragmas.governs_one_statement(statement) or is_conditional_body(statement)

    def landing(self, at: Element) -> tuple[Element, Element]:
        label = self.fresh_name("skip", at)
        return node("SgGotoStatement", slabel=label), node("SgLabelStatement", slabel=label)

    def relabel(self, block: Element, at: Element, is_only_copy: bool) -> None:
        own = () if is_only_copy else (label.get("slabel", "") for label in block.iter("SgLabelStatement"))
        names = {name: self.fresh_name(name, at) for name in dict.fromkeys(own)}
        for element in block.iter(*_LABELLED):
            for attribute in ("slabel", "name"):
                if element.get(attribute) in names:
                    element.set(attribute, names[element.get(attribute, "")])

    def disown(self, loop: Element, keeps_name: bool) -> None:
        """A C loop has no label of its own."""

    def settle(self, old: Sequence[Element], block: Element) -> None:
        self.variables.forget(old[0])
        for body in filter(is_unbraced, block.iterdescendants(BLOCK)):
            if any(map(self.hidden.needs_braces, statements_of(body))):
                body.attrib.clear()
        merge_nested(block)
        is_mixed = any(late_declaration(inner) is not None for s in old for inner in s.iter(BLOCK))
        if self.hidden.headers.may_be_c89 and not is_mixed:
            declare_first(block)
        pragmas.restore_barriers(old[0], block)
        pragmas.make_room(old[0], block)
        if self.is_lone_body(old[0]) and (
            len(statements_of(block)) != 1 or any(map(pragmas.stands_alone, block))
        ):
            inner = node(BLOCK)
            inner[:] = block[:]
            block.append(inner)

    def with_directives(self, loop: Loop, own: Loop, model: Loop | None, private: Sequence[str]) -> Loop:
        # Only the index of the directive's own loop is private in any case.
        inner = [nested.index.name for nested in loop.loops()][1:]
        known = [nested.index.name for nested in model.loops()][1:] if model else []
        listed = pragmas.loop_directives(model.element).names if model else set()
        declared = {entity.get("name") for entity in loop.element.iter("SgInitializedName")}
        wanted = dict.fromkeys([*private, *(name for name in inner if name not in known)])
        needed = [n for n in wanted if n not in declared and n != loop.index.name and n.lower() not in listed]
        model_place = None if model is None else model.place
        return type(loop)(
            loop.element, loop.origin, pragmas.exchanged(loop.element, own.place, model_place, needed)
        )

    def directed(
        self, statement: Statement, before: Sequence[str], after: Sequence[str], replacing: bool
    ) -> Statement:
        twin = statement.twin()
        if isinstance(twin, Loop):  # OpenMP allows no brackets round these.
            clauses = [*twin.element[0].iterfind("SgExprStatement/*"), twin.element[1][0], twin.element[2]]
            indices = (use for clause in clauses for use in clause if Expr(use).name == twin.index.name)
            for part in (*clauses, *indices):
                part.attrib.pop("paren", None)
        return replace(twin, directives=pragmas.added(twin, before, replacing))

    def bottom_tested(self, condition: Expr, block: Element) -> Statement:
        return Statement(node("SgDoWhileStmt", block, node("SgExprStatement", condition.copy())))


def _in_headers(code: Element) -> Iterator[Element]:
    """The first clauses of loops that declare something there."""
    found = code.iter("SgForInitStatement")
    return (start for start in found if any(own.tag == "SgVariableDeclaration" for own in start))


def _threading_and_unknown_types(code: Element) -> Iterator[Element]:
    found = code.iter(PRAGMA, VERBATIM, "SgTypedefDeclaration")
    return (own for own in found if own.tag != PRAGMA or pragmas.foreign(own).is_threading)
