"""From a directive's clauses to the rule applications that it asks for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from xevolver.analysis.facts import Assumptions
from xevolver.engine.choices import Choices
from xevolver.engine.directives import Argument, Clause, Word, parse_clauses
from xevolver.engine.registry import Registry
from xevolver.engine.rule import Rule
from xevolver.engine.settings import Settings
from xevolver.tree.diagnostics import XevError
from xevolver.tree.program import Program

KERNEL = "kernel"
"""The tag whose steps are left out where they are unsafe."""
_ENGINE_CLAUSES = ("at", "innermost", "force", "assume", "reassociate", "version")
_ASSUMPTIONS = "assume(independent), assume(pure(f)) or assume(noalias(a,b))"


@dataclass(frozen=True)
class Step:
    rule: Rule
    arguments: tuple[Argument, ...]
    clauses: tuple[Clause, ...]
    text: str
    settings: Settings
    is_automatic: bool
    choices: Choices | None = None
    """Those of its directive, if that is tuned."""

    @property
    def own_clauses(self) -> list[Clause]:
        """Those that are for the rule, not for the engine."""
        return [clause for clause in self.clauses if clause.name not in _ENGINE_CLAUSES]

    @property
    def is_versioned(self) -> bool:
        return any(clause.name == "version" for clause in self.clauses)

    @property
    def is_for_innermost(self) -> bool:
        return any(clause.name == "innermost" for clause in self.clauses)

    @property
    def index(self) -> str | None:
        """The name in `at(i)`."""
        names = [name for clause in self.clauses if clause.name == "at" for name in clause.arguments or ("",)]
        if len(names) > 1 or (names and not isinstance(names[0], Word)):
            raise XevError("at(...) takes one loop index")
        return str(names[0]) if names else None

    def assumptions(self, program: Program) -> Assumptions:
        words = {clause.name for clause in self.clauses}
        pure: set[str] = set()
        distinct: set[frozenset[str]] = set()
        for claim in (
            claim for clause in self.clauses if clause.name == "assume" for claim in clause.arguments or ("",)
        ):
            names = [program.key(str(name)) for name in claim.arguments] if isinstance(claim, Clause) else []
            if isinstance(claim, Word) and claim.lower() == "independent":
                words.add("force")
            elif isinstance(claim, Clause) and claim.name == "pure" and names:
                pure.update(names)
            elif isinstance(claim, Clause) and claim.name == "noalias" and len(names) > 1:
                distinct.update(frozenset((one, other)) for one in names for other in names if one != other)
            else:
                raise XevError(f"cannot assume {str(claim) or 'nothing'}", hint=f"write {_ASSUMPTIONS}")
        reassociate = "reassociate" in words or self.settings.reassociate
        return Assumptions("force" in words, reassociate, frozenset(pure), frozenset(distinct))


class Planner:
    def __init__(
        self, registry: Registry, tags: Mapping[str, Sequence[str]], settings: Settings | None = None
    ) -> None:
        self.settings = settings or Settings()
        self.registry = registry
        self.tags = {name.lower(): bound for name, bound in tags.items()}

    def steps(self, clauses: Sequence[Clause], within: tuple[str, ...] = ()) -> list[Step] | None:
        """None for a tag that nothing binds. A tag's other clauses go to each of its steps."""
        if not clauses:
            raise XevError("this directive is empty", hint="write `!$xev MODULE RULE(arguments)`, or a tag")
        first, *others = clauses
        text = " ".join(map(str, clauses))
        common = text, self.settings, KERNEL in within
        if others and not first.arguments and (rule := self.registry.find(f"{first.name} {others[0].name}")):
            return [Step(rule, others[0].arguments, tuple(others[1:]), *common)]
        if first.name in self.tags and not first.arguments and first.name not in within:
            steps = []
            for bound in self.tags[first.name]:
                found = self.steps([*parse_clauses(bound), *others], (*within, first.name))
                if found is None:
                    raise self.registry.unknown(bound)
                steps += found
            return steps
        if rule := self.registry.find(first.name):
            return [Step(rule, first.arguments, tuple(others), *common)]
        is_tag = all(other.name in _ENGINE_CLAUSES for other in others)
        if is_tag and not self.registry.has_module(first.name) and not within:
            return None
        raise self.registry.unknown(" ".join(clause.name for clause in clauses[:2]))
