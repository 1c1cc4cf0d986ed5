"""What is known of a tree, kept from one rule to the next.

Without it, each of a procedure's directives would go through all the rest of the procedure again.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from itertools import islice, takewhile
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from xevolver.tree.vocabulary import PRAGMA, Element

Finder = Callable[[Element], Iterable[Element]]
"""Gives the elements of some kind that a piece of code is or holds."""
Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")
_UNASKED = object()


class Survey(ABC):
    """A summary of all the code in a procedure or a block, which follows that code's changes."""

    def leave(self, old: Sequence[Element]) -> None:  # noqa: B027
        """These neighbours are about to be replaced. It may still be asked about them."""

    @abstractmethod
    def enter(self, old: Sequence[Element], new: Sequence[Element]) -> bool:
        """False if it must be made anew."""


Kept = TypeVar("Kept", bound=Survey)


class _Witness(Survey):
    def __init__(self, holder: Element, find: Finder) -> None:
        self._holder, self._find = holder, find
        self._found = next(iter(find(holder)), None)

    def _has_gone(self, found: Element) -> bool:
        return self._holder not in found.iterancestors() or found not in self._find(found)

    def is_there(self) -> bool:
        if self._found is not None and self._has_gone(self._found):
            self._found = next(iter(self._find(self._holder)), None)
        return self._found is not None

    def enter(self, old: Sequence[Element], new: Sequence[Element]) -> bool:
        if self._found is None or self._has_gone(self._found):
            self._found = next((found for code in new for found in self._find(code)), self._found)
        return True


class _Listing(Survey):
    def __init__(self, holder: Element, find: Finder) -> None:
        self._find, self._has_lost = find, False
        self.found = list(find(holder))

    def leave(self, old: Sequence[Element]) -> None:
        self._has_lost = any(True for code in old for _ in self._find(code))

    def enter(self, old: Sequence[Element], new: Sequence[Element]) -> bool:
        return not self._has_lost and not any(True for code in (*old, *new) for _ in self._find(code))


