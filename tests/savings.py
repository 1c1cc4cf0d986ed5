"""The ways in which editors and people save one and the same source.

Each takes a file's bytes and its suffix. To try all on every case: python tests/savings.py [SAVING...]
"""

import re
import sys
from collections import Counter
from pathlib import Path

from xevolver.fortran.library import Library
from xevolver.project.config import Config
from xevolver.project.transform import Transformer
from xevolver.tree.diagnostics import XevError

BOM = b"\xef\xbb\xbf"
LATIN_1 = "Größe été\x85\xa0".encode("latin-1")
SHIFT_JIS = "表示するソース、能力".encode("shift_jis")
"""Three of these characters have a backslash as their second byte."""
_REFUSED = b"(refused)"


def _is_fixed(suffix):
    return suffix.lower() == ".f"


def _between_lines(line_for):
    """A line before each loop's first statement, each directive and each END."""

    def saved(data, suffix):
        places = rb"(?im)(?<![&\\]\n)^(?=[ \t]*(?:[!c*]\$xev|#pragma xev|end ?do|return|print|for ?\())"
        return re.sub(places, lambda _: line_for(suffix) + b"\n", data)

    return saved


def _comment(text):
    return _between_lines(lambda suffix: (b"/* %s */" if suffix == ".c" else b"! %s") % text)


def _tabs(data, suffix):
    if _is_fixed(suffix):
        return re.sub(rb"(?m)^ {6}", b"\t", data)
    return re.sub(rb"(?m)^ +|(?<=xev) |(?<=pragma) |(?<=\bdo) |(?<=\bend) ", b"\t", data)


def _upper(data, suffix):
    """Not in strings and cpp lines. C has it only in directives' own words."""
    if suffix == ".c":
        return re.sub(rb"(?<=#pragma xev)[ \w]+", lambda words: words[0].upper(), data)
    if suffix.isupper():
        return data
    return re.sub(rb"""('[^'\n]*'|"[^"\n]*")|[a-z]+""", lambda found: found[1] or found[0].upper(), data)


SAVINGS = {
    "crlf": lambda data, _: data.replace(b"\n", b"\r\n"),
    "mixed line ends": lambda data, _: data.replace(b"\n", b"\r\n").replace(b"\r\n", b"\n", 1),
    "bom": lambda data, _: BOM + data,
    "no last newline": lambda data, _: data.rstrip(b"\n"),
    "trailing blanks": lambda data, _: re.sub(rb"(?m)(?<!\\)(?<!^)$", b"  ", data),
    "tabs": _tabs,
    "form feeds": _between_lines(lambda _: b"\f"),
    "upper case": _upper,
    "latin-1": _comment(LATIN_1),
    "shift-jis": _comment(SHIFT_JIS),
    "shift-jis backslash last": _comment("図表".encode("shift_jis")),
}


def code_of(data):
    """Without layout, letter case and the added comments."""
    data = re.sub(rb"(?m)(?:/\*|!) [^\n]*[\x80-\xff].*", b"", data.removeprefix(BOM).lower())
    return re.sub(rb"(?m)^[!c*]\$(?:omp|acc)&|&\s*(?:!\$(?:omp|acc))?|[\s\\]", b"", data)


def lost_lines(plain, plain_output, saved, saved_output):
    """The saved file's own lines, to the byte, that the output lacks though the plain one has them."""
    changed = Counter(plain.split(b"\n")) - Counter(plain_output.split(b"\n"))
    gone = {b"enddo", b"}", *map(code_of, changed)}  # New code has such lines too.
    kept = set(saved_output.split(b"\n"))
    return [line for line in saved.split(b"\n") if code_of(line) not in gone and line not in kept]


def _result(data, path):
    system = Config().system("gpu" if "gpu" in path.parts else "cpu")
    try:
        return Transformer([], system, Library()).transform(data, path, [])
    except XevError as error:
        return re.sub(r"\d+", "", error.message).encode() + _REFUSED


def main(*names):
    faults = 0
    here = Path(__file__).parent
    for path in sorted([*here.glob("cases/*"), *here.glob("gpu/programs/*"), *here.glob("mpi/*.*")]):
        plain = path.read_bytes()
        expected = _result(plain, path)
        for name in names or SAVINGS:
            saved = SAVINGS[name](plain, path.suffix)
            output = _result(saved, path)
            lost = [] if output.endswith(_REFUSED) else lost_lines(plain, expected, saved, output)
            if code_of(output) != code_of(expected) or lost:
                faults += 1
                print(f"{path.name}, {name}: {lost[:1] or 'another result'}", flush=True)
    return faults > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
