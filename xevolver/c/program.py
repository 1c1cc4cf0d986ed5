"""A C file as analysis and rules see it."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from xevolver.c import pragmas
from xevolver.c.blocks import unwrap_bodies, wrap_bodies
from xevolver.c.headers import Headers
from xevolver.c.hidden import HiddenCode
from xevolver.c.inference import Inference
from xevolver.c.macro_code import is_own, target_of
from xevolver.c.read.source import parse_unparsed
from xevolver.c.scopes import Scopes
from xevolver.c.standard import PURE, PURE_BUILTINS
from xevolver.c.types import UNKNOWN, Kind
from xevolver.c.variables import Variables
from xevolver.c.writer import CWriter
from xevolver.tree.expansion import LooseCode
from xevolver.tree.expr import Expr, own_parts, variables_in
from xevolver.tree.linear import code_shape
from xevolver.tree.memory import Memory, until_change
from xevolver.tree.parallel import LoopDirectives
from xevolver.tree.program import Callee, IntegerType, Layers, Program, Purity
from xevolver.tree.symbols import Symbol
from xevolver.tree.vocabulary import CASES, PRAGMA, UNPARSED, Element

_CHOICES = {"SgLessThanOp": 0, "SgLessOrEqualOp": 0, "SgGreaterThanOp": 1, "SgGreaterOrEqualOp": 1}


def near_directives(data: bytes) -> Callable[[int, int], bool]:
    """Tells, from its first and last line, whether a function may hold a directive or follow one."""
    lines = data.lower().split(b"\n")
    numbers = [number for number, line in enumerate(lines, 1) if b"xev" in line]
    following = (next((n for n in range(m, len(lines)) if b"{" in lines[n]), m) + 1 for m in numbers)
    outside = [after for n, after in zip(numbers, following, strict=True) if b"pragma" in lines[n - 1]]
    return lambda first, last: any(first <= number <= last for number in (*numbers, *outside))


class CProgram(Program):
    writer: CWriter
    is_c = True

    def __init__(self, root: Element, headers: Headers) -> None:
        wrap_bodies(root)
        self.root = root
        self.headers = headers
        self.whole_program: Callable[[], tuple[Any, Path] | None] = lambda: None
        """Gives the analysis of all files' pointers, and this file's path in it, if there is one."""
        self.memory = Memory(root)
        self.expander = self.hidden = HiddenCode(headers, self.memory)
        self.scopes = Scopes(root, self.hidden, self.memory)
        self.types = Inference(self.scopes)
        self.variables = Variables(self.types)
        self.writer = CWriter(root, self.variables)

    def public_tree(self) -> Element:
        unwrap_bodies(self.root)
        return self.root

    def parse(self, unparsed: Element) -> None:
        parse_unparsed(unparsed, self.headers.typedef_names)
        wrap_bodies(unparsed)

    def key(self, name: str) -> str:
        return name

    @until_change
    def symbol(self, name: str, at: Element) -> Symbol:
        return self.variables.symbol(name, at)

    def member(self, owner: Symbol, name: str) -> Symbol | None:
        """Only array syntax asks for members one by one, and C has none."""
        return None

    @until_change
    def integer_type(self, expression: Element, at: Element) -> IntegerType | None:
        type = self.types.of_expression(expression, at)
        return IntegerType(type.bytes, type.is_signed) if type.kind == Kind.INTEGER else None

    def layers(self, expression_or_type: Element, at: Element) -> Layers:
        of = self.types.of_type if "Type" in str(expression_or_type.tag) else self.types.of_expression
        type, levels = of(expression_or_type, at), ""
        while type.is_address:
            type, levels = type.inner, levels + "*["[type.kind == Kind.ARRAY]
        return Layers(levels, type.definition)

    def array_sizes(self, declaration: Element) -> list[Element]:
        declarations, found = [declaration], list[Element]()
        for each in declarations:
            for type in each.xpath(".//*[not(ancestor::SgAssignInitializer)]"):
                found += type.xpath("self::SgArrayType/*[2]")
                named = type.tag == "SgTypedefType" and self.symbol(type.get("name"), each).definition
                if isinstance(named, Element) and named not in declarations:
                    declarations += [named] * (named.getroottree().getroot() is self.root)
        return found

    def has_const_part(self, type: Element, at: Element) -> bool:
        own = self.types.of_type(type, at)
        while own.kind == Kind.ARRAY and "const" not in own.qualifiers:
            own = own.inner
        record = None if own.is_address else own.definition
        members = () if record is None else record.iterfind("SgClassDefinition/*/SgInitializedName")
        types = (part for member in members for part in member if "Type" in str(part.tag))
        return "const" in own.qualifiers or any(self.has_const_part(inner, at) for inner in types)

    @until_change
    def missing_fact(self, expression: Element, at: Element) -> str:
        types = (self.types.of_expression(name, at) for name in (expression, *variables_in(expression)))
        return self.headers.suspects if any(type.kind == Kind.UNKNOWN for type in types) else ""

    def extreme_operands(self, expression: Element, at: Element) -> tuple[str, list[Element]] | None:
        if expression.tag == "SgFunctionCallExp" and self.hidden.used_by(expression[0]):
            return self._extreme_arguments(expression, at)
        if expression.tag != "SgConditionalExp" or expression[0].tag not in _CHOICES:
            return None
        test, operands = expression[0], list(expression[0])
        compared, chosen = ([code_shape(e, self.key) for e in side] for side in (operands, expression[1:]))
        types = [self.integer_type(operand, at) for operand in operands]
        if chosen not in (compared, compared[::-1]) or None in types:
            return None
        return ("min", "max")[_CHOICES[str(test.tag)] ^ (chosen != compared)], operands

    def _extreme_arguments(self, call: Element, at: Element) -> tuple[str, list[Element]] | None:
        """For a macro such as MIN. They are given as they are written."""
        parts = [call, *call[1]]
        expansions = [self.hidden.of_expression(part) or [] for part in parts]
        if any(len(found) != 1 for found in expansions) or self.hidden.used_by(expansions[0][0]):
            return None
        if any(self.hidden.sealed(Expr(part)).element is not part for part in parts):
            return None
        whole, *arguments = (found[0] for found in expansions)
        name, operands = self.extreme_operands(whole, at) or ("", [])
        compared, given = ([code_shape(e, self.key) for e in side] for side in (operands, arguments))
        return (name, parts[1:]) if name and compared in (given, given[::-1]) else None

    @property
    def has_strict_aliasing(self) -> bool:
        return "XEV_NO_STRICT_ALIASING" not in self.headers.own_macros.definitions

    def type_class(self, symbol: Symbol) -> str:
        return self.variables.type_of.get(symbol, UNKNOWN).type_class

    @until_change
    def constant(self, expression: Element, at: Element) -> int | None:
        return self.types.constant(expression, at)

    def declares(self, statement: Element) -> bool:
        return self.scopes.declares(statement)

    def declaring_element(self, symbol: Symbol) -> Element | None:
        return symbol.owner if isinstance(symbol.owner, Element) else None

    def is_shared(self, symbol: Symbol) -> bool:
        return bool(symbol.flags & {"global", "save"}) and "const" not in symbol.flags

    def linkage(self, symbol: Symbol) -> str:
        """Calls are followed within the file, where a global has one symbol."""
        return ""

    def may_be_address(self, expression: Element, at: Element) -> bool:
        type = self.types.of_expression(expression, at)
        return not type.is_number and expression.tag != "SgStringVal" and type.inner.spelling != "FILE"

    def keeps_value(self, symbol: Symbol) -> bool:
        return "save" in symbol.flags

    def may_be_macro(self, symbol: Symbol) -> bool:
        return "unknown" in symbol.flags and bool(symbol.origin)

    def callee(self, call: Element, at: Element) -> Callee | None:
        name = "" if is_own(call[0]) else call[0].get("name", "")
        binding = self.scopes.binding(name, at)
        entities = [entity for entity, _ in binding.declarations] if binding else []
        for entity in entities:
            if entity.tag == UNPARSED:
                parse_unparsed(entity, self.headers.typedef_names)
        entities = [entity for entity in entities if entity.get("name") == name]
        bodies = [entity for entity in entities if entity.find("SgFunctionDefinition") is not None]
        if (name in PURE or name in PURE_BUILTINS) and self.is_standard(name, at):
            return Callee(name, Purity.INTRINSIC)
        if len(bodies) == 1 and binding and binding.home is None and not self._may_be_replaced(bodies[0]):
            wrap_bodies(bodies[0])
            return Callee(name, Purity.UNKNOWN, self, bodies[0], has_body=True)
        return Callee(name or "through a pointer", Purity.UNKNOWN, origin=self.symbol(name, at).origin)

    def is_external(self, call: Element, at: Element) -> bool:
        name = "" if len(call[0]) else call[0].get("name", "")
        flags = self.symbol(name, at).flags if name and name not in self.hidden.macros.definitions else set()
        return "parameter" in flags or flags == {"unknown"}

    def _may_be_replaced(self, function: Element) -> bool:
        words = re.findall(r"[a-z]+", function.get("specifiers", "") + function.get("suffix", ""))
        return "weak" in words or bool(function.get("verbatim"))

    def is_standard(self, name: str, at: Element) -> bool:
        return self.variables.is_standard(name, at)

    def is_overloaded(self, operation: Element, at: Element) -> bool:
        return False

    def loose_code(self, element: Element) -> LooseCode | None:
        return self.hidden.loose_code(element)

    def jump_targets(self, statement: Element) -> list[tuple[Element, bool]]:
        if statement.tag == "SgSwitchStatement":
            cases = statement.iter(*CASES)
            return [(case, False) for case in cases if next(case.iterancestors(statement.tag)) is statement]
        own = own_parts(statement)
        names = {ref.get("slabel") or ref.get("name") for child in own for ref in child.iter("SgLabelRefExp")}
        names |= {statement.get("slabel")} if statement.tag == "SgGotoStatement" else set()
        function = next(statement.iterancestors("SgFunctionDefinition"), statement)
        labels = function.iter("SgLabelStatement") if names else ()
        return [(label, False) for label in labels if None in names or label.get("slabel") in names]

    def enclosing_target(self, jump: Element) -> Element | None:
        return target_of(jump)

    def loop_directives(self, loop: Element) -> LoopDirectives:
        return pragmas.loop_directives(loop)

    def threading_around(self, statement: Element) -> list[str]:
        return pragmas.threading_around(statement)

    def threading_in(self, lines: list[Element]) -> list[str]:
        directives = (pragmas.foreign(line) for line in lines if line.tag == PRAGMA)
        return [directive.spelling for directive in directives if directive.is_threading]

    def is_synchronising(self, comment: Element) -> bool:
        return comment.tag == PRAGMA and pragmas.foreign(comment).is_threading
