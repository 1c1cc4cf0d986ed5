"""C's tokens, and a one-character mark for each kind.

A run of tokens is then a short string: regular expressions can search it, and statements that differ
only in their names and literals have the same one.
"""

import re
from functools import lru_cache

from xevolver.tree.text import BLANKS

BLANK = rf"(?:[{BLANKS}]|\\\r?\n)"
COMMENT = r"/\*.*?\*/|//(?:[^\n\\]++|\\\r?\n|\\)*+"
STRING = r'"(?:[^"\\\n]|\\\r?.)*+"'
_CHARACTER = r"'(?:[^'\\\n]|\\\r?.)++'"
_DIRECTIVE = rf"""\#(?:[^\n\\/"']++|\\\r?\n|{COMMENT}|{STRING}|{_CHARACTER}|[^\n])*+"""
NOTE = rf"{COMMENT}|{_DIRECTIVE}|_Pragma\s*\(\s*L?{STRING}\s*\)"
"""What may stand between tokens, apart from white space."""

_TOKEN = (
    r"[(),;]|[a-tv-zA-KM-T_][\w$]*+|"  # The commonest come first, for speed.
    rf"(?:u8|[uUL])?(?:{STRING}|{_CHARACTER})|\.?\d(?:[eEpP][+-]|[\w.])*+|[\w$]++"
    r"|\.\.\.|<<=|>>=|\+\+|--|->|&&|\|\||<<|>>|[-+*/%&|^<>=!]=|<[%:]|[%:]>|/\*.*|.|\Z"
)
_SPACE = rf"[\n{BLANKS}]*+"
_GAP_AND_TOKEN = re.compile(rf"({_SPACE}(?:(?=[\\/#_])(?:\\\r?\n|{NOTE}){_SPACE})*+)({_TOKEN})", re.S)
_COMMENT_OR_LITERAL = re.compile(rf"({STRING}|{_CHARACTER})|{COMMENT}", re.S)
_CPP_LINE = re.compile(rf"{STRING}|{_CHARACTER}|{COMMENT}|({_DIRECTIVE})", re.S)
_INTEGER = re.compile(r"(?:0x[\da-f]+|0b[01]+|\d+)(u?l{0,2}|l{1,2}u)")
_REAL = re.compile(r"(?:0x[\da-f.]+p[+-]?\d+|[\d.]+(?:e[+-]?\d+)?)(\w*)")
_INTEGER_TAGS = {
    "": "SgIntVal",
    "l": "SgLongIntVal",
    "ll": "SgLongLongIntVal",
    "u": "SgUnsignedIntVal",
    "lu": "SgUnsignedLongVal",
    "llu": "SgUnsignedLongLongIntVal",
}
_REAL_TAGS = {"f": "SgFloatVal", "l": "SgLongDoubleVal"}

NUMBERS = (*_INTEGER_TAGS.values(), *_REAL_TAGS.values(), "SgDoubleVal")
CHARACTERS = ("SgCharVal", "SgWcharVal")
STRINGS = ('""', 'L""', 'u""', 'U""', 'u8""')
SCALARS = "void char short int long float double signed unsigned _Bool _Complex __int128".split()
SCALARS += "__signed __signed__ __complex__".split()
QUALIFIERS = (
    "const volatile restrict __const __const__ __volatile __volatile__ __restrict __restrict__".split()
)
STORAGE = "typedef extern static auto register _Thread_local __thread inline __inline __inline__".split()
STORAGE += ["_Noreturn"]
TYPEOF = "typeof __typeof __typeof__".split()
ALIGNOF = "_Alignof __alignof __alignof__".split()
ASM = "asm __asm __asm__".split()
DECORATIONS = "__attribute__ __attribute __declspec _Alignas".split()
"""Words that take bracketed arguments and say something more about a declaration."""
STATEMENT_KEYWORDS = "if else for while do switch case default break continue goto return".split()
SPECIFIERS = [*SCALARS, *QUALIFIERS, *STORAGE, *TYPEOF, *DECORATIONS, "struct", "union", "enum", "_Atomic"]

