"""Move the code of an assembly file about, with padding that is never executed.

It goes at the start of each code section and after returns and unconditional jumps, and it traps if
it is reached. The assembler's shim imports this for each file, so it needs only the standard library.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from xevolver.tree.regex import regex


class InstructionSet(NamedTuple):
    never_falls_through: re.Pattern[str]
    trap: int
    """A byte that makes an illegal instruction."""
    step: int
    """Instructions start at its multiples."""
    longest: int
    reach: dict[str, int]
    """The bytes that these instructions can span. The assembler cannot lengthen them."""


X86_64 = InstructionSet(
    re.compile(r"(?:(?:rep|repz|bnd|notrack)[\s;]+)*(?:ret|jmp)[lq]?(?:\s[^;]*)?"),
    trap=0xCC,
    step=1,
    longest=15,
    reach={r"j[er]?cxz|loop\w*": 127},
)
AARCH64 = InstructionSet(
    re.compile(r"(?:ret(?:a[ab])?|b|br(?:a[ab]z?)?)(?:\s[^;]*)?"),
    trap=0,
    step=4,
    longest=4,
    reach={r"tbn?z": 2**15, r"cbn?z|b\.\w+|b[a-z]{2}|adr|ldr\w*": 2**20},
)
# Jump tables hold differences of labels, signed, in as few bytes as the unpadded code needs.
_DATA_REACH = {r"\.byte": 127, r"\.(?:2byte|hword|short|value)": 2**15 - 1}
_ALIGNMENT_SLACK = 64

_X86_SIGNS = regex(r"%[re][a-z0-9]{1,3}\b|%[xyz]mm\d|\b[re](?:[a-d]x|[sd]i|[sb]p)\b|\.intel_syntax")
_AARCH64_SIGNS = regex(r"\.arch\s+armv[89]|^\s*[a-z]\w*\s+[xw]\d\d?\b", re.MULTILINE)
_COMMENT = regex(r"//.*|/\*.*?\*/|(?:^|(?<=\s))#(?![-\w(:]).*|^\s*#.*")
_LABEL = regex(r"\s*([\w.$]+):")
_NAME = regex(r"[A-Za-z_.$][\w.$]*|\d+[bf]\b")
_OWN_ADDRESS = regex(r"(?:[\s,]\.|^(?:j\w+|call)\s+\$)\s*[-+]\s*(0x[\da-f]+|[1-9]\d*)\b")
_OPENS = regex(r"\s*(?:(?:#|//|;)\s*APP\b|\.(?:macro|rept|irpc?)\b)")
_CLOSES = regex(r"\s*(?:(?:#|//|;)\s*NO_APP\b|\.end[mr]\b)")
_CODE_SECTION = regex(r"\.text(?:\..*)?|__TEXT,__text.*")
"""Not .init or .fini, whose pieces run on into one another."""


def instruction_set(assembly: str) -> InstructionSet | None:
    if _AARCH64_SIGNS.search(assembly):
        return AARCH64
    return X86_64 if _X86_SIGNS.search(assembly) else None


def padded(assembly: str, cycle: int, random: Random) -> str:
    """With fewer than `cycle` bytes at each place. Other instruction sets are left as they are."""
    machine = instruction_set(assembly)
    if machine is None:
        return assembly
    lines = assembly.removesuffix("\n").split("\n")
    places = list(_dead_places(lines, machine))
    pinned: set[int] = set()
    for first, last, reach in _spans(lines, machine):
        inside = places[bisect_left(places, first + 1) : bisect_left(places, last + 1)]
        if (last - first) * machine.longest + len(inside) * (cycle + _ALIGNMENT_SLACK) > reach:
            pinned.update(inside)
    for place in reversed(places):
        size = random.randrange(0, cycle, machine.step)
        if size and place not in pinned:
            lines.insert(place, f"\t.skip {size}, {machine.trap}")
    return "\n".join(lines) + "\n"


def _statement(line: str) -> tuple[list[str], str]:
    """Its labels, and what follows them."""
    text, labels = _COMMENT.sub("", line), []
    while found := _LABEL.match(text):
        labels.append(found[1])
        text = text[found.end() :]
    return labels, text.strip()


def _dead_places(lines: list[str], machine: InstructionSet) -> Iterator[int]:
    """The lines before which control never passes, in order."""
    yield 0
    sections = _Sections()
    entered = {sections.current}
    depth, before = 0, ""  # Inline assembly and macros may count on their own sizes.
    for number, line in enumerate(lines, 1):
        depth += bool(_OPENS.match(line)) - bool(depth and _CLOSES.match(line))
        text = _statement(line)[1]
        sections.follow(text)
        is_new = sections.current not in entered
        entered.add(sections.current)
        # With -fsplit-stack, __morestack calls whatever follows the return after it.
        leaves = machine.never_falls_through.fullmatch(text.lower()) and "__morestack" not in before
        if (is_new or leaves) and not depth and _CODE_SECTION.fullmatch(sections.current):
            yield number
        if text and not text.startswith("."):
            before = text


class _Sections:
    def __init__(self) -> None:
        self.current = self._previous = ".text"
        self._pushed: list[tuple[str, str]] = []

    def follow(self, statement: str) -> None:
        word, operands = [*statement.split(None, 1), "", ""][:2]
        if word == ".pushsection":
            self._pushed.append((self.current, self._previous))
        if word in (".section", ".pushsection"):
            name = operands if operands.startswith("__") else operands.partition(",")[0].strip('" \t')
            self.current, self._previous = name, self.current
        elif word in (".text", ".data", ".bss"):
            self.current, self._previous = word, self.current
        elif word == ".previous":
            self.current, self._previous = self._previous, self.current
        elif word == ".popsection" and self._pushed:
            self.current, self._previous = self._pushed.pop()


def _spans(lines: list[str], machine: InstructionSet) -> Iterator[tuple[int, int, int]]:
    """The first and last lines of each stretch of code whose size is limited, and the limit."""
    statements = [_statement(line) for line in lines]
    defined: dict[str, list[int]] = {}
    for number, (labels, _) in enumerate(statements):
        for label in labels:
            defined.setdefault(label, []).append(number)
    filled = [number for number, (_, text) in enumerate(statements) if text and not text.startswith(".")]
    limits = [(re.compile(words), reach) for words, reach in (machine.reach | _DATA_REACH).items()]

    def targets(name: str, number: int) -> list[int]:
        if not name[0].isdecimal():
            return defined.get(name, [])
        alike = defined.get(name[:-1], [])
        following = bisect_left(alike, number + 1)
        return alike[following : following + 1] if name[-1] == "f" else alike[:following][-1:]

    for number, (_, text) in enumerate(statements):
        word, operands = [*text.split(None, 1), "", ""][:2]
        is_data = word.startswith(".")
        if not is_data and (found := _OWN_ADDRESS.search(text)):
            here, distance = bisect_left(filled, number), int(found[1], 0) // machine.step
            yield filled[max(here - distance, 0)], filled[min(here + distance, len(filled) - 1)], 0
        for words, reach in limits:
            if words.fullmatch(word.lower()):
                ends = [end for name in _NAME.findall(operands) for end in targets(name, number)]
                ends += [] if is_data else [number]
                if ends:
                    yield min(ends), max(ends), reach
