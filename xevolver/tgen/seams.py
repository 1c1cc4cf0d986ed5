"""What replaced statements hand on to the new ones: their spelling, comments, labels and names."""

from xevolver.fortran import labels
from xevolver.fortran.sentinels import sentinel
from xevolver.tgen.builder import Builder
from xevolver.tgen.folded import DIRECTIVE, hang
from xevolver.tgen.matcher import Match
from xevolver.tgen.meanings import aim_cycles, free_name, keep_scopes, words_in
from xevolver.tgen.shapes import LISTS, SLOT, is_jumped_to, unit_of
from xevolver.tree.cpp import comment_type, in_source_order, lines_beside, unbalanced_line
from xevolver.tree.diagnostics import XevError
from xevolver.tree.expr import duplicate, node
from xevolver.tree.linear import code_shape
from xevolver.tree.program import Program
from xevolver.tree.regex import regex
from xevolver.tree.views import directives_before
from xevolver.tree.vocabulary import AFTER, BEFORE, BLOCK, COMMENT, INSIDE, CommentType, Element

_JUMPS = ("SgBreakStmt", "SgContinueStmt")
_WORKSHARING = regex(r"(?i)omp ?(do|for)")
_INHERITED = ("line", "depth", "text", "end_text", "end_name", "bare_end")


def _is_cpp(line: Element) -> bool:
    return comment_type(line) > CommentType.BLANK


def _last_lines(items: list[Element]) -> list[Element]:
    """The comments that end a block go with the caught statements before them."""
    rest = list(items[-1].itersiblings()) if items else []
    return rest if all(line.tag == COMMENT and line.get("pos") == INSIDE for line in rest) else []


def own_labels(destination: Element, source: Element, at: Element) -> Element:
    """The destination, with the labels and construct names that it adds made free in this procedure."""
    added = {label for label, _ in labels.definitions([destination])} - {
        label for label, _ in labels.definitions([source])
    }
    names = labels.construct_names([destination]) - labels.construct_names([source])
    if not added and not names:
        return destination
    unit, copy = unit_of(at), duplicate(destination)
    taken = {label for label, _ in labels.definitions([unit])}
    fresh = labels.label_source(unit, added)
    words = words_in(unit)
    free = {name: free_name(name, words) for name in names & words}
    labels.rename([copy], {label: fresh(label) for label in sorted(added & taken)}, free)
    return copy


def own_c_labels(destination: Element, source: Element, at: Element) -> Element:
    """The destination, with the labels that it adds made free in this function."""

    def defined(code: Element) -> set[str]:
        return {
            label.get("slabel", "") for label in code.iter("SgLabelStatement") if label.find(SLOT) is None
        }

    added, unit = defined(destination) - defined(source), unit_of(at)
    if not added:
        return destination
    copy = duplicate(destination)
    for label in sorted(added & defined(unit)):
        free = free_name(label, words_in(unit, copy))
        for use in copy.iter("SgLabelStatement", "SgGotoStatement", "SgLabelRefExp"):
            use.attrib.update({key: free for key in ("slabel", "name") if use.get(key) == label})
    return copy