NAME, TYPE_NAME, END, STRAY = "n", "T", "$", "@"
_WORDS = (
    *NUMBERS,
    *CHARACTERS,
    *STRINGS,
    *SPECIFIERS,
    *ALIGNOF,
    *ASM,
    *STATEMENT_KEYWORDS,
    *"sizeof _Generic _Static_assert __extension__ __real__ __imag__ __label__".split(),
    *"va_arg __builtin_va_arg ... <<= >>= ++ -- -> && || << >> -= += *= /= %= &= |= ^= <= >= == !=".split(),
)
MARK = {word: chr(0x80 + number) for number, word in enumerate(_WORDS)}
MARK |= {sign: sign for sign in "()[]{};:,.?~!+-*/%&|^<>="}
WORD = {mark: word for word, mark in MARK.items()}
_FIXED = {word: mark for word, mark in MARK.items() if word not in (*NUMBERS, *CHARACTERS)}
_FIXED |= {"<%": "{", "%>": "}", "<:": "[", ":>": "]", "": END}


def marks_of(*words: str) -> str:
    """Their marks, ready to stand in a regular expression's character class."""
    return re.escape("".join(MARK[word] for word in words))


@lru_cache(maxsize=1 << 14)
def mark_of(token: str) -> str:
    if token in _FIXED:
        return _FIXED[token]
    if len(token) > 1 and token[-1] == '"' and token[0] != "/":
        return MARK[token[: token.index('"')] + '""']
    if len(token) > 1 and token[-1] == "'" and token[0] != "/":
        return MARK["SgCharVal" if token[0] == "'" else "SgWcharVal"]
    if token[0].isalpha() or token[0] in "_$":
        return NAME
    if integer := _INTEGER.fullmatch(token.lower()):
        return MARK[_INTEGER_TAGS["".join(sorted(integer[1]))]]
    if real := _REAL.fullmatch(token.lower()):
        return MARK[_REAL_TAGS.get(real[1], "SgDoubleVal")]
    return STRAY


class Marks(dict[str, str]):
    """Each token's mark. A reader changes a name's mark while that name is a type."""

    __missing__ = staticmethod(mark_of)

    def __init__(self) -> None:
        super().__init__(_FIXED)


def spaced_tokens(text: str) -> list[tuple[str, str]]:
    """Each token with all the text before it. The last token is empty."""
    found: list[tuple[str, str]] = _GAP_AND_TOKEN.findall(text)
    return found[:-1] if len(found) > 1 and not found[-2][1] else found


def uncommented(text: str) -> str:
    """The text as the preprocessor sees it: continued lines joined, and a blank for each comment."""
    return _COMMENT_OR_LITERAL.sub(lambda found: found[1] or " ", re.sub(r"\\\r?\n", "", text))


def comments_in(text: str) -> list[str]:
    return [found[0] for found in _COMMENT_OR_LITERAL.finditer(text) if not found[1]]


def cpp_lines(text: str) -> list[str]:
    return [uncommented(line) for line in _CPP_LINE.findall(text) if line]


def without_cpp_lines(text: str) -> str:
    return _CPP_LINE.sub(lambda found: "" if found[1] else found[0], text)


def would_fuse(left: str, right: str) -> bool:
    """Whether two tokens need a blank between them."""
    return spaced_tokens(left + right)[0] != ("", left)


_BRACKET = re.compile(r"[][(){}]")


def closing(marks: str, opening: int) -> int:
    """Where the bracket at `opening` is closed, or -1."""
    depth = 0
    for bracket in _BRACKET.finditer(marks, opening):
        depth += 1 if bracket[0] in "([{" else -1
        if not depth:
            return bracket.start()
    return -1
