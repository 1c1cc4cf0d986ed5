"""Changes that are planned on the program's trees, and made on copies of their outermost statements."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from xevolver.api import (
    BLOCK,
    COMMENT,
    VERBATIM,
    Edit,
    Element,
    Statement,
    branches_of,
    duplicate,
    insert,
    parent_of,
    replace,
)

from . import syntax as c

Change = Callable[[Element], Element | None]
"""From an element's copy, as the changes inside it have left it, to what stands in its place."""


def _lines(statement: Element, position: str) -> list[Element]:
    return list(statement.xpath(f"{COMMENT}[@pos='{position}' and not(@trailing) and not(@within)]"))


def _spaced(statement: Element) -> Statement:
    lines = _lines(statement, "2")
    if not lines or lines[0].get("type") != "5":
        statement.insert(statement.index(lines[0]) if lines else len(statement), c.blank_line())
    return Statement(statement)


class Draft:
    def __init__(self) -> None:
        self._changes: dict[Element, list[Change]] = defaultdict(list)
        self._before: dict[Element, list[Element]] = defaultdict(list)
        self._after: dict[Element, list[Element]] = defaultdict(list)
        self._preamble: dict[Element, list[tuple[tuple[int, ...], Element]]] = defaultdict(list)
        self._appendix: dict[Element, list[tuple[tuple[int, ...], Element]]] = defaultdict(list)

    def change(self, element: Element, change: Change) -> None:
        self._changes[element].append(change)

    def put(self, element: Element, new: Element) -> None:
        self.change(element, lambda _: duplicate(new))

    def set(self, element: Element, **attributes: str | None) -> None:
        def changed(twin: Element) -> Element:
            for name, value in attributes.items():
                twin.attrib.pop(name, "") if value is None else twin.set(name, value)
            return twin

        self.change(element, changed)

    def surround(self, statement: Element, before: Sequence[Element], after: Sequence[Element] = ()) -> None:
        """With statements, in the same #if branch."""
        group = c.group_of(statement)
        self._before[group[0]] += before
        self._after[group[-1]] += after

    def start(self, block: Element, statements: Sequence[Element]) -> None:
        def started(twin: Element) -> Element:
            labels = twin.xpath(f"{VERBATIM}[starts-with(@code, '__label__')]")
            position = twin.index(labels[-1]) + 1 if labels else 0
            twin[position:position] = statements
            return twin

        self.change(block, started)

    def precede(self, at: Element, new: Element, *order: int) -> None:
        """A declaration of the file's own, before the one that holds `at`."""
        self._preamble[c.group_of(c.top_of(at))[0]].append((order, new))

    def follow(self, at: Element, new: Element, *order: int) -> None:
        self._appendix[c.group_of(c.top_of(at))[-1]].append((order, new))

    def edits(self) -> Iterator[Edit]:
        for top in dict.fromkeys(map(c.top_of, [*self._changes, *self._before, *self._after])):
            yield replace(Statement(top), Statement(self._changed(top)))
        for top, found in self._preamble.items():
            found.sort(key=lambda item: item[0])
            starts = (
                before[0][0] != after[0][0] for before, after in zip(found[:1] + found, found, strict=False)
            )
            code = [
                _spaced(new) if is_start else Statement(new)
                for is_start, (_, new) in zip(starts, found, strict=True)
            ]
            yield insert([_spaced(code[0].element), *code[1:]], "before", Statement(top))
        for top, found in self._appendix.items():
            found.sort(key=lambda item: item[0])
            yield insert([_spaced(new) for _, new in found], "after", Statement(top))

    def _changed(self, top: Element) -> Element:
        whole = duplicate(top)
        for original, twin in reversed(list(zip(top.iter(), whole.iter(), strict=True))):
            self._add_neighbours(twin, self._before.get(original, []), self._after.get(original, []))
            for change in self._changes.get(original, ()):
                twin = _exchanged(twin, change)
        for line in _lines(whole, "2") + _lines(whole, "3"):  # They stay where they are.
            whole.remove(line)
        return whole

    def _add_neighbours(self, statement: Element, before: list[Element], after: list[Element]) -> None:
        first = [*Statement(statement).pragmas, statement][0]
        if before:
            before[0].extend(_lines(first, "2"))
        if after:
            after[-1].extend(_lines(statement, "3"))
        for new in before:
            first.addprevious(new)
        for new in reversed(after):
            statement.addnext(new)


def _exchanged(twin: Element, change: Change) -> Element:
    holder = twin.getparent()
    if holder is None:
        change(twin)
        return twin
    position, following = holder.index(twin), twin.getnext()
    holder.remove(twin)
    new = change(twin)
    if new is not None:
        holder.insert(position, new)
        return new
    if following is not None and holder.tag == BLOCK and not twin.attrib.pop("joined", ""):
        following.attrib.pop("joined", "")
    for line in reversed(_lines(twin, "2") + _lines(twin, "3")):
        if int(line.get("type", "0")) > 5 and line.get("line"):  # The source's cpp lines do not move.
            line.set("pos", "4")
            holder.insert(position, line)
    return twin


class Once:
    """What a file needs only one of, unless the first is in an #if branch that a later use is not in."""

    def __init__(self) -> None:
        self._made: dict[tuple[Element, object], list[tuple[tuple[Element, ...], str]]] = defaultdict(list)
        self._branches: dict[Element, dict[Element, tuple[Element, ...]]] = {}

    def get(self, key: object, at: Element, make: Callable[[], str]) -> str:
        """Ask in the order of the source."""
        top = c.top_of(at)
        if parent_of(top) not in self._branches:
            self._branches[parent_of(top)] = branches_of([parent_of(top)])
        branches, made = self._branches[parent_of(top)].get(top, ()), self._made[parent_of(top), key]
        if not any(branches[: len(known)] == known for known, _ in made):
            made.append((branches, make()))
        return next(name for known, name in made if branches[: len(known)] == known)