class Memory:
    """It keeps nothing unless it is on. Only whoever reports every change to the tree may turn it on."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self.is_on = False
        self.era = 0
        """It grows with each change that may give names other meanings."""
        self._lapses = 0
        self._is_committing = False
        self._clear()

    def _clear(self) -> None:
        self._answers: dict[Hashable, Any] = {}
        self._tables: dict[Hashable, dict[Element, Any]] = defaultdict(dict)
        self._surveys: dict[Element, dict[Hashable, Survey]] = defaultdict(dict)
        self._summaries: dict[Element, Any] = {}
        self._exposed: list[Element] = []
        self._is_spoilt = False

    def _turn(self, on: bool) -> None:
        self.is_on = on
        self._lapses += on
        self.era = self.era if self._is_committing else self._lapses
        self._clear()

    @contextmanager
    def turned(self, on: bool) -> Iterator[None]:
        """It forgets everything, before and after."""
        was_on = self.is_on
        self._turn(on)
        try:
            yield
        finally:
            self._turn(was_on)

    @contextmanager
    def committing(self) -> Iterator[None]:
        """One rule's edits all fall in one era, since their functions may hold symbols."""
        self._is_committing = True
        try:
            yield
        finally:
            self._is_committing, self.era = False, self._lapses

    def _covers(self, element: Element) -> bool:
        """Rules change their own copies without a report."""
        return self.is_on and element.getroottree().getroot() is self._root

    # What it keeps.

    def answer(self, question: Hashable, at: Element, find: Callable[[], Answer]) -> Answer:
        """Until the tree next changes."""
        if not self._covers(at):
            return find()
        if question not in self._answers:
            self._answers[question] = find()
        found: Answer = self._answers[question]
        return found

    def table(self, name: str) -> dict[Element, Any]:
        """By statement. An entry lasts until that statement, or one in it or next to it, changes."""
        return self._tables[name] if self.is_on else {}

    def summaries(self) -> dict[Element, Any]:
        """By procedure. Any entry of a table may rest on them."""
        return self._summaries if self.is_on else {}

    def expose(self, statement: Element) -> None:
        """Its entries rest on other statements, and so last only until the tree next changes."""
        if self.is_on:
            self._exposed.append(statement)

    def survey(self, holder: Element, name: Hashable, make: Callable[[], Kept]) -> Kept:
        if not self._covers(holder):
            return make()
        known: dict[Hashable, Any] = self._surveys[holder]
        if name not in known:
            known[name] = make()
        found: Kept = known[name]
        return found

    def holds(self, holder: Element, find: Finder) -> bool:
        """Whether there is anything to find in it."""
        return self.survey(holder, find, lambda: _Witness(holder, find)).is_there()

    def listed(self, holder: Element, find: Finder) -> Sequence[Element]:
        """All that there is to find in it. It is sought anew when a change touches one."""
        return self.survey(holder, (_Listing, find), lambda: _Listing(holder, find)).found

    # Reports.

    @contextmanager
    def replacing(self, old: Sequence[Element]) -> Iterator[None]:
        """Around a change to these neighbours, and to the pragmas before them, that declares nothing."""
        parent, after = next(old[0].iterancestors()), old[-1].getnext()
        before = next((s for s in old[0].itersiblings(preceding=True) if s.tag != PRAGMA), None)
        following = next((s for s in old[-1].itersiblings() if s.tag != PRAGMA), None)

        def between() -> list[Element]:
            later = parent.iterchildren() if before is None else before.itersiblings()
            return list(takewhile(lambda sibling: sibling is not after, later))

        gone = between()
        for survey in self._surveys_around(parent):
            survey.leave(gone)
        yield
        # A statement's own accesses include those of the pragmas before it.
        self._changed(parent, gone, between(), *(s for s in (before, following) if s is not None))

    def touched(self, pragma: Element) -> None:
        """It is about to go, and the statement after it will inherit its comment and cpp lines."""
        if self.is_on:
            following = (s for s in pragma.itersiblings() if s.tag != PRAGMA)
            self._changed(next(pragma.iterancestors()), [], [], *islice(following, 1))

    def added(self, declarations: Sequence[Element]) -> None:
        """They stand side by side, and no other statement uses their names yet."""
        if self.is_on:
            self._changed(next(declarations[0].iterancestors()), [], declarations)

    def spoil(self) -> None:
        """For a survey that finds the change to reach further. All is then forgotten."""
        self._is_spoilt = True

    def _surveys_around(self, block: Element) -> list[Survey]:
        holders = (holder for holder in (block, *block.iterancestors()) if holder in self._surveys)
        return [survey for holder in holders for survey in self._surveys[holder].values()]

    def _changed(
        self, block: Element, old: Sequence[Element], new: Sequence[Element], *neighbours: Element
    ) -> None:
        holders = [block, *block.iterancestors()]
        if not self._summaries.keys().isdisjoint(holders):
            self._tables, self._summaries, self._exposed = defaultdict(dict), {}, []
        exposed = (outer for inner in self._exposed for outer in (inner, *inner.iterancestors()))
        stale = {*holders, *old, *neighbours, *exposed}
        for table in self._tables.values():
            for statement in stale:
                table.pop(statement, None)
        self._answers, self._exposed = {}, []
        for holder in self._surveys.keys() & holders:
            known = self._surveys[holder].items()
            self._surveys[holder] = {name: survey for name, survey in known if survey.enter(old, new)}
        if self._is_spoilt:
            self._turn(self.is_on)


class _Remembering(Protocol):
    memory: Memory


Owner = TypeVar("Owner", bound=_Remembering)


def until_change(
    method: Callable[Concatenate[Owner, Arguments], Answer],
) -> Callable[Concatenate[Owner, Arguments], Answer]:
    """For a method whose answer depends only on the tree and on its arguments, among which is an element."""

    @wraps(method)
    def remembered(owner: Any, /, *arguments: Any) -> Any:
        memory, question = owner.memory, (method, *arguments)
        if (known := memory._answers.get(question, _UNASKED)) is not _UNASKED:
            return known
        answer = method(owner, *arguments)  # type: ignore[call-arg]
        for given in arguments:
            if isinstance(given, Element) and not memory._covers(given):
                return answer
        memory._answers[question] = answer
        return answer

    return remembered  # type: ignore[return-value]
