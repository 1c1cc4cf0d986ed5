from xevolver.api import AnyLoop, Loop, Refusal, Region, Rewrite, Site, Statement, rule

from .evidence import has_evident_dependence
from .jam import require_true_jam_hint
from .lines import hint_lines, takes_hints
from .spelling import Compiler, Hint, Kind


@rule("vector translate")
def translate(region: Region, compiler: str, site: Site) -> Rewrite:
    """Respell loop hints for sx9, aurora, intel or gcc. One stays as it is if that would claim more.

    translate(aurora):  !CDIR OUTERUNROLL=4       !NEC$ outerloop_unroll(4)
                        do j = 1, m               do j = 1, m
                          !DIR$ IVDEP       ->      !NEC$ ivdep
                          do i = 1, n               do i = 1, n
    """
    target = Compiler.named(compiler)
    old = [inner for statement in region.statements for inner in statement.walk()]
    changes = [_translations(statement, statement == old[0], target, site) for statement in old]
    if not any(changes):
        return None
    copies = site.copy(region.statements, is_only_copy=True)
    for twin, texts in zip((inner for copy in copies for inner in copy.walk()), changes, strict=True):
        for position, line in enumerate(hint_lines(twin, site.is_c) if texts else ()):
            if position in texts:
                line.replace(*texts[position])
    return copies


def _translations(
    statement: Statement, is_first: bool, target: Compiler, site: Site
) -> dict[int, tuple[list[str], bool]]:
    """For the position of each line that changes, the new lines, and whether they say all that it did."""
    lines = hint_lines(statement, site.is_c)
    if not lines or not takes_hints(statement, target, site):
        return {}
    is_outside = is_first and not isinstance(statement, AnyLoop)  # Its cpp lines are not the rule's.
    said = [(line, hint) for line in lines if line.reading.compiler is target for hint in line.reading.hints]
    changes = {}
    for position, line in enumerate(lines):
        source = line.reading.compiler
        if source is target or (is_outside and line.branches):
            continue
        texts, is_complete = [], line.reading.is_whole
        for given in line.reading.hints:
            hint = _nearest(given, source, target, statement, site)
            rivals = [
                one for one, other in said if hint and other.topic == hint.topic and not one.excludes(line)
            ]
            is_repeat = any(rival.covers(line) for rival in rivals)
            # GCC rejects a hint that it is given twice.
            if hint and not is_repeat and not (rivals and target.name == "gcc"):
                texts.append(target.spell(hint, site.is_c) or "")
                said.append((line, hint))
            else:
                is_complete &= is_repeat
        if texts or is_complete:
            changes[position] = texts, is_complete
    return changes


def _nearest(hint: Hint, source: Compiler, target: Compiler, statement: Statement, site: Site) -> Hint | None:
    """The strongest hint of the target's that follows from this one, and from what can be proved."""
    candidates = hint.implied
    if hint.kind is Kind.NO_HIDDEN_DEPENDENCE and target.name == "gcc":
        is_complete = isinstance(statement, Loop) and not has_evident_dependence(statement, site)
        candidates = [Hint(Kind.NO_DEPENDENCE)] * is_complete
    if hint.kind is Kind.JAM and "intel" in (source.name, target.name):
        # The makers do not agree on whether this hint vouches for the jam.
        candidates = [hint] * _may_jam(statement, hint.argument, site)
    return next((candidate for candidate in candidates if target.spell(candidate, site.is_c)), None)


def _may_jam(loop: Statement, factor: str, site: Site) -> bool:
    if not isinstance(loop, Loop) or not factor.isdecimal():
        return False
    try:
        require_true_jam_hint(loop, int(factor), site)
    except Refusal:
        return False
    return True
