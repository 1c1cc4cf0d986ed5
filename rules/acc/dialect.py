"""How each directive is spelt in OpenACC and in OpenMP. `directives.py` reads them back."""

from collections.abc import Iterable, Mapping, Sequence

from xevolver.api import Loop, Sharing, Site

_OPENACC = {
    "copyin": "copyin({})",
    "copyout": "copyout({})",
    "copy": "copy({})",
    "data": "acc data",
    "end data": "acc end data",
    "enter": "acc enter data copyin({})",
    "return": "acc exit data copyout({})",
    "release": "acc exit data delete({})",
    "to host": "acc update self({})",
    "to device": "acc update device({})",
    "to host if present": "acc update self({}) if_present",
    "to device if present": "acc update device({}) if_present",
    "gang vector": "acc parallel loop gang vector",
    "gang": "acc parallel loop gang",
    "vector": "acc loop vector",
    "seq": "acc loop seq",
    "atomic write": "acc atomic write",
    "atomic update": "acc atomic update",
    "routine": "acc routine seq",
    "named routine": "acc routine({}) seq",
    "declare": "acc declare create({})",
    "declare initialised": "acc declare copyin({})",
}
_OPENMP = {
    "copyin": "map(to: {})",
    "copyout": "map(from: {})",
    "copy": "map(tofrom: {})",
    "data": "omp target data",
    "end data": "omp end target data",
    "enter": "omp target enter data map(to: {})",
    "return": "omp target exit data map(from: {})",
    "release": "omp target exit data map(release: {})",
    **dict.fromkeys(("to host", "to host if present"), "omp target update from({})"),
    **dict.fromkeys(("to device", "to device if present"), "omp target update to({})"),
    "gang vector": "omp target teams distribute parallel {loop} simd",
    "gang": "omp target teams distribute",
    "vector": "omp parallel {loop} simd",
    "seq": "",
    "atomic write": "omp atomic write",
    "atomic update": "omp atomic update",
    "routine": "omp declare target",
    **dict.fromkeys(("named routine", "declare", "declare initialised"), "omp declare target({})"),
}
_MOTIONS = ("copyin", "copy", "copyout")


class Dialect:
    def __init__(self, site: Site, condition: str = "") -> None:
        """With a `condition`, each directive that moves data acts only if that holds."""
        self._condition = f" if({condition})" if condition else ""
        self._site = site
        self.is_openmp = site.settings.offload == "openmp"
        self.can_attach = site.is_c or not self.is_openmp
        """gfortran cannot map a derived type that has allocatable components in OpenMP."""
        self._spellings = _OPENMP if self.is_openmp else _OPENACC
        self._loop = "for" if site.is_c else "do"

    def spell(self, what: str, items: Iterable[str] = ()) -> str:
        text = self._spellings[what].format(", ".join(items), loop=self._loop)
        return text + self._condition * (what not in (*_MOTIONS, "end data"))

    def sharing(self, level: str, loops: Sequence[Loop], sharing: Sharing) -> str:
        """The construct for a loop, or for several collapsed ones.

        With `simd`, GCC 12 crashes on a complex reduction, and on collapsed Fortran loops that have steps.
        """
        types = (self._site.type_of(sharing.names[symbol]) or "" for symbol in sharing.reductions)
        is_complex = any("complex" in type.lower() for type in types)
        has_steps = (
            len(loops) > 1 and not self._site.is_c and any(loop.step.value not in (1, -1) for loop in loops)
        )
        return self.spell(level).removesuffix(" simd" * (is_complex or has_steps))

    def only_if(self, condition: str) -> str:
        """The clause that keeps a kernel on the host unless this holds."""
        return f"if({'target: ' * self.is_openmp}{condition})"

    def clauses(self, motions: Mapping[str, str]) -> list[str]:
        """From each item to its `copyin`, `copy` or `copyout`."""
        lists = {kind: [item for item in motions if motions[item] == kind] for kind in _MOTIONS}
        return [self.spell(kind, items) for kind, items in lists.items() if items]
