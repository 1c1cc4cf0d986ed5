"""OpenMP, OpenACC and vendor directives: which belong to a loop, and what they allow to be done to it."""

import re
from collections.abc import Iterator

from xevolver.fortran.lexical import names_in, take_group
from xevolver.fortran.sentinels import Joined, join_directives
from xevolver.tree.cpp import in_source_order, unbalanced_line
from xevolver.tree.program import LoopDirectives
from xevolver.tree.vocabulary import AFTER, BEFORE, COMMENT, PRAGMA, PROCEDURES, VERBATIM, Element

PARALLEL = ("omp", "acc", "cuf")
_LOOP_CONSTRUCT = re.compile(
    r"\s*(?:end\s*)?(?:(?:target|teams|parallel|kernels|serial|master|masked|kernel)\s*)*"
    r"(?:(?:do|simd|loop|distribute|taskloop|tile|unroll)\s*(?:parallel\s*)?)+(?![a-z_])",
    re.I,
)
_REGION = re.compile(
    r"\s*(end)?\s*(parallel|task|target|teams|kernels|serial)(?!\s*(?:data|update|enter|exit|wait|yield|group))",
    re.I,
)
_CLAUSE = re.compile(r"[\s,]*(\w+)")
_HARMLESS_CLAUSES = frozenset(
    """aligned allocate async auto bind copy copyin default device device_type deviceptr
    dist_schedule firstprivate gang grainsize has_device_addr if independent is_device_ptr
    nontemporal num_gangs num_tasks num_teams num_threads num_workers order present private
    proc_bind reduction schedule seq shared simdlen thread_limit vector vector_length wait
    worker""".split()
)
"""Those that mean the same on each of two loops as on the one that they are made of."""
_NEST_CLAUSES = re.compile(
    r"\b(?:collapse|ordered|do)\s*\(\s*(?:force\s*:)?\s*(\w+)|\b(?:tile|sizes)\s*\(([^)]*)", re.I
)


def directives_in(comments: list[Element], fixed: bool) -> Iterator[tuple[Joined, list[Element]]]:
    for found in join_directives([comment.text or "" for comment in comments], fixed):
        if found.name != "xev":
            yield found, [comments[position] for position in found.lines]


def _belongs_to_loop(found: Joined) -> bool:
    return found.name not in PARALLEL or bool(_LOOP_CONSTRUCT.match(found.body))


def _own_lines(loop: Element, fixed: bool) -> list[Element]:
    """From its first directive to the loop, and from there to its last END directive, with whole #ifs."""
    lines = []
    for position in (BEFORE, AFTER):
        comments = [c for c in loop.iterchildren(COMMENT) if c.get("pos") == position and not _is_inline(c)]
        own = [
            line for found, held in directives_in(comments, fixed) if _belongs_to_loop(found) for line in held
        ]
        outwards = comments[::-1] if position == BEFORE else comments
        count = max((outwards.index(line) + 1 for line in own), default=0)
        for end in range(count, len(outwards) + 1):
            taken = outwards[:end][::-1] if position == BEFORE else outwards[:end]
            if unbalanced_line(taken) is None:
                count = end
                break
        lines += outwards[:count][::-1] if position == BEFORE else outwards[:count]
    return lines


def _is_inline(comment: Element) -> bool:
    return bool(comment.get("trailing") or comment.get("within"))


def _clauses(text: str) -> Iterator[tuple[str, str]]:
    while clause := _CLAUSE.match(text):
        argument, text = take_group(text[clause.end() :])
        yield clause[1].lower(), argument or ""


def loop_directives(loop: Element, fixed: bool) -> LoopDirectives:
    result = LoopDirectives(_own_lines(loop, fixed))
    obstacles = []
    for found, _ in directives_in(result.lines, fixed):
        result.claims_independence = True
        result.names |= names_in(found.body)
        construct = _LOOP_CONSTRUCT.match(found.body)
        if found.name in PARALLEL:
            result.shares_work = True
            if not construct or found.name == "cuf" or re.search("tile|unroll", construct[0], re.I):
                obstacles.append(f"its directive `{found.spelling}{found.body.rstrip()}`")
                continue
            for clause, argument in _clauses(found.body[construct.end() :]):
                is_harmless = clause in _HARMLESS_CLAUSES or (clause, argument) == ("collapse", "1")
                if not is_harmless and not (
                    clause == "map" and not re.match(r"(?i).*\b(from|alloc)\s*:", argument)
                ):
                    obstacles.append(f"the {clause} clause of its {found.spelling} directive")
                elif clause in ("firstprivate", "copyin"):
                    result.copied |= names_in(argument)
    if unbalanced_line(result.lines) is not None:
        obstacles.append("a preprocessor line between its directive and itself")
    obstacles += _obstacles_around(loop, result.shares_work, fixed)
    result.obstacle = next(iter(obstacles), "")
    return result


def _obstacles_around(loop: Element, shares_work: bool, fixed: bool) -> Iterator[str]:
    for distance, outer in enumerate(loop.iterancestors("SgFortranDo"), 1):
        for found, _ in directives_in(_own_lines(outer, fixed), fixed):
            for count, sizes in _NEST_CLAUSES.findall(found.body):
                covered = (
                    len(sizes.split(",")) if sizes else int(count) if count.isdecimal() else distance + 1
                )
                if covered > distance:
                    yield f"the directive on line {outer.get('line')}, which covers this loop too"
    previous = next((node for node in loop.itersiblings(preceding=True) if node.tag != PRAGMA), None)
    if previous is None:
        return
    if previous.tag == VERBATIM and not re.match(r"(?i)call\b|.*=", previous.get("code", "=")):
        yield f"line {previous.get('line')}, which may be a macro for a directive"
    # Static schedules let a loop rely on getting the same iterations as the one before.
    if shares_work and any("nowait" in (line.text or "").lower() for line in _own_lines(previous, fixed)):
        yield "the nowait of the loop before it"


def is_threaded(at: Element, fixed: bool) -> bool:
    """Whether threads that share the procedure's variables may run this statement."""
    for outer in at.iterancestors("SgFortranDo", "SgForAllStatement"):
        if outer.tag == "SgForAllStatement" or any(
            f.name in PARALLEL for f, _ in directives_in(_own_lines(outer, fixed), fixed)
        ):
            return True
    unit = next(at.iterancestors(*PROCEDURES), None)
    if unit is None or not any("$" in (comment.text or "") for comment in unit.iter(COMMENT)):
        return False
    comments = []
    for node in in_source_order([unit]):
        if node is at:
            break
        comments += [node] * (node.tag == COMMENT)
    open_regions = 0
    for found, _ in directives_in(comments, fixed):
        region = _REGION.match(found.body)
        if region and found.name in PARALLEL and not _LOOP_CONSTRUCT.match(found.body):
            open_regions += -1 if region[1] else 1
    own = directives_in(_own_lines(at, fixed), fixed)
    return open_regions > 0 or any(
        found.name in PARALLEL and "default" in found.body.lower() for found, _ in own
    )
