"""What each compiler calls the same loop hint."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from xevolver.api import Refusal


class Kind(Enum):
    NO_DEPENDENCE = auto()
    """No dependence at all prevents vectorisation."""
    NO_HIDDEN_DEPENDENCE = auto()
    """None does but those that the compiler can prove."""
    VECTOR = auto()
    NO_VECTOR = auto()
    UNROLL = auto()
    NO_UNROLL = auto()
    UNROLL_WHOLLY = auto()
    JAM = auto()
    NO_JAM = auto()
    RETAIN = auto()
    SHORT = auto()
    """The loop fits one vector register."""
    MOST_TRIPS = auto()
    """The compiler may size its work arrays by this count."""
    LIKELY_MOST_TRIPS = auto()
    LIKELY_TRIPS = auto()
    LIST_VECTOR = auto()
    GATHER_REORDER = auto()
    OVERTAKE = auto()
    NO_OVERTAKE = auto()
    OVERTAKE_BARRIER = auto()
    NO_OVERTAKE_BARRIER = auto()
    INTERCHANGE = auto()
    NO_INTERCHANGE = auto()
    COLLAPSE = auto()


VECTOR_LENGTH = 256
"""Elements in a vector register, on the SX-9 and the SX-Aurora alike."""

_SPELLINGS = {
    # The SX-9, the SX-Aurora, Intel and GCC. `{}` is the argument.
    Kind.NO_DEPENDENCE: (None, None, None, "ivdep"),
    Kind.NO_HIDDEN_DEPENDENCE: ("nodep", "ivdep", "ivdep", None),
    Kind.VECTOR: ("vector", "vector", "vector", "vector"),
    Kind.NO_VECTOR: ("novector", "novector", "novector", "novector"),
    Kind.UNROLL: ("unroll={}", "unroll({})", "unroll({})", "unroll {}"),
    Kind.NO_UNROLL: ("nounroll", "nounroll", "nounroll", "unroll 1"),
    Kind.UNROLL_WHOLLY: ("expand", "unroll_completely", None, None),
    Kind.JAM: ("outerunroll={}", "outerloop_unroll({})", "unroll_and_jam({})", None),
    Kind.NO_JAM: ("noouterunroll", "noouterloop_unroll", "nounroll_and_jam", None),
    Kind.RETAIN: ("on_adb({})", "retain({})", None, None),
    Kind.SHORT: ("shortloop", "shortloop", None, None),
    Kind.MOST_TRIPS: ("loopcnt={}", None, None, None),
    Kind.LIKELY_MOST_TRIPS: (None, None, "loop count max({})", None),
    Kind.LIKELY_TRIPS: (None, "loop_count({})", "loop count({})", None),
    Kind.LIST_VECTOR: ("listvec", "list_vector", None, None),
    Kind.GATHER_REORDER: ("gthreorder", "gather_reorder", None, None),
    Kind.OVERTAKE: ("vovertake", "vovertake", None, None),
    Kind.NO_OVERTAKE: ("novovertake", "novovertake", None, None),
    Kind.OVERTAKE_BARRIER: ("vob", "vob", None, None),
    Kind.NO_OVERTAKE_BARRIER: ("novob", "novob", None, None),
    Kind.INTERCHANGE: ("loopchg", "interchange", None, None),
    Kind.NO_INTERCHANGE: ("noloopchg", "nointerchange", None, None),
    Kind.COLLAPSE: ("collapse", "collapse", None, None),
}
_ALSO_READ = {
    "aurora": {"unroll_complete": Kind.UNROLL_WHOLLY},
    "intel": {"ivdep:loop": Kind.NO_DEPENDENCE, "vector always": Kind.VECTOR},
}
_IN_C = {
    ("gcc", Kind.VECTOR): None,
    ("intel", Kind.LIKELY_MOST_TRIPS): "loop_count max({})",
    ("intel", Kind.LIKELY_TRIPS): "loop_count({})",
}
_ITEM = re.compile(r"(?:[^,()]|\([^()]*\))+")
_ARGUMENT = re.compile(r"(.*?)(?:\s*=\s*(\w+)|\s*\(([\w\s,]*)\)|\s+(\d+))?", re.S)


@dataclass(frozen=True)
class Hint:
    kind: Kind
    argument: str = ""

    @property
    def topic(self) -> tuple[Kind, str]:
        """Equal for hints that repeat or contradict each other."""
        same = {
            Kind.NO_DEPENDENCE: Kind.NO_HIDDEN_DEPENDENCE,
            Kind.NO_VECTOR: Kind.VECTOR,
            Kind.NO_UNROLL: Kind.UNROLL,
            Kind.NO_JAM: Kind.JAM,
        }
        return same.get(self.kind, self.kind), self.argument * (self.kind is Kind.RETAIN)

    @property
    def implied(self) -> list["Hint"]:
        """Itself, and then the weaker hints that follow from it."""
        weaker = {
            Kind.NO_DEPENDENCE: [Hint(Kind.NO_HIDDEN_DEPENDENCE)],
            Kind.SHORT: [Hint(Kind.LIKELY_MOST_TRIPS, str(VECTOR_LENGTH))],
            Kind.MOST_TRIPS: [Hint(k, self.argument) for k in (Kind.LIKELY_MOST_TRIPS, Kind.LIKELY_TRIPS)],
        }
        return [self, *weaker.get(self.kind, ())]


def _squeezed(name: str) -> str:
    return re.sub(r"[\s_]", "", name.lower())


@dataclass(frozen=True)
class Compiler:
    name: str
    sentinel: str
    pragma: str
    comments: str
    """The pattern of its Fortran sentinels."""
    is_upper: bool = False
    most_copies: int | None = None
    """Where a factor must be a literal, its limit."""

    @staticmethod
    def named(name: str) -> "Compiler":
        if name.lower() not in COMPILERS:
            raise Refusal(f"there is no compiler {name!r}", hint=f"write one of {', '.join(COMPILERS)}")
        return COMPILERS[name.lower()]

    def _template(self, kind: Kind) -> str | None:
        return _SPELLINGS[kind][list(COMPILERS).index(self.name)]

    def spell(self, hint: Hint, is_c: bool) -> str | None:
        """The whole Fortran line, or what follows `#pragma`. None if this compiler has no such hint."""
        template = self._template(hint.kind)
        template = _IN_C.get((self.name, hint.kind), template) if is_c else template
        if template is None:
            return None
        limit = self.most_copies if hint.kind in (Kind.UNROLL, Kind.JAM) else None
        if limit and not (hint.argument.isdecimal() and int(hint.argument) <= limit):
            return None
        template = template.upper() if self.is_upper and not is_c else template
        return f"{self.pragma if is_c else self.sentinel} {template.format(hint.argument)}".strip()

    def read(self, item: str) -> list[Hint]:
        """Nothing, for what is not a known hint."""
        parts = _ARGUMENT.fullmatch(item.strip())
        assert parts
        name, listed = _squeezed(parts[1]), parts[2] or parts[3] or parts[4] or ""
        arguments = [argument.strip() for argument in listed.split(",")]
        known = {self._template(kind): kind for kind in Kind} | {**_ALSO_READ.get(self.name, {})}
        for template, kind in known.items():
            if template and _squeezed(re.sub(r"[=({}) ]", "", template)) == name:
                fits = all(arguments) if "{}" in template else parts[1] == item.strip()
                if kind is Kind.UNROLL and arguments in (["0"], ["1"]):
                    return [Hint(Kind.NO_UNROLL)]
                if fits and (len(arguments) == 1 or kind is Kind.RETAIN):
                    return [Hint(kind, argument) for argument in arguments]
        return []


COMPILERS = {
    compiler.name: compiler
    for compiler in (
        Compiler("sx9", "!CDIR", "cdir", r"(?:\s*!|[c*])[cv]dir\s", is_upper=True),
        Compiler("aurora", "!NEC$", "_NEC", r"(?:\s*!|[c*])(?:nec\$|\$nec\b)"),
        Compiler("intel", "!DIR$", "", r"(?:\s*!|[c*])d(?:ir|ec)\$", is_upper=True, most_copies=255),
        Compiler("gcc", "!GCC$", "GCC", r"(?:\s*!|[c*])gcc\$", most_copies=65534),
    )
}


@dataclass(frozen=True)
class Reading:
    """What one line says."""

    compiler: Compiler
    hints: list[Hint]
    is_whole: bool
    """The line says nothing else, and has no remark."""


def read_line(text: str, is_c: bool) -> Reading | None:
    """`text` is a Fortran comment line, or what follows `#pragma`."""
    for compiler in sorted(COMPILERS.values(), key=lambda compiler: not compiler.pragma):
        pragma = rf"\s*{compiler.pragma}\b"
        if found := re.match(pragma if is_c else compiler.comments, text, re.I):
            body, _, remark = text[found.end() :].strip().partition("!")
            items = [compiler.read(item) for item in _ITEM.findall(body)]
            hints = [hint for item in items for hint in item]
            is_other_tools = is_c and not compiler.pragma and not all(items)  # `acc loop gang, vector`
            return (
                Reading(compiler, hints, all(items) and not remark) if hints and not is_other_tools else None
            )
    return None
