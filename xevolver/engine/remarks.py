"""The comments of a construct that a rule has dissolved stay beside the code that survives it."""

from collections.abc import Iterator, Sequence

from xevolver.tree.cpp import comment_type, in_source_order, lines_beside
from xevolver.tree.expr import duplicate
from xevolver.tree.program import Program
from xevolver.tree.vocabulary import AFTER, BEFORE, BLOCK, COMMENT, PRAGMA, CommentType, Element


def _line(element: Element) -> int:
    number = element.get("line", "")
    return int(number) if number.isdecimal() else 0


def _remarks(code: Sequence[Element], program: Program) -> Iterator[Element]:
    for comment in in_source_order(code):
        is_remark = comment.tag == COMMENT and comment_type(comment) < CommentType.BLANK
        if (
            is_remark
            and _line(comment)
            and not comment.get("within")
            and "$" not in (comment.text or "")[:40]
        ):
            yield from [comment] * (program.loose_code(comment) is None)


def keep_remarks(old: Sequence[Element], block: Element, program: Program) -> None:
    """Put those that the new block lacks before the next surviving statement, or else after the last."""
    present = {(_line(comment), (comment.text or "").strip()) for comment in block.iter(COMMENT)}
    survivors: dict[int, Element] = {}
    for statement in (s for holder in block.iter(BLOCK) for s in holder if s.tag not in (COMMENT, PRAGMA)):
        survivors.setdefault(_line(statement), statement)
    survivors.pop(0, None)
    for comment in list(_remarks(old, program)) if survivors else ():
        holder = next(comment.iterancestors())
        is_construct = holder.tag == BLOCK or holder.find(BLOCK) is not None
        text = (comment.text or "").strip()
        if (_line(comment), text) in present or not (is_construct or _line(holder) in survivors):
            continue
        later = min((line for line in survivors if line >= _line(comment)), default=None)
        host = survivors[max(survivors) if later is None else later]
        twin = duplicate(comment)
        twin.attrib.clear()
        twin.attrib.update({"pos": AFTER if later is None else BEFORE, "type": comment.get("type", "")})
        twin.text = text if program.is_c else f"!{text[1:]}"  # A fixed-form mark must be in column 1.
        if later is None:
            around = {_line(outer) for outer in comment.iterancestors()}
            ended = [outer for outer in host.iterancestors() if _line(outer) in survivors.keys() - around]
            [host, *ended][-1].append(twin)
            continue
        own = lines_beside(host, BEFORE)
        first_later = next((line for line in own if _line(line) > _line(comment)), None)
        host.insert(len(host) if first_later is None else host.index(first_later), twin)
