"""Rules by example in the driver: those of rule files and of the modules that a file uses, round by round."""

from collections.abc import Callable, Sequence
from pathlib import Path

from xevolver.engine.apply import MAX_ROUNDS
from xevolver.engine.placed import Directive, directives_in
from xevolver.engine.registry import Registry
from xevolver.engine.xslt.stylesheet import Stylesheet
from xevolver.project.by_example.modules import find_module
from xevolver.project.languages import Source
from xevolver.project.transform import load_stylesheets
from xevolver.tgen.checks import place_of
from xevolver.tgen.misses import Trial, trials
from xevolver.tgen.rules import Rule
from xevolver.tgen.ruleset import RuleSet, require_bounded_growth, size_of
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.vocabulary import Element


def with_modules(
    given: Sequence[Stylesheet],
    uses: Sequence[Directive],
    source: Source,
    registry: Registry,
    load: Callable[[Path], list[Stylesheet]],
) -> list[Stylesheet]:
    """The given rules, then each used module's, each followed by its submodules'. None comes twice."""
    sheets: list[Stylesheet] = []
    seen = {Path(sheet.path).resolve() for sheet in given}

    def add(sheet: Stylesheet, module: str, beside: Path) -> None:
        sheets.append(sheet)
        for use in sheet.examples.element.iterchildren("use") if sheet.examples else ():
            name = use.get("name", "")
            add_module(name if name.startswith(".") else f"{module}.{name}", beside, place_of(use))

    def add_module(name: str, beside: Path, at: Location) -> None:
        path = find_module(
            name.lstrip("."), beside, at, is_shipped=registry.has_module(name.lstrip(".").lower())
        )
        if path and path.resolve() not in seen:
            seen.add(path.resolve())
            for sheet in load(path):
                add(sheet, name, beside)

    for sheet in given:
        path = Path(sheet.path).absolute()
        add(sheet, path.stem, path.parent.parent if path.parent.name == path.stem else path.parent)
    for directive in uses:
        for name in directive.clauses[0].arguments:
            add_module(str(name), source.path.parent, directive.location)
    return sheets


class Examples:
    """The rules for one file."""

    def __init__(self, sheets: Sequence[Stylesheet], source: Source, is_c: bool) -> None:
        self.sets = [sheet.examples for sheet in sheets if sheet.examples and sheet.examples.is_c == is_c]
        self.source = source

    def take(self, directive: Directive) -> bool:
        return any(rules.rules_for(directive) for rules in self.sets)

    def apply(
        self,
        root: Element,
        messages: list[str],
        fulfil: Callable[[Element], Element],
        others: Callable[[Element], Element],
        step: Callable[[str, Element], None],
    ) -> Element:
        """`others` applies the directives that are not these rules'. `step` hears of each result."""
        size, is_stale, has_directives = 0, False, False
        for round in range(MAX_ROUNDS + 1):
            for rules in self.sets:
                root = self.source.rebuilt(root) if is_stale else root
                root = rules.apply(root, self.source, messages, is_first=not round)
                root = fulfil(root) if rules.element.find("include") is not None else root
                step(rules.element.get("file", ""), root)
                is_stale = rules.has_fired
                has_directives |= rules.has_new_directives
            if not has_directives:
                return root
            root, is_stale, has_directives = others(self.source.rebuilt(root)), False, False
            step("directives", root)
            left = [directive for directive in directives_in(root) if self._triggers(directive)]
            if not left:
                return root
            endless = XevError(f"rules keep emitting `{left[0]}`", self._triggers(left[0])[0][1].place)
            size = size or size_of(root)
            require_bounded_growth(root, size, endless)
        raise endless

    def _triggers(self, directive: Directive) -> list[tuple[RuleSet, Rule]]:
        return [
            (rules, rule) for rules in self.sets for rule in rules.rules_for(directive) if rule.is_triggered
        ]

    def unmatched(self, directives: Sequence[Directive], root: Element) -> list[XevError]:
        """A warning for each that a rule should have taken away."""
        left = {directive: found for directive in directives if (found := self._triggers(directive))}
        sets = dict.fromkeys(rules for found in left.values() for rules, _ in found)
        tried = [trial for rules in sets for trial in trials(rules, root, self.source)]
        warnings = []
        for directive, found in left.items():
            rules = [rule for _, rule in found]
            here = (t for t in tried if t.line == directive.location.line and t.rule in rules and t.miss)
            hint = "; ".join(map(str, here)) or None
            warnings.append(XevError(f"no rule matched the code at `{directive}`", directive.location, hint))
        return warnings


def pattern_reports(source: Source, files: Sequence[Path], line: int | None) -> list[str]:
    """What each pattern makes of the code that starts like it: anywhere, or on this line or the one above."""
    root = source.tree()
    found: list[Trial] = []
    for path in files:
        sets = [sheet.examples for sheet in load_stylesheets(path) if sheet.examples]
        if not sets:
            raise XevError("this file holds no rules by example", Location(str(path)))
        found += (trial for rules in sets for trial in trials(rules, root, source))
    near = (trial for trial in found if line is None or trial.line in (line, line - 1))
    return [f"{source.path}:{trial.line}: {trial}" for trial in sorted(near, key=lambda t: t.line or 0)]
