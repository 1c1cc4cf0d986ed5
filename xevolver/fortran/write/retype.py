"""Change a statement's text no more than its tree has changed.

The old text and the newly spelt code are compared token by token. Where they agree, the old spelling,
spacing, line breaks and comments stay. The result is scanned again, and is used only if its tokens are
the new code's.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate, chain, takewhile
from operator import itemgetter

from xevolver.fortran.form import Form
from xevolver.fortran.lexical import HOLLERITH_KIND, squeeze
from xevolver.fortran.operators import SYNONYMS
from xevolver.fortran.read.scanner import Statement, fixed_code_end, fixed_margin, scan
from xevolver.fortran.write.layout import TOKEN, line_width, margin_of, with_label
from xevolver.tree.diagnostics import XevError
from xevolver.tree.regex import regex
from xevolver.tree.retyping import Spaced, Step, differences, evened

_WORD_JOIN = regex(r"[\w$]{2}")
_SPACED_TOKEN = regex(rf"(\s*+)({TOKEN.pattern})")
_TYPES = ("integer", "real", "complex", "logical", "character", "doubleprecision")
_DEPTHS = {"(": 1, ")": -1}
_OPERAND = regex(r"[\w'\"]")


@lru_cache(maxsize=4096)
def _key(token: str) -> str:
    if token[-1] in "'\"":
        return token
    token = "".join(token.lower().split())
    return SYNONYMS.get(token, token)


def _scanned(text: str, form: Form) -> Statement | None:
    """The one statement in the text."""
    try:
        found = [item for item in scan(text.split("\n"), form) if isinstance(item, Statement)]
    except XevError:
        return None
    return found[0] if len(found) == 1 else None


def _is_comment(line: str, form: Form) -> bool:
    if form.fixed and (line[:1] in ("c", "C", "*") or line.startswith("     !")):
        return line[0] != " "
    return line.lstrip().startswith("!")


def _spaced_code(code: str) -> Spaced:
    return _SPACED_TOKEN.findall(code)


def _spaced_text(text: str, form: Form, shift: str, unshift: str) -> Spaced:
    """The tokens after the first line's margin. Sequence numbers go, since the columns are about to move."""
    tokens: Spaced = []
    gap = ""
    for number, line in enumerate(text.split("\n")):
        content = line.lstrip()
        if number and (not content or _is_comment(line, form)):
            gap += "\n" + line
            continue
        if form.fixed:
            start = fixed_margin(line)[2]
            end = fixed_code_end(line, start, form)
            head = line[:start] + shift
            if "!" not in line[start:end]:
                line = line[:end].rstrip() + "\r" * line.endswith("\r")
            line = line[start:].removeprefix(unshift)
        elif number:
            head = shift + line[: len(line) - len(content) + content.startswith("&")].removeprefix(unshift)
            line = content.removeprefix("&")
        else:
            head, line = "", line[len(margin_of(line, form)) :]
        gap = gap + "\n" + head if number else ""
        found = _spaced_code(line)
        if "!" in line or "&" in line or ";" in line:
            found = list(takewhile(lambda spaced: spaced[1] not in "!&;", found))
        position = len("".join(chain.from_iterable(found)))
        if found:
            found[0], gap = (gap + found[0][0] if tokens else "", found[0][1]), ""
        tokens += found
        gap += line[position:]
    return tokens


