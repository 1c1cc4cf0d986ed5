"""A rule file's declarations of pattern variables, and the options that they take."""

from collections.abc import Collection

from xevolver.engine.directives import Argument, Clause, Code, Word
from xevolver.tgen.questions import COMPARISONS, QUESTIONS
from xevolver.tgen.values import ARITHMETIC, read, written
from xevolver.tree.diagnostics import XevError

KINDS = ("exp", "stmt", "name", "value", "term", "clause", "ends")
ANY = "any"
"""The kind of a variable in the 2014 spelling, which takes that of its place."""
Declaration = dict[str, str]
"""The attributes of each hole that stands for the variable."""


def only_argument(clause: Clause) -> Argument:
    if len(clause.arguments) != 1:
        raise XevError(f"{clause.name}(...) takes one argument")
    return clause.arguments[0]


class Variables:
    def __init__(self, is_c: bool, conditions: Collection[str]) -> None:
        self.is_c = is_c
        self.conditions = conditions
        self.declared: dict[str, Declaration] = {}

    def key(self, name: object) -> str:
        return str(name) if self.is_c else str(name).lower()

    def get(self, name: object) -> Declaration | None:
        return self.declared.get(self.key(name))

    def require(self, name: Argument) -> Declaration:
        if (found := self.get(name)) is None:
            raise XevError(f"{name} is not a declared variable", hint=f"put `tgen var({name}) KIND` above")
        return found

    def declare(self, head: Clause, clauses: list[Clause]) -> None:
        kind = clauses[0].name if clauses and clauses[0].name in KINDS else ANY
        if kind == ANY and head.name == "var":
            raise XevError("var(...) needs a kind", hint=f"the kinds are {', '.join(KINDS)}")
        if head.name == "list" and kind in ("name", "value", "ends"):
            raise XevError(f"there is no list of kind {kind}")
        if not head.arguments or any(isinstance(name, Clause | Code | tuple) for name in head.arguments):
            raise XevError(f"{head.name}(...) takes words, integers or strings")
        options = {"kind": kind} | ({"list": "1"} if head.name == "list" else {})
        # A condition may name the variables that it is declared with.
        for name in head.arguments if any(clause.name == "cond" for clause in clauses) else ():
            self.declared[self.key(name)] = {"var": self.key(name)} | options
        for clause in clauses[kind != ANY :]:
            options |= self._option(clause, options)
        if sum(name in options for name in ("var", "operate", "fresh")) > 1 or (
            "cond" in options and options.keys() & {"var", "operate", "fresh"}
        ):
            raise XevError("a variable takes only one of alias, cond, operate and fresh")
        for name in head.arguments:
            self.declared[self.key(name)] = {"var": self.key(name)} | options

    def forget(self, names: Collection[Argument]) -> None:
        for name in names:
            self.declared.pop(self.key(name), None)

    def _option(self, clause: Clause, options: Declaration) -> Declaration:
        match clause.name:
            case "norec":
                return {"norec": "1"}
            case "cond" if clause.arguments:
                return {"cond": written(self._condition(Clause("and", clause.arguments)))}
            case "alias":
                other = self.require(only_argument(clause))
                if (other["kind"], other.get("list")) != (options["kind"], options.get("list")):
                    raise XevError(f"an alias of {other['var']} must be of its kind")
                return {"var": other["var"]}
            case "operate":
                if options["kind"] not in ("name", "value"):
                    raise XevError("operate(...) computes a name or a value")
                return {"operate": written(self.formula(only_argument(clause)))}
            case "fresh":
                if options["kind"] not in ("name", "exp") or "list" in options:
                    raise XevError("fresh(...) makes one name or exp")
                like = only_argument(clause)
                return {"fresh": written(self.formula(like) if isinstance(like, Word) else str(like))}
            case "mode" | "callmode" if clause.arguments:
                mode, *pairs = clause.arguments
                return {"mode": str(mode), "pass": written(Clause("pass", tuple(map(self._pair, pairs))))}
        raise XevError(f"{clause} is not a kind or an option of a variable")

    def _pair(self, pair: Argument) -> Clause:
        if not isinstance(pair, Clause) or pair.name != "pair" or len(pair.arguments) != 2:
            raise XevError('a parameter of a mode is written pair("name", variable)')
        return Clause("pair", (str(pair.arguments[0]), self.formula(pair.arguments[1])))

    def formula(self, argument: Argument) -> Argument:
        """With its variables marked, since a later declaration must not change its meaning."""
        if isinstance(argument, Clause):
            if argument.name not in (*ARITHMETIC, "concat") or len(argument.arguments) != 2:
                known = ", ".join((*ARITHMETIC, "concat"))
                raise XevError(f"cannot compute {argument}", hint=f"{known} take two arguments each")
            return Clause(argument.name, tuple(map(self.formula, argument.arguments)))
        if isinstance(argument, Code | tuple):
            raise XevError(f"cannot compute with {written(argument)}")
        if (found := self.require(argument) if isinstance(argument, Word) else self.get(argument)) is None:
            return argument
        return read(found["operate"]) if "operate" in found else Clause("var", (found["var"],))

    def _condition(self, argument: Argument) -> Argument:
        clause = argument if isinstance(argument, Clause) else Clause(str(argument).lower())
        name, arguments = clause.name, clause.arguments
        if name in ("and", "or", "not") and arguments:
            return Clause(name, tuple(map(self._condition, arguments)))
        if name in self.conditions and not arguments:
            return Word(name)
        if name in COMPARISONS and len(arguments) in (1, 2):
            return Clause(name, tuple(map(self.formula, arguments)))
        if name in QUESTIONS and len(arguments) in QUESTIONS[name]:
            return Clause(name, tuple(map(self.formula, arguments))) if name == "invariant" else clause
        raise XevError(f"there is no condition {clause}", hint="define it above, with `tgen condef`")