class Seams:
    def __init__(self, old: list[Element], match: Match, program: Program) -> None:
        self.old = old
        self.match = match
        self.is_c = program.is_c
        self.is_lone_body = program.writer.is_lone_body(old[0]) and not program.loop_directives(old[0]).lines
        self.runs = [items for mark, items in match.caught if mark.get("place") == "stmt" and items]
        self.caught = {item for items in self.runs for item in items}
        self.closing = {r[-1]: _last_lines(r) for r in self.runs if r[-1] not in old}
        marks = next((n for n, item in enumerate(old) if item.tag != DIRECTIVE), len(old) - 1)
        self.first = old[marks]
        """The statement that the directives at the start stand on."""
        self.before = [
            line
            for item in old[: marks + 1]
            if item not in self.caught
            for line in lines_beside(item, BEFORE)
        ]
        self.after = [] if old[-1] in self.caught else lines_beside(old[-1], AFTER)
        held = {line for item in self.caught for line in item.iter(COMMENT)}
        held.update(self.before, self.after, *self.closing.values())
        self.inner = [line for item in old for line in item.iter(COMMENT) if line not in held]

    def obstacle(self) -> Element | None:
        """A cpp line that code would cross."""
        if self.is_lone_body and self.first is not self.old[-1]:
            return self.first
        for items in self.runs:
            lines = in_source_order([*items, *self.closing.get(items[-1], [])])
            if (line := unbalanced_line(line for line in lines if line.tag == COMMENT)) is not None:
                return line
        return next(filter(_is_cpp, self.inner), None)

    def join(self, block: Element, builder: Builder) -> None:
        """Complete the block that replaces the old statements."""
        self._require_shared_work(block, builder)
        heirs = self._heirs(builder)
        lost: list[Element] = []
        for items in self.runs:
            ending, copy = self.closing.get(items[-1], []), builder.used.get(items[-1])
            if copy is None:
                lost += [line for item in items for line in item.iter(COMMENT) if _is_cpp(line)] + ending
            for line in map(duplicate, ending) if copy is not None else ():
                line.set("pos", AFTER)
                builder.used[items[-1]].append(line)
        staying = self.inner + (self._annotations(builder.program) if self._is_annotated(heirs) else [])
        for line in staying:
            owner = next(line.iterancestors())
            if (
                owner in heirs
                and not line.get("within")
                and line.get("trailing") in (None, "text", "end_text")
            ):
                heirs[owner].append(duplicate(line))
            elif (body := self._heir_of_block(owner, heirs)) is not None:
                body.append(duplicate(line))
            else:
                lost.append(line)
        before = [_whole(line, BEFORE) for line in (*(x for x in self.before if x not in staying), *lost)]
        after = [_whole(line, AFTER) for line in self.after if line not in staying]
        if self.is_c:
            keep_scopes(block, self.old, builder, builder.program)
        else:
            aim_cycles(block, self.old, builder)
            self._keep_labels(block, heirs)
        if self.is_lone_body and sum(item.tag != COMMENT for item in block) != 1:
            block[:] = [node(BLOCK, *block)]
        block[:] = hang([*before, *block, *after])

    def _require_shared_work(self, block: Element, builder: Builder) -> None:
        """An `omp do` goes to one new loop, and every thread of its region would run all of another."""
        loops = [new for new in block if new.tag == self.first.tag]
        own = builder.program.loop_directives(self.first) if len(loops) > 1 else None
        if own and any(map(_WORKSHARING.match, own.spellings)):
            beside = builder.program.threading_in([*directives_before(self.first), *self.after])
            if not any("parallel" in directive.lower() for directive in beside):
                hint = "give the loop a parallel region of its own, or use a shipped rule"
                raise XevError("it makes several loops of one that threads share", hint=hint)

    def _heir_of_block(self, block: Element, heirs: dict[Element, Element]) -> Element | None:
        owner = block.getparent()
        if block.tag != BLOCK or owner is None or owner not in heirs:
            return None
        return dict(zip(owner.findall(BLOCK), heirs[owner].findall(BLOCK), strict=False)).get(block)

    def _is_annotated(self, heirs: dict[Element, Element]) -> bool:
        """An OpenMP line, or the like, must stay on its statement."""
        is_whole = self.first is self.old[-1] and unbalanced_line(self.before + self.after) is None
        return self.first in heirs and is_whole and any(sentinel(line.text or "") for line in self.before)

    def _annotations(self, program: Program) -> list[Element]:
        """But a region such as `omp critical` holds all the new code, unless its threads share this loop."""
        lines, own = self.before + self.after, program.loop_directives(self.first)
        regions = program.threading_in([line for line in lines if line not in own.lines])
        is_region = regions and not own.shares_work and not any("atomic" in r.lower() for r in regions)
        return [line for line in lines if line in own.lines or not is_region]

    def _heirs(self, builder: Builder) -> dict[Element, Element]:
        """A new statement takes after a labelled old one that it repeats, or else the first of its kind."""
        heirs: dict[Element, Element] = {}
        free = [new for new in builder.written if next(new.iterancestors()).tag in LISTS]
        twins = self._twins(free, builder)
        for old in dict.fromkeys([*twins, *self.match.statements]):
            alike = twins.get(old, free)
            new = next((n for n in alike if n.tag == old.tag and n.tag != DIRECTIVE and n in free), None)
            if new is None or (
                old.tag == "SgIfStmt" and any(old.get(n) != new.get(n) for n in ("end", "then"))
            ):
                continue
            heirs[old] = new
            free.remove(new)
            if old.get("text") and not old.get("column") and not self.is_c:
                new.attrib.update({n: v for n, v in old.items() if n in _INHERITED})
            if not self.is_c and old.get("slabel") and not new.get("slabel") and old.tag not in _JUMPS:
                new.set("slabel", old.get("slabel", ""))
        return heirs

    def _twins(self, new: list[Element], builder: Builder) -> dict[Element, list[Element]]:
        """For the labelled statements but the first, whose label marks the start of them all."""
        key = builder.program.key
        found = {
            old: [own for own in new if code_shape(own, key) == code_shape(old, key)]
            for old in self.match.statements
            if not self.is_c and old is not self.first and labels.label_of(old)
        }
        return {old: twins for old, twins in found.items() if twins}

    def _keep_labels(self, block: Element, heirs: dict[Element, Element]) -> None:
        label = labels.label_of(self.first)
        if label and len(block) and block[0].tag == DIRECTIVE:
            block.insert(0, node("SgLabelStatement"))
        if self.first.tag == "SgFormatStatement" and self.first in heirs:
            heirs[self.first].set("label", label)
        elif self.first.tag != "SgFormatStatement":
            labels.move_label(self.first, block)
        kept = {found for found, _ in labels.definitions([block])}
        for found, holder in labels.definitions(self.old):
            if found in kept or not is_jumped_to(found, self.first):
                continue
            if holder in heirs and labels.label_of(holder) == found and not labels.label_of(heirs[holder]):
                heirs[holder].set(labels.label_attribute(holder), found)
            elif self._is_still_used(found, block):
                raise XevError(f"the label {found} would be lost, and is still used", holder)
        gone = labels.construct_names(self.old)
        for jump in block.iter(*_JUMPS):
            name = jump.get("slabel", "").lower()
            if name in gone and name not in (
                outer.get("slabel", "").lower() for outer in jump.iterancestors()
            ):
                raise XevError(f"the construct {name} would be lost, and is still named", jump)

    def _is_still_used(self, label: str, block: Element) -> bool:
        replaced = {use for _, use in labels.references(self.old)}
        uses = labels.references([unit_of(self.first), block])
        return any(found == label and use not in replaced for found, use in uses)


def _whole(line: Element, position: str) -> Element:
    """A copy of a comment, as a line of its own."""
    copy = duplicate(line)
    if copy.attrib.pop("trailing", None) or copy.attrib.pop("within", None):
        copy.attrib.pop("line", None)
        copy.text = (copy.text or "").lstrip()
    copy.set("pos", position)
    return copy
