"""`xevolver verify`: run the original and the transformed program, and say why they differ."""

from collections.abc import Callable

from xevolver.project.verify.blame import Bisection
from xevolver.project.verify.comparison import first_difference, has_content
from xevolver.project.verify.reference import Mismatch, Phase, Reference, check_phase, main_phase
from xevolver.project.verify.variants import Generator, Variant
from xevolver.project.verify.workshop import Failure, Status, Workshop
from xevolver.tree.diagnostics import XevError

ROUNDING_HINT = "add a check_build with -O0 -ffp-contract=off, which is compared exactly; or give a tolerance"


def original_fails(generator: Generator, phase: Phase, failure: Failure) -> XevError:
    key = phase.key if failure.status == Status.BUILD_FAILED else "run"
    hint = "the line runs in a copy of the sources; $XEV_PROJECT is the folder of xev.toml"
    if failure.status == Status.WRONG:
        hint = "have it print its results, or name the files that it writes under `results`"
        hint += "; with `silent = true` it need only exit with 0"
    message = f"with the original sources, {failure.message}"
    return generator.config.error(message, "system", generator.system.name, key, hint=hint)


def verify(generator: Generator, variant: Variant, say: Callable[[str], None]) -> None:
    """Raises an XevError unless every build of the variant agrees with the original's."""
    harness = generator.system.harness
    with Workshop(harness, generator.config.folder) as workshop:
        for phase in filter(None, [check_phase(harness), main_phase(harness)]):
            try:
                reference = Reference.of(workshop, generator.original, phase)
            except Failure as failure:
                raise original_fails(generator, phase, failure) from None
            try:
                reference.check(workshop, variant.tree)
            except Failure as failure:
                raise _diagnosis(generator, workshop, reference, variant, failure) from None
            within = f"within {phase.tolerance.relative:g}" if phase.tolerance else "byte for byte"
            is_silent = not has_content(reference.run.output)
            verdict = "it runs, and gives no results" if is_silent else f"the results agree {within}"
            say(f"{phase.key}: {verdict}")


def _diagnosis(
    generator: Generator, workshop: Workshop, reference: Reference, variant: Variant, failure: Failure
) -> XevError:
    phase, at = reference.phase, ("system", generator.system.name)
    if failure.status == Status.WRONG:
        try:
            again = Reference.of(workshop, generator.original, phase).run.output
        except Failure as second:
            return original_fails(generator, phase, second)
        if own := first_difference(reference.run.output, again, phase.tolerance):
            message = f"two runs of the original differ, at {own.place}: {own.expected}, then {own.found}"
            hint = 'leave out lines such as timings with ignore = ["PATTERN"]'
            return generator.config.error(message, *at, "run", hint=hint)
    if isinstance(failure, Mismatch) and failure.is_rounding:
        cause = "an optimising compiler may round differently after a right rewrite"
        message = f"the results differ only in their last digits, and {cause}: {failure.message}"
        return generator.config.error(message, *at, "build", hint=ROUNDING_HINT)
    error = Bisection(generator, workshop, reference, variant, failure).culprit()
    if phase.key == "build" and reference.harness.check_build and failure.status == Status.WRONG:
        error.hint = (
            "check_build agrees, so the compiler's rounding may be the cause; if so, raise `tolerance`"
        )
    return error
