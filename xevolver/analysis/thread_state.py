"""The rounding mode, the floating-point flags and `errno`.

Each thread has its own, and arithmetic uses them without naming them. Any file may hold a caller.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

from xevolver.analysis.access import EVERYTHING, FILES, OUTSIDE, Access
from xevolver.analysis.flow import is_inside
from xevolver.c.standard import OUTPUT, PURE, SET_NO_ERRNO
from xevolver.tree.program import Program, Use
from xevolver.tree.views import AnyLoop, Assignment, If, Statement, statement_of, statements_before, view
from xevolver.tree.vocabulary import BLOCK, VERBATIM, Element

if TYPE_CHECKING:
    from xevolver.analysis.facts import Facts

_SET_MODE = tuple(
    """fesetround fesetenv fesetmode feupdateenv _fpu_setcw _mm_setcsr _mm_set_rounding_mode
    _mm_set_flush_zero_mode _mm_set_denormals_zero_mode ieee_set_rounding_mode ieee_set_underflow_mode
    ieee_set_modes""".split()
)
_READ_FLAGS = ("fetestexcept", "fegetexceptflag", "_mm_get_exception_state", "ieee_get_flag")
_READ_ERRNO = ("errno", "perror")
WORDS = (*_SET_MODE, *_READ_FLAGS, *_READ_ERRNO)
_FAILS_LATER = """following-sibling::SgExprStatement/SgFunctionCallExp[*[1][@name='exit' or @name='abort']]
    [not(*[2]/*[@value='0' or @name='EXIT_SUCCESS'])]"""


class ThreadState:
    def __init__(self, facts: "Facts", program: Program) -> None:
        self._facts, self._program = facts, program

    def _float_use(self) -> Use | None:
        """A place that sets a mode of floating-point arithmetic, or reads its flags."""
        return next((use for use in self._program.uses_of(WORDS) if use.word not in _READ_ERRNO), None)

    def _errno_use(self) -> Use | None:
        """A place that may read what a loop or a task has left in `errno`."""
        reads = (use for use in self._program.uses_of(WORDS) if use.word in _READ_ERRNO)
        return next(filter(_may_see_others, reads), None)

    def obstacle(self, statement: Statement) -> str:
        """Why another thread cannot run it."""
        calls = (call for inner in statement.walk() for call in self._facts.called_names(inner))
        may_set_errno = self._program.is_c and any(name not in SET_NO_ERRNO for name in calls)
        use = self._float_use() or (self._errno_use() if may_set_errno else None)
        if use is None:
            return ""
        harm = "would not reach" if use.word in _SET_MODE else "would miss the errors of"
        return f"{use.word} {harm} the other threads ({use.location})"

    def may_change(self, accesses: Sequence[Access]) -> bool:
        return any(access.symbol is OUTSIDE and access.writes for access in accesses) and bool(
            self._float_use()
        )

    def with_hidden_order(self, accesses: Sequence[Access]) -> Sequence[Access]:
        """No arithmetic passes a call that may set its mode, and errors keep their order if they are read."""
        if self.may_change(accesses):
            accesses = [replace(a, symbol=EVERYTHING) if a.symbol is OUTSIDE else a for a in accesses]
        statements = dict.fromkeys(access.statement for access in accesses if self._program.is_c)
        setters = [s for s in statements if not SET_NO_ERRNO.issuperset(self._facts.called_names(view(s)))]
        if use := setters and self._errno_use():
            why = f"it may set errno, which {use.location} reads"
            return [*accesses, *(Access(FILES, True, s, is_hidden=True, why=why) for s in setters)]
        return accesses


def _may_see_others(use: Use) -> bool:
    """Not if it is plainly about what the statements just before it have done."""
    if use.program is None or use.element is None:
        return True
    statement = view(statement_of(use.element))
    if not use.program.is_c or _clears(statement) or _is_last_word(use.element, statement):
        return False
    for earlier in chain([statement], statements_before(statement.element)):
        if _clears(earlier) or _tests_library_call(earlier, use.element, use.program):
            return False
        if not _is_brief(earlier, use.program, is_inside(use.element, earlier.element)):
            return True
    return True


def _clears(statement: Statement) -> bool:
    is_store = isinstance(statement, Assignment) and statement.target.name == "errno"
    return is_store and len(statement.element.xpath(".//SgVarRefExp[@name='errno']")) == 1


def _called(code: Element) -> list[str]:
    return [call[0].get("name", "") for call in code.iter("SgFunctionCallExp")]


def _is_last_word(name: Element, statement: Statement) -> bool:
    """A message about the error, after which the program fails."""
    is_message = name.get("name") == "perror" or name.xpath("../../*[1][@name='strerror']")
    holders = (statement.element, *statement.element.iterancestors("SgIfStmt"))
    return bool(is_message) and any(holder.xpath(_FAILS_LATER) for holder in holders)


def _tests_library_call(branch: Statement, read: Element, program: Program) -> bool:
    """As in `if (!(f = fopen(...))) perror(...)`, or with the call in the statement before."""
    if not isinstance(branch, If) or not is_inside(read, branch.element):
        return False
    test = branch.condition.element
    while test.tag == "SgAndOp":
        test = test[0]
    tested, before = (
        set(test.xpath("descendant-or-self::SgVarRefExp/@name")),
        next(statements_before(branch.element), None),
    )
    calls = _called(test)
    if not calls and before and before.stored:
        stored = before.element.xpath("SgInitializedName/@name | SgAssignOp/*[1]/@name")
        calls = _called(before.element) if tested.intersection(stored) else []
    is_library = all(
        program.is_standard(name, branch.element) and name not in (*PURE, *OUTPUT) for name in calls
    )
    return bool(calls) and is_library and "errno" not in tested


def _is_brief(statement: Statement, program: Program, is_around: bool) -> bool:
    """Whether it has no loop, label or call of the program's own. Around the read, the header counts."""
    if isinstance(statement, AnyLoop) or statement.element.tag in (VERBATIM, "SgLabelStatement"):
        return False
    parts = [part for part in statement.element if not is_around or part.tag != BLOCK]
    inner = (inner for part in parts if part.tag == BLOCK for inner in view(part).blocks[0])
    own = [part for part in parts if part.tag != BLOCK]
    macros = program.expander.used_by(*own)
    return all(_is_brief(each, program, False) for each in inner) and all(
        program.is_standard(name, statement.element) for name in chain(macros, *map(_called, own))
    )
