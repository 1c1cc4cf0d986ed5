"""Change a statement's text no more than its tree has changed.

The old text and the newly spelt code are compared token by token. Where they agree, the old spelling,
spacing, line breaks and comments stay. The result is scanned again, and is used only if its tokens are
the new code's.
"""

from difflib import SequenceMatcher

from xevolver.fortran.form import Form
from xevolver.fortran.lexical import HOLLERITH_KIND, squeeze
from xevolver.fortran.operators import SYNONYMS
from xevolver.fortran.read.scanner import Statement, fixed_code_end, fixed_margin, scan
from xevolver.fortran.write.layout import TOKEN, line_width, margin_of, with_label
from xevolver.tree.diagnostics import XevError

Spaced = list[tuple[str, str]]
"""Tokens, each with all the text between it and the one before."""
_MOST_COMPARED = 400


def _key(token: str) -> str:
    if token[-1] in "'\"":
        return token
    token = "".join(token.lower().split())
    return SYNONYMS.get(token, token)


def scanned(text: str, form: Form) -> Statement | None:
    """The one statement in the text."""
    try:
        found = [item for item in scan(text.split("\n"), form) if isinstance(item, Statement)]
    except XevError:
        return None
    return found[0] if len(found) == 1 else None


def _spaced_code(code: str) -> Spaced:
    tokens, position = [], 0
    for token in TOKEN.finditer(code):
        tokens.append((code[position : token.start()], token[0]))
        position = token.end()
    return tokens


def _spaced_text(text: str, form: Form, shift: str, unshift: str) -> Spaced:
    """The tokens after the first line's margin. Sequence numbers go, since the columns are about to move."""
    tokens: Spaced = []
    gap = ""
    for number, line in enumerate(text.split("\n")):
        content = line.lstrip()
        if number and (not content or content[0] == "!" or (form.fixed and line[0] in "cC*")) and line[5:6] != "!":
            gap += "\n" + line
            continue
        if form.fixed:
            start = fixed_margin(line)[2]
            end = fixed_code_end(line, start, form)
            head = line[:start] + shift
            line = (line if "!" in line[start:end] else line[:end].rstrip())[start:].removeprefix(unshift)
        elif number:
            head = shift + line[: len(line) - len(content) + content.startswith("&")].removeprefix(unshift)
            line = content.removeprefix("&")
        else:
            head, line = "", line[len(margin_of(line, form)) :]
        gap = gap + "\n" + head if number else ""
        position = 0
        for token in TOKEN.finditer(line):
            if token[0] in "!&;":
                break
            tokens.append((gap + line[position : token.start()] if tokens else "", token[0]))
            gap, position = "", token.end()
        gap += line[position:]
    return tokens


def _merged(old: Spaced, new: Spaced, keywords: set[int]) -> str:
    old_keys, new_keys = [_key(token) for _, token in old], [_key(token) for _, token in new]
    out: list[str] = []
    breaks = ""
    for verb, old_start, old_end, new_start, new_end in _differences(old_keys, new_keys):
        if verb == "equal":
            for (gap, token), position in zip(old[old_start:old_end], range(new_start, new_end), strict=True):
                own_gap, spelling = new[position]
                respelt = position not in keywords and spelling != token and spelling.lower() == token.lower()
                runs_on = out and not gap and not breaks and (out[-1][-1] + token[0]).replace("_", "a").isalnum()
                out += (breaks if breaks and "\n" not in gap else own_gap if runs_on else gap), spelling if respelt else token
                breaks = ""
            continue
        gaps = [gap for gap, _ in old[old_start:old_end]]
        added = new[new_start:new_end]
        if added and gaps and gaps[0]:
            added[0] = (gaps.pop(0), added[0][1])
        elif added and old_start < len(old) and added[-1][1] in ("(", "-") and not gaps:
            # An opening bracket goes after the blanks that stood before its operand.
            added[0], old[old_start] = (old[old_start][0], added[0][1]), ("", old[old_start][1])
        out += (text for pair in added for text in pair)
        breaks += "".join(gap for gap in gaps if "\n" in gap)
    return "".join(out).lstrip(" ")


def _differences(old: list[str], new: list[str]) -> list[tuple[str, int, int, int, int]]:
    if len(old) == len(new) and sum(a != b for a, b in zip(old, new, strict=True)) * 3 <= len(old):
        return [("equal" if a == b else "replace", n, n + 1, n, n + 1) for n, (a, b) in enumerate(zip(old, new, strict=True))]
    return _insertions(old, new) or list(SequenceMatcher(None, old, new, len(old) > _MOST_COMPARED).get_opcodes())


def _insertions(old: list[str], new: list[str]) -> list[tuple[str, int, int, int, int]]:
    """Substitution mostly adds tokens, and difflib would pair up the wrong repeats of `a(i)`.

    From the right, so that in `i + 1 + x` made from `i + x` the first `+` is the new one.
    """
    steps = []
    left = len(old)
    for position in reversed(range(len(new))):
        is_kept = left > 0 and new[position] == old[left - 1]
        steps.append(("equal" if is_kept else "insert", left - is_kept, left, position, position + 1))
        left -= is_kept
    return [] if left else steps[::-1]


def retype(text: str, codes: tuple[str, str], margin: str, old_margin: str, label: str, form: Form) -> str | None:
    """`codes` is the new code with keywords in the wanted case, and in the other. None if this cannot be done."""
    code, other_case = codes
    if HOLLERITH_KIND in code or "\n" in code:
        return None
    shift = margin[len(old_margin) :] if margin.startswith(old_margin) else ""
    unshift = old_margin[len(margin) :] if old_margin.startswith(margin) else ""
    new = _spaced_code(code)
    keywords = {n for n, (a, b) in enumerate(zip(new, _spaced_code(other_case), strict=True)) if a != b}
    result = with_label(margin, label, form) + _merged(_spaced_text(text, form, shift, unshift), new, keywords)
    lines = result.split("\n")
    for line in lines:
        code_part = line.partition(" !")[0] if "'" not in line and '"' not in line else line
        is_comment = line.lstrip().startswith("!") or (form.fixed and line[:1] in ("c", "C", "*"))
        if not is_comment and (line_width(code_part.rstrip(), form) > form.write_length or not code_part.strip(" \t&") and line.strip()):
            return None
    check = scanned(result, form)
    if check is None or check.doubt or check.label != label:
        return None
    keys = [_key(token) for token in TOKEN.findall(check.code)]
    agrees = keys == [_key(token) for _, token in new] or (form.fixed and squeeze(check.code) == squeeze(code))
    return result if agrees else None
