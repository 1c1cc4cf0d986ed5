"""The reports of `explain`, for people."""

from collections.abc import Iterator

from xevolver.engine.strides import Stride
from xevolver.project.explain.loops import Carried, LoopReport, NestReport, Verdict


def nest_lines(nest: NestReport, path: str) -> Iterator[str]:
    for loop in nest.loops:
        yield f"{path}:{loop.line}: {'  ' * (loop.depth - 1)}{loop.header}"
        yield from (f"    {label + ':':12}{text}" for label, text in _facts(loop))
    yield ""


def _facts(loop: LoopReport) -> Iterator[tuple[str, str]]:
    yield "parallel", _parallelism(loop)
    yield from (("dependence", _dependence(dependence)) for dependence in loop.dependences)
    if loop.more_dependences:
        yield "dependence", "and more"
    if loop.strides:
        yield "strides", "; ".join(map(_stride, loop.strides))
    for result, label in (("applies", "applies"), ("no_effect", "no effect")):
        if names := [_name(verdict) for verdict in loop.rules if verdict.result == result]:
            yield label, ", ".join(names)
    by_reason: dict[str, list[str]] = {}
    for verdict in loop.rules:
        if verdict.reason:
            lines = ", ".join(str(line) for line in verdict.lines if line != loop.line)
            by_reason.setdefault(verdict.reason + f" (line {lines})" * bool(lines), []).append(_name(verdict))
    yield from (("refused", f"{', '.join(names)}: {reason}") for reason, names in by_reason.items())


def _name(verdict: Verdict) -> str:
    return verdict.rule.removeprefix("loop ")


def _parallelism(loop: LoopReport) -> str:
    if not loop.parallel_if_reassociated:
        return f"no, {loop.obstacle}"
    clauses = (("private", loop.private), ("reduction", loop.reductions))
    needs = "".join(f", {word}({', '.join(names)})" for word, names in clauses if names)
    return ("yes" if loop.parallel else "only with reassociate") + needs


def _dependence(found: Carried) -> str:
    source, sink = (f"{end.access} (line {end.line})" for end in (found.source, found.sink))
    return f"{found.kind} ({','.join(found.directions)}) from {source} to {sink}"


def _stride(stride: Stride) -> str:
    steps = f" by ({', '.join(map(str, stride.steps))})" * (stride.kind == "strided")
    return f"{stride.reference} {stride.kind}{steps}"
