"""From a rule file's tree to its rules, as the XML that a generated stylesheet holds."""

from collections.abc import Iterator

from xevolver.engine.directives import Clause
from xevolver.tgen.checks import check_rules
from xevolver.tgen.folded import CODE, DIRECTIVE, TARGET, fold, spell, words_of
from xevolver.tgen.patterns import Patterns, clauses_of
from xevolver.tgen.values import written
from xevolver.tgen.variables import Variables, only_argument
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.expr import node
from xevolver.tree.program import Program
from xevolver.tree.vocabulary import COMMENT, Element

_KINDS = ("exp", "stmt", "term", "clause")
_OPTIONS = {"src": ("context", "message"), "dst": ("ctxdef", "cancel", "message")}
_WORDS = "var, list, variable, forget, src, dst, trans, condef, ctxdef, mode, include, clean and repeat"
_DEFAULT_REPEATS = 100


def compile_rules(program: Program, path: str) -> Element:
    fold(program)
    compiler = _Compiler(program, path)
    for directive in list(tgen_directives(program.root)):
        try:
            compiler.read(directive)
        except XevError as error:
            error.places = error.places or [directive]
            raise
    compiler.require_destination()
    compiler.read_submodules()
    if not compiler.rules.xpath("rule | include | use"):
        hint = "write `tgen src begin` ... `end`, and then `tgen dst begin` ... `end`"
        raise XevError("this file defines no rule", Location(line=1, column=1), hint)
    check_rules(compiler.rules)
    return compiler.rules


def _is_tgen(directive: Element) -> bool:
    return words_of(directive)[:1] == ["tgen"]


def tgen_directives(root: Element) -> Iterator[Element]:
    """Those inside a pattern belong to it."""
    for directive in filter(_is_tgen, root.iter(DIRECTIVE)):
        if not any(map(_is_tgen, directive.iterancestors(DIRECTIVE))):
            yield directive


