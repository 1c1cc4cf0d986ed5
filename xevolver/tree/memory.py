"""What the analysis has found out about statements, kept from one rule to the next."""

from typing import Any

from xevolver.tree.vocabulary import PROCEDURES, Element


class Memory:
    """Without it, each of a procedure's directives would analyse all the rest of the procedure again.

    Only whoever makes every change to a tree may give its program one, since each must be reported.
    """

    def __init__(self) -> None:
        self._procedures: dict[Element | None, dict[Element, Any]] = {}
        self.accesses: dict[Element, Any] = {}
        """Each statement's own, until the tree next changes."""
        self.thread_private: dict[Element, set[str]] = {}
        """The names that the declarations of each file make so."""

    def of(self, procedure: Element) -> dict[Element, Any]:
        """By statement."""
        return self._procedures.setdefault(procedure, {})

    def forget_around(self, changing: Element) -> None:
        """All that holds it, and the other procedures, which may call this one."""
        procedure = next(changing.iterancestors(*PROCEDURES), None)
        known = self._procedures.get(procedure, {})
        for element in (changing, *changing.iterancestors()):
            known.pop(element, None)
        self._procedures, self.accesses = {procedure: known}, {}

    def clear(self) -> None:
        """For when a declaration changes."""
        self._procedures, self.accesses, self.thread_private = {}, {}, {}
