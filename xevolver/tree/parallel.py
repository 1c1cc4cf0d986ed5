"""OpenMP, OpenACC and vendor directives on loops, and what they allow to be done to a loop."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from xevolver.tree.cpp import unbalanced_line
from xevolver.tree.regex import regex
from xevolver.tree.vocabulary import Element

THREADING = ("omp", "acc", "cuf")
LOOP_CONSTRUCT = regex(
    r"\s*(?:end\s*)?(?:(?:target|teams|parallel|kernels|serial|master|masked|kernel)\s*)*"
    r"(?:(?:do|for|simd|loop|distribute|taskloop|tile|unroll)\s*(?:parallel\s*)?)+(?![a-z_])",
    re.I,
)
REGION = regex(
    r"\s*(end)?\s*(parallel|task|target|teams|kernels|serial)(?!\s*(?:data|update|enter|exit|wait|yield|group))",
    re.I,
)
_CLAUSE = regex(r"[\s,]*(\w+)\s*(?:\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\))?")
_HARMLESS_CLAUSES = frozenset(
    """aligned allocate async auto bind copy copyin default device device_type deviceptr dist_schedule
    firstprivate gang grainsize has_device_addr if independent is_device_ptr nontemporal num_gangs num_tasks
    num_teams num_threads num_workers order present private proc_bind reduction schedule seq shared simdlen
    nowait thread_limit vector vector_length wait worker""".split()
)
"""Those that mean the same on each of two loops as on the one that they are made of."""
_NEST_CLAUSES = regex(
    r"\b(?:collapse|ordered|do)\s*\(\s*(?:force\s*:)?\s*(\w+)|\b(?:tile|sizes)\s*\(([^)]*)", re.I
)


class Foreign(NamedTuple):
    """Another tool's directive."""

    name: str
    """`omp`, `acc`, `dir`, `gcc` and so on, in lower case."""
    body: str
    lines: list[Element]

    @property
    def spelling(self) -> str:
        return " ".join([self.name, *self.body.split()])

    @property
    def is_threading(self) -> bool:
        return self.name in THREADING

    @property
    def is_end(self) -> bool:
        return self.body.strip().lower().startswith("end")

    @property
    def shares_work(self) -> bool:
        return self.is_threading and not re.match(r"\s*(end\s*)?simd\b", self.body, re.I)


@dataclass
class LoopDirectives:
    """The directives that belong to a loop, and go with each loop made of it."""

    lines: list[Element] = field(default_factory=list)
    spellings: list[str] = field(default_factory=list)
    """Each opening directive without its sentinel's marks, as `omp parallel do private(t)`."""
    text: str = ""
    """Equal for loops with the same directives."""
    shares_work: bool = False
    """Threads divide the iterations among themselves."""
    has_no_barrier: bool = False
    """A thread may go on to the next loop before the others have finished this one."""
    claims_independence: bool = False
    names: set[str] = field(default_factory=set)
    """The words in them, in lower case."""
    copied: set[str] = field(default_factory=set)
    """Variables that each loop would copy in afresh."""
    private: set[str] = field(default_factory=set)
    """Variables of which each thread or lane has its own."""
    obstacle: str = ""
    """Why the loop cannot become two."""


def without_listings(text: str) -> str:
    """A directive without the clauses that name variables but read none that the body does not."""
    return re.sub(r"(?i)\b(shared|private|lastprivate|reduction|default)\s*\([^()]*\)", "", text)


def without_nowait(text: str) -> str:
    return re.sub(r"(?i),?[ \t]*\bnowait\b", "", text)


def without_default_none(line: str) -> str:
    """Variables that it lists stay as they are, and other scalars keep their values."""
    default = "present" if re.match(r"(?i)\s*(?:.\$)?acc", line) else "shared"
    return re.sub(r"(?i)(\bdefault\s*\(\s*)none\b", rf"\g<1>{default}", line)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z_]\w*", text.lower()))


def describe_loop(lines: list[Element], own: Iterable[Foreign], obstacles: Iterable[str]) -> LoopDirectives:
    result = LoopDirectives(lines)
    found_obstacles: list[str] = []
    for directive in own:
        result.claims_independence = True
        result.names |= _words(directive.body)
        result.text += "" if directive.is_end else "".join((directive.name + directive.body).lower().split())
        result.spellings += [] if directive.is_end else [directive.spelling]
        result.shares_work |= directive.shares_work
        if directive.is_threading:
            result.has_no_barrier |= bool(re.match(r"\s*(distribute|loop)", directive.body, re.I))
            found_obstacles += _obstacles_in(directive, result)
    if unbalanced_line(lines) is not None:
        found_obstacles.append("a preprocessor line between its directive and itself")
    result.obstacle = next(iter([*found_obstacles, *obstacles]), "")
    return result


def _obstacles_in(directive: Foreign, result: LoopDirectives) -> Iterator[str]:
    construct = LOOP_CONSTRUCT.match(directive.body)
    if not construct or directive.name == "cuf" or re.search("tile|unroll", construct[0], re.I):
        yield f"its directive `{directive.name} {directive.body.strip()}`"
        return
    for clause, argument in _CLAUSE.findall(directive.body[construct.end() :].lower()):
        keeps_data = clause == "map" and not re.search(r"\b(from|alloc)\s*:", argument)
        result.private |= _words(argument) if clause.endswith("private") else set()
        if clause in ("firstprivate", "copyin"):
            result.copied |= _words(argument)
        elif (clause, argument.strip()) == ("default", "private"):  # It would empty a rule's own variables.
            yield f"the default(private) clause of its {directive.name} directive"
        elif clause not in _HARMLESS_CLAUSES and not keeps_data and (clause, argument) != ("collapse", "1"):
            yield f"the {clause} clause of its {directive.name} directive"


def covering_obstacles(outer_loops: Iterable[tuple[Element, Iterable[Foreign]]]) -> Iterator[str]:
    """From the directives of the loops around one, innermost first."""
    for distance, (outer, directives) in enumerate(outer_loops, 1):
        for count, sizes in (
            found for directive in directives for found in _NEST_CLAUSES.findall(directive.body)
        ):
            covered = len(sizes.split(",")) if sizes else int(count) if count.isdecimal() else distance + 1
            if covered > distance:
                yield f"the directive of the loop on line {outer.get('line')}, which covers this loop too"
