"""The `rule` decorator, and how a directive's arguments reach a rule's parameters."""

import inspect
import typing
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from xevolver.analysis.facts import Facts
from xevolver.engine.directives import Argument, Clause, Code, Word
from xevolver.engine.edits import Edit
from xevolver.engine.project import Project
from xevolver.engine.site import Site
from xevolver.tree.diagnostics import XevError
from xevolver.tree.expr import Expr
from xevolver.tree.views import Region, Statement

Rewrite: TypeAlias = Statement | Edit | Iterable["Rewrite"] | None
"""What replaces the target. None, or edits alone, leave it as it is, and an empty list deletes it."""
Function = TypeVar("Function", bound=Callable[..., Rewrite])

_SUPPLIED: dict[object, Callable[[Site], object]] = {
    Site: lambda site: site,
    Facts: lambda site: site.facts,
    Project: lambda site: site.project,
}
_WANTED = {
    int: "an integer",
    str: "a name or a string",
    bool: "true or false",
    Expr: "a name, an integer or `code`",
}


@dataclass(frozen=True)
class Rule:
    name: str
    function: Callable[..., Rewrite]
    target: type[Statement] | type[Region]
    parameters: tuple[inspect.Parameter, ...]
    """Those after the target, with their annotations resolved."""
    is_whole_program: bool = False
    encloses: bool = False
    requests_anywhere: bool = False

    @property
    def makes_requests(self) -> bool:
        return any(parameter.annotation is Project for parameter in self.parameters)

    @property
    def usage(self) -> str:
        given = [p for p in self.parameters if p.annotation not in _SUPPLIED]
        listed = [p.name + ",..." * (p.kind == p.VAR_POSITIONAL) for p in given if p.kind != p.KEYWORD_ONLY]
        clauses = [
            f" [{p.name}{'(...)' * (p.annotation is not bool)}]" for p in given if p.kind == p.KEYWORD_ONLY
        ]
        return self.name + (f"({', '.join(listed)})" if listed else "") + "".join(clauses)

    @property
    def documentation(self) -> str:
        return inspect.getdoc(self.function) or ""

    def bind(
        self, arguments: Iterable[Argument], clauses: Iterable[Clause], site: Site
    ) -> tuple[list[Any], dict[str, Any]]:
        """Positional parameters take the rule's arguments, and keyword-only ones take the other clauses."""
        pending, by_name = list(arguments), {clause.name: clause for clause in clauses}
        positional: list[Any] = []
        named: dict[str, Any] = {}
        for parameter in self.parameters:
            values: list[Any] = []
            if parameter.annotation in _SUPPLIED:
                values = [_SUPPLIED[parameter.annotation](site)]
            elif parameter.kind == parameter.VAR_POSITIONAL:
                positional += (self._given(value, parameter, site, n) for n, value in enumerate(pending, 1))
                pending = []
                continue
            elif parameter.kind == parameter.KEYWORD_ONLY and parameter.name in by_name:
                given = by_name.pop(parameter.name).arguments or (True,)
                values = [self._given(value, parameter, site) for value in given]
            elif parameter.kind != parameter.KEYWORD_ONLY and pending:
                values = [self._given(pending.pop(0), parameter, site)]
            elif parameter.default is not parameter.empty:
                values = [parameter.default]
            if len(values) != 1:
                raise self._misuse(f"it needs one {parameter.name}")
            if parameter.kind == parameter.KEYWORD_ONLY:
                named[parameter.name] = values[0]
            else:
                positional += values
        if pending or by_name:
            raise self._misuse(
                "it has too many arguments" if pending else f"it has no clause {min(by_name)!r}"
            )
        return positional, named

    def _given(self, value: Argument, parameter: inspect.Parameter, site: Site, number: int = 0) -> Any:
        """`tune(a,b,...)` stands for one of its arguments, each of which must fit the parameter."""
        if not (isinstance(value, Clause) and value.name == "tune"):
            return self._converted(value, parameter, site)
        if not value.arguments or any(isinstance(option, Clause | tuple) for option in value.arguments):
            raise XevError(f"{value} does not list values", hint="write `tune(1,2,4)`")
        options = {
            option if isinstance(option, int) else str(option): self._converted(option, parameter, site)
            for option in value.arguments
        }
        return options[site.choose(parameter.name + f" {number}" * bool(number), list(options))]

    def _converted(self, value: Argument, parameter: inspect.Parameter, site: Site) -> Any:
        wanted = parameter.annotation
        if wanted is Expr and (isinstance(value, Word | Code) or type(value) is int):
            return site.expression(value.text if isinstance(value, Code) else str(value))
        if wanted in _WANTED and not (type(value) is wanted or (wanted is str and isinstance(value, Word))):
            raise self._misuse(f"its {parameter.name} must be {_WANTED[wanted]}, not {value}")
        return value

    def _misuse(self, cause: str) -> XevError:
        return XevError(cause, hint=f"write `{self.usage}`")


def _without_none(annotation: Any) -> Any:
    others = [member for member in typing.get_args(annotation) if member is not type(None)]
    return others[0] if len(others) == 1 and type(None) in typing.get_args(annotation) else annotation


def rule(
    name: str, *, whole_program: bool = False, encloses: bool = False, requests_anywhere: bool = False
) -> Callable[[Function], Function]:
    """Make a function the rule for `!$xev NAME(arguments)`. The name is `module rule`, or one word.

    The first parameter is the target, and its annotation says what that must be. Parameters annotated
    `Site`, `Facts` or `Project` are supplied. The docstring should show the code before and after.
    A `whole_program` rule may edit any file, and is applied before the others. One that `encloses`
    needs the finished code of its target and of the callees, so it comes last in a stack of directives.
    With `requests_anywhere`, its requests may go to any procedure, and not only to callees.
    """

    def register(function: Function) -> Function:
        hints = typing.get_type_hints(function)
        parameters = [
            parameter.replace(
                annotation=_without_none(hints.get(parameter.name, Site if parameter.name == "site" else Any))
            )
            for parameter in inspect.signature(function).parameters.values()
        ]
        target = hints.get(parameters[0].name, Statement) if parameters else None
        if not (isinstance(target, type) and issubclass(target, Statement | Region)):
            raise TypeError(
                f"the first parameter of {function.__name__} must be a Statement, Loop, If or Region"
            )
        if not isinstance(name, str) or not 1 <= len(name.split()) <= 2:
            raise TypeError('write @rule("module name") or @rule("tag")')
        made = Rule(
            " ".join(name.lower().split()),
            function,
            target,
            tuple(parameters[1:]),
            whole_program,
            encloses,
            requests_anywhere,
        )
        function.xevolver_rule = made  # type: ignore[attr-defined]
        return function

    if callable(name):
        raise TypeError('write @rule("module name") or @rule("tag")')
    return register
