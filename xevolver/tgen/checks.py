"""The mistakes in a rule file that show only once all its rules are read."""

from collections.abc import Iterator

from xevolver.engine.directives import Clause
from xevolver.tgen.shapes import COUNTED, HOLE, SLOT
from xevolver.tgen.values import atoms, read, variables_in
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.regex import regex
from xevolver.tree.vocabulary import COMMENT, Element

_XML_NAME = regex(r"[A-Za-z_][\w.-]*")


def place_of(element: Element) -> Location:
    """Where a rule or a variable stands in its rule file."""
    rules = next(element.iterancestors("rules"), element)
    line = element.get("at", "")
    return Location.of_line(int(line) if line.isdecimal() else 1, element.get("quote", ""), rules.get("file"))


def names_in(rule: Element, option: str) -> list[str]:
    """The contexts or conditions that an option names."""
    return [str(atom) for atom in atoms(read(rule.get(option, "")))] if rule.get(option) else []


def parameters_of(hole: Element) -> list[Clause]:
    passed = read(hole.get("pass", "pass()"))
    return (
        [pair for pair in passed.arguments if isinstance(pair, Clause)] if isinstance(passed, Clause) else []
    )


def _binders(pattern: Element, rules: Element) -> Iterator[Element]:
    """Its variables, and those of their conditions."""
    for mark in pattern.iter(HOLE, SLOT):
        yield mark
        for condition in rules.iterfind("condition[src]"):
            if condition.get("name") in names_in(mark, "cond"):
                yield from _binders(condition[0], rules)


def check_rules(rules: Element) -> None:
    definers = rules.findall("rule[@ctxdef]")
    contexts = {name for rule in definers for name in names_in(rule, "ctxdef")}
    modes = {rule.get("mode") for rule in rules.iter("rule")} | {""}
    for mark in rules.iter(HOLE, SLOT):
        if next(mark.iterancestors("src"), None) is not None and (mark.get("operate") or mark.get("fresh")):
            raise XevError(
                f"{mark.get('var')} is made by the rule, so it cannot be in a source", place_of(mark)
            )
        if (mode := mark.get("mode", "")) not in modes:
            names = [mode, *(str(pair.arguments[0]) for pair in parameters_of(mark))]
            if rules.find("include") is None or not all(map(_XML_NAME.fullmatch, names)):
                raise XevError(f"no rule or included stylesheet has the mode {mode}", place_of(mark))
    for rule in rules.iter("rule"):
        for name in (*names_in(rule, "context"), *names_in(rule, "cancel")):
            if name not in contexts:
                raise XevError(f"there is no context {name}", place_of(rule), "define it with `tgen ctxdef`")
        if not len(rule[0]):
            raise XevError("this source is empty", place_of(rule))
        if rule.find("dst") is not None:
            outer = [definer[0] for definer in definers] if rule.get("context") else []
            _check_destination(rule, [m for source in (*outer, rule[0]) for m in _binders(source, rules)])


def _check_destination(rule: Element, binders: list[Element]) -> None:
    source, destination = rule
    rules = next(rule.iterancestors())
    bound = {mark.get("var", ""): mark for mark in binders}
    mode = rule.get("mode")
    callers = [hole for hole in rules.iter(HOLE) if hole.get("mode") == mode] if mode else []
    passed = {str(pair.arguments[0]) for hole in callers for pair in parameters_of(hole)}
    passed |= {name.lower() for name in passed}
    if rules.get("clean") and rule.get("kind") != "stmt" and not (rule.get("mode") or rule.get("context")):
        raise XevError("clean keeps only statements, and this rule makes none", place_of(rule))
    for mark in destination.iter(HOLE, SLOT, COUNTED):
        name = mark.get("var", "")
        formulas = [
            read(text) for n in ("operate", "fresh", "first", "last", "pass") if (text := mark.get(n))
        ]
        is_made = mark.tag == COUNTED or mark.get("operate") or mark.get("fresh")
        counters = {counted.get("var") for counted in mark.iterancestors(COUNTED)}
        for needed in [*(v for formula in formulas for v in variables_in(formula)), *[name] * (not is_made)]:
            if needed not in bound and needed not in passed and needed not in counters:
                hint = "use it in the source, or in a context that the rule names"
                raise XevError(f"nothing binds the variable {needed}", place_of(mark), hint)
        if mark.get("fresh") and rule.get("kind") != "stmt":
            raise XevError("only a statement rule can declare a fresh name", place_of(mark))
        if name in bound and (bound[name].get("place") == "stmt") != (mark.get("place") == "stmt"):
            raise XevError(f"{name} stands for statements on only one side of the rule", place_of(mark))
        if mark.get("list") and next(mark.iterancestors()) is destination and rule.get("kind") == "exp":
            raise XevError(f"the list {name} cannot stand for one expression", place_of(mark))
        is_bare = [(item.tag, item.get("var")) for item in source if item.tag != COMMENT] == [(HOLE, name)]
        is_same_mode = mark.get("mode", rule.get("mode")) == rule.get("mode")
        if is_bare and is_same_mode and not (mark.get("norec") or rule.get("cancel") or rule.get("ctxdef")):
            raise XevError(
                f"the rule would match {name} again without end", place_of(mark), "declare it norec"
            )