class _Compiler:
    def __init__(self, program: Program, path: str) -> None:
        self.program = program
        self.rules = node("rules", file=path, language="c" if program.is_c else "fortran")
        self.conditions: set[str] = set()
        self.variables = Variables(program.is_c, self.conditions)
        self.patterns = Patterns(self.variables, program)
        self.mode = ""
        self.waiting: tuple[Element, Element] | None = None
        """A rule that has no destination yet, and its directive."""

    def require_destination(self) -> None:
        if self.waiting:
            hint = "add `tgen dst begin` ... `end`; an empty one deletes the code"
            raise XevError("this source has no dst", self.waiting[1], hint)

    def read_submodules(self) -> None:
        """The `use` directives in a block that is headed `module NAME dynamic`."""
        for use in self.program.root.iter(DIRECTIVE):
            outer = [words_of(block)[:1] for block in use.iterancestors(DIRECTIVE)]
            for name in use[0][1] if words_of(use) == ["use"] and outer == [["module"]] else ():
                self._add("use", use, name=spell(name, self.program).strip("'"))

    def read(self, directive: Element) -> None:
        head, *rest = clauses_of(directive[0], self.program)[1:] or [Clause("")]
        trees, blocks = list(directive[0][3:]), directive.findall(TARGET)
        if blocks and head.name not in ("src", "dst", "trans", "condef", "ctxdef"):
            raise XevError(f"tgen {head.name} opens no block")
        match head.name:
            case "var" | "variable" | "list":
                self.variables.declare(head, rest)
            case "forget":
                self.variables.forget(head.arguments)
            case "src" | "dst":
                self._sides("stmt", [head, *rest], list(directive[0][2:]), directive)
            case "trans" if rest and rest[0].name in _KINDS:
                self._sides(rest[0].name, rest[1:], trees[1:], directive)
            case "trans":
                raise XevError(f"trans needs one of {', '.join(_KINDS)}")
            case "condef":
                self._condition(str(only_argument(head)).lower(), rest, trees, directive)
            case "ctxdef":
                self._context(head, rest, trees, directive)
            case "mode":
                self.mode = str(only_argument(head))
            case "include":
                self._add("include", directive, href=str(only_argument(head)))
            case "clean":
                self.rules.set("clean", "" if head.arguments == (False,) else "1")
            case "repeat":
                most = only_argument(head) if head.arguments else _DEFAULT_REPEATS
                if type(most) is not int or most < 1:
                    raise XevError("repeat(...) takes the most passes, a positive integer")
                self._add("repeat", directive, most=str(most))
            case _:
                raise XevError(f"unknown directive `tgen {head.name}`", hint=f"the words are {_WORDS}")

    def _add(self, tag: str, directive: Element, **attributes: str) -> Element:
        self.rules.append(
            node(tag, at=directive.get("line", ""), quote=directive.get("text", ""), **attributes)
        )
        return self.rules[-1]

    def _items(self, kind: str, trees: list[Element], block: Element | None) -> list[Element]:
        """The code of a pattern that starts at the first of these clauses."""
        if kind == "clause" and block is None:
            return trees[1:]
        if block is not None and kind == "stmt":
            return list(block)
        if block is not None and kind == "exp":
            statements = [item for item in block if item.tag != COMMENT]
            if len(statements) != 1 or statements[0].tag != "SgExprStatement":
                raise XevError("an exp block holds one assignment or call")
            return [statements[0][0]]
        if kind == "stmt":
            raise XevError("statements go in a block", hint="end the directive with `begin`")
        if block is not None or len(trees[0]) != 1:
            raise XevError(f"write one {kind} in brackets after {trees[0].get('name')}")
        [argument] = trees[0]
        if kind != "exp":
            return [argument]
        if argument.tag != CODE or not (len(argument) or argument.get("code")):
            raise XevError("an expression goes between back-quotes", hint="write src(`x + 1`)")
        if not len(argument):
            raise XevError(f"`{argument.get('code')}` is not an expression")
        return [argument[0]]

    def _sides(self, kind: str, clauses: list[Clause], trees: list[Element], directive: Element) -> None:
        blocks = directive.findall(TARGET)
        sides = [position for position, clause in enumerate(clauses) if clause.name in _OPTIONS]
        sides = sides[:1] if kind == "clause" else sides
        if not sides or len(blocks) > 2 or (blocks and len(sides) > 1):
            raise XevError("a rule has one src and one dst")
        options = [
            c for c in (clauses[: sides[0]] if kind == "clause" else clauses) if c.name not in _OPTIONS
        ]
        for position in sides:
            items = self._items(kind, trees[position:], blocks[0] if blocks else None)
            rule = self._side(clauses[position].name, kind, items, directive)
        if len(blocks) == 2:
            between = clauses_of(directive[2], self.program)
            if "dst" not in (clause.name for clause in between):
                raise XevError("the second part of this block must start with `end dst begin`", directive[2])
            self._side("dst", kind, self._items(kind, [], blocks[1]), directive)
            options += (c for c in between if c.name not in ("tgen", "trans", *_KINDS, *_OPTIONS))
        self._options(rule, options, (*_OPTIONS["src"], *_OPTIONS["dst"]))

    def _side(self, side: str, kind: str, items: list[Element], directive: Element) -> Element:
        if side == "src":
            self.require_destination()
            rule = self._add("rule", directive, kind=kind, mode=self.mode)
            self.waiting = rule, directive
        elif not self.waiting or self.waiting[0].get("kind") != kind:
            raise XevError(f"this {kind} dst has no {kind} src before it")
        else:
            rule, self.waiting = self.waiting[0], None
        rule.append(self.patterns.of(items, side))
        return rule

    def _options(self, rule: Element, options: list[Clause], allowed: tuple[str, ...]) -> None:
        for option in options:
            if option.name not in allowed or not option.arguments:
                raise XevError(
                    f"{option} is not an option here", hint=f"write {'(...), '.join(allowed)}(...)"
                )
            if option.name == "message":
                rule.set("message", str(only_argument(option)))
            else:
                rule.set(option.name, written(Clause("and", option.arguments)).lower())

    def _condition(self, name: str, clauses: list[Clause], trees: list[Element], directive: Element) -> None:
        test, kind = ([clause.name for clause in clauses] + ["", ""])[:2]
        if name in self.conditions:
            raise XevError(f"the condition {name} is already defined")
        if test not in ("is", "contains", "listwith", "same") or kind not in (*_KINDS, "name", "value"):
            hint = "the tests are is, contains, listwith and same"
            raise XevError("write condef(NAME) TEST PATTERN, as in condef(zero) is exp(`0`)", hint=hint)
        condition = self._add("condition", directive, name=name, test=test, kind=kind)
        if kind in ("name", "value"):
            word = only_argument(clauses[1])
            is_variable = test == "same" or self.variables.get(word)
            condition.set("word", written(self.variables.formula(word) if is_variable else str(word)))
        else:
            condition.append(self.patterns.of(self._items(kind, trees[1:], directive.find(TARGET)), "src"))
        self.conditions.add(name)

    def _context(self, head: Clause, clauses: list[Clause], trees: list[Element], directive: Element) -> None:
        position = next((n for n, clause in enumerate(clauses) if clause.name in _KINDS), None)
        if position is None:
            raise XevError(f"ctxdef(...) needs a pattern: one of {', '.join(_KINDS)}")
        kind = clauses[position].name
        rule = self._add("rule", directive, kind=kind, mode=self.mode)
        rule.append(self.patterns.of(self._items(kind, trees[position:], directive.find(TARGET)), "src"))
        options = clauses[:position] + clauses[position + 1 :] * (kind != "clause")
        self._options(rule, [head, *options], ("ctxdef", "context", "cancel", "message"))