def _merged(old: Spaced, new: Spaced, keys: list[str], other_case: Callable[[], str]) -> str:
    out: Spaced = []
    typed = list(old)
    breaks = ""
    """The line breaks among tokens that are gone."""
    others: Spaced = []
    steps = differences(_keys(old), keys)
    new = _spaced_like(new, old, steps)
    for verb, old_start, old_end, new_start, new_end in steps:
        if verb == "equal":
            kept = old[old_start:old_end]
            (gap, token), new_gap = kept[0], new[new_start][0]
            if breaks and "\n" not in gap:
                gap = breaks
            elif out and not gap and _WORD_JOIN.match(out[-1][1][-1] + token[0]):
                gap = new_gap
            elif out and out[-1][1] == "(" and gap == " " and not new_gap:
                gap = ""  # The blank belonged to a comma or a keyword that is gone.
            kept[0], breaks = (gap, token), ""
            for position, (gap, token) in enumerate(kept, new_start):
                if (spelling := new[position][1]) != token and spelling.lower() == token.lower():
                    others = others or _spaced_code(other_case())
                    is_keyword = others[position][1] != spelling
                    kept[position - new_start] = gap, token if is_keyword else spelling
            out += kept
            continue
        gaps = [gap for gap, _ in old[old_start:old_end]]
        added = new[new_start:new_end]
        if added and gaps and gaps[0]:
            added[0] = (gaps.pop(0), added[0][1])
        elif not gaps and old_start == 1 and len(old) > 1 and _key(old[0][1]) in _TYPES:
            old[1] = (new[new_end][0] or old[1][0], old[1][1])  # A kind or an attribute goes with its type.
        elif not gaps and old_start < len(old) and _OPERAND.match(old[old_start][1]):
            # What is put before an operand goes after the blanks that stood there.
            added[0] = (old[old_start][0] or added[0][0] * (old_start > 0), added[0][1])
            old[old_start] = (new[new_end][0], old[old_start][1])
        out += (("", token) if token == "," and gap == " " else (gap, token) for gap, token in added)
        breaks += "".join(gap for gap in gaps if "\n" in gap)
    return "".join(chain.from_iterable(evened(out, typed))).lstrip(" ")


@lru_cache(maxsize=4096)
def _kind(token: str) -> str:
    return "" if _OPERAND.match(token) else token.replace("-", "+")


def _contexts(tokens: Spaced) -> list[tuple[bool, str, str]]:
    """For each token, what decides the blanks before it: being in brackets, and the punctuation around."""
    kinds = list(map(_kind, map(itemgetter(1), tokens)))
    depths = accumulate([_DEPTHS.get(kind, 0) for kind in kinds], initial=0)
    return list(zip([depth > 0 for depth in depths], ["start", *kinds], kinds, strict=False))


def _spaced_like(new: Spaced, old: Spaced, steps: list[Step]) -> Spaced:
    """The new tokens. In and just after a change, blanks are as the old text has them in like places."""
    pairs = zip(_contexts(old), old, strict=True)
    habits = {
        context: gap[:1] for context, (gap, _) in pairs if "\n" not in gap and (context[1] or context[2])
    }
    habits.pop((False, "", "("), None)  # A keyword may have a blank there, but not a function.
    changes = [range(start, min(end + 1, len(new))) for verb, _, _, start, end in steps if verb != "equal"]
    spaced, contexts = list(new), _contexts(new[: changes[-1].stop] if changes else [])
    for position in chain.from_iterable(changes):
        spaced[position] = habits.get(contexts[position], new[position][0]), new[position][1]
    return spaced


def _keys(tokens: Spaced) -> list[str]:
    return list(map(_key, map(itemgetter(1), tokens)))


def _fits(text: str, form: Form) -> bool:
    """Whether each line holds some code, and no more than a compiler reads."""
    for line in text.split("\n"):
        if line.strip() and not _is_comment(line, form):
            code = line if "'" in line or '"' in line else line.partition(" !")[0]
            if line_width(code.rstrip(), form) > form.write_length or not code.strip(" \t\r&"):
                return False
    return True


def retype(
    text: str,
    code: str,
    other_case: Callable[[], str],
    comments: list[str],
    margin: str,
    label: str,
    form: Form,
) -> str | None:
    """None if the text cannot be made to hold the new code and these comments between its lines.

    `other_case` spells the code with its keywords in the other letter case, which tells them from names.
    """
    if HOLLERITH_KIND in code or "\n" in code:
        return None
    old_margin = margin_of(text, form)
    shift = margin[len(old_margin) :] if margin.startswith(old_margin) else ""
    unshift = old_margin[len(margin) :] if old_margin.startswith(margin) else ""
    new = _spaced_code(code)
    keys = _keys(new)
    old = _spaced_text(text, form, shift, unshift)
    result = with_label(margin, label, form) + _merged(old, new, keys, other_case)
    check = _scanned(result, form) if _fits(result, form) else None
    if check is None or check.doubt or check.label != label or check.trailing:
        return None
    if [note.text.strip() for note in check.within] != [comment.strip() for comment in comments]:
        return None
    agrees = check.code.strip() == code or _keys(_spaced_code(check.code)) == keys
    return result if agrees or (form.fixed and squeeze(check.code) == squeeze(code)) else None
