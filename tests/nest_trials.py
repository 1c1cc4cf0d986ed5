"""Transform random nests, and compare what they print.

For a long run: python tests/nest_trials.py LANGUAGE FIRST_SEED COUNT [SYSTEM]
With a system, --auto takes the place of the nests' directives.
Many nests go into one program, since compiling costs more than transforming.
"""

import os
import re
import subprocess
import sys
import traceback
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from nest_languages import LANGUAGES, Language
from nests import Nest

from xevolver.fortran.library import Library
from xevolver.project.config import Config
from xevolver.project.transform import Transformer
from xevolver.tree.diagnostics import Refusal, XevError

BATCH = 100
_COMPILERS = {
    ".f90": ["gfortran", "-w", "-ffree-line-length-none", "-fcheck=bounds,do", "-ftrapv"],
    ".c": [
        "gcc",
        "-std=c11",
        "-pedantic-errors",
        "-fsanitize=undefined",
        "-fsanitize-undefined-trap-on-error",
    ],
}
_FLAGS = ["-O0", "-ffp-contract=off", "-fopenmp", "-fopenacc", "-foffload=disable"]
_THREADS = {**os.environ, "OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}
_RULE = re.compile(r"xev loop (\w+)")


@dataclass
class Trials:
    language: type[Language]
    folder: Path
    system: str | None = None
    nests: type[Nest] = Nest
    applied: Counter[str] = field(default_factory=Counter)
    refused: Counter[str] = field(default_factory=Counter)
    causes: Counter[tuple[str, str]] = field(default_factory=Counter)
    compared: int = 0

    def __post_init__(self):
        self.transformer = Transformer([], Config().system(self.system, auto=bool(self.system)), Library())

    def faults(self, seeds) -> list[str]:
        """A report on each nest that crashes a rule, or whose output does not print the same."""
        pairs, crashes = {}, []
        for seed in seeds:
            name = f"nest{seed}"
            source = self.nests(seed, self.language).procedure(name)
            try:
                before, after = (self._automatic if self.system else self._transformed)(source)
            except Exception:
                crashes.append(f"{source}\n{traceback.format_exc(-4)}")
                continue
            if before != after:
                pairs[name] = before, after
        self.compared += len(pairs)
        return crashes + self._differences(pairs)

    def _automatic(self, source: str) -> tuple[str, str]:
        source = re.sub(r".*xev loop.*\n", "", source)
        findings = self.transformer.findings = []
        output = self.transformer.transform(source.encode(), self.folder / f"nest{self.language.suffix}", [])
        for finding in filter(lambda finding: finding.rule, findings):
            (self.refused if finding.obstacle else self.applied)[finding.rule] += 1
        always = (
            "1 ||" if self.language.suffix == ".c" else ".true. .or."
        )  # They are short, but need threads.
        return source, re.sub(r"(?i)if\(parallel:", rf"\g<0> {always}", output.decode())

    def _transformed(self, source: str) -> tuple[str, str]:
        """A directive that is refused is taken out, and the rest of its chain is tried without it."""
        while _RULE.search(source):
            try:
                output = self.transformer.transform(
                    source.encode(), self.folder / f"nest{self.language.suffix}", []
                )
            except XevError as error:
                if not isinstance(error, Refusal) and not re.search(
                    r": (it needs|the target has)", error.message
                ):
                    raise
                lines = source.splitlines(keepends=True)
                [rule] = _RULE.findall(lines.pop(error.places[-1].line - 1))
                self.refused[rule] += 1
                self.causes[rule, error.message.partition(": ")[2]] += 1
                source = "".join(lines)
            else:
                self.applied.update(_RULE.findall(source))
                return source, output.decode()
        return source, source

    def _differences(self, pairs: dict[str, tuple[str, str]]) -> list[str]:
        if not pairs:
            return []
        old, new = (self._printed({name: pair[side] for name, pair in pairs.items()}) for side in (0, 1))
        failure = next((result for result in (old, new) if isinstance(result, str)), "")
        if failure and len(pairs) > 1:
            items = list(pairs.items())
            halves = items[: len(items) // 2], items[len(items) // 2 :]
            return [report for half in halves for report in self._differences(dict(half))]
        wrong = (name for name in pairs if failure or name not in old or old[name] != new.get(name))
        return ["\n".join([*pairs[name], failure or "prints something else"]) for name in wrong]

    def _printed(self, procedures: dict[str, str]) -> dict[str, list[str]] | str:
        """Each procedure's lines, or why the program failed."""
        path = self.folder / f"batch{self.language.suffix}"
        path.write_text(self.language.program(procedures))
        for command in (
            [*_COMPILERS[path.suffix], *_FLAGS, path.name, "-o", "app"],
            ["./app"],
        ):
            try:
                limit = 10 if command == ["./app"] else None
                done = subprocess.run(
                    command, cwd=self.folder, env=_THREADS, capture_output=True, text=True, timeout=limit
                )
            except subprocess.TimeoutExpired:
                return "does not end"
            if done.returncode:
                return f"{command[0]} failed with status {done.returncode}: {done.stderr[:600]}"
        printed: dict[str, list[str]] = {}
        for line in done.stdout.splitlines():
            printed.setdefault(line.split()[0], []).append(line)
        return printed

    @property
    def share(self) -> float:
        return self.applied.total() / (self.applied + self.refused).total()

    def table(self) -> str:
        tried = self.applied + self.refused
        rows = (
            f"{r:15} {self.applied[r]:5} of {tried[r]:5} {self.applied[r] / tried[r]:4.0%}"
            for r in sorted(tried)
        )
        return "\n".join(
            [*rows, f"{self.share:.0%} of {tried.total()} steps applied; {self.compared} programs run"]
        )


def main(language: str, first: str, count: str, system: str | None = None) -> int:
    seeds, faults = range(int(first), int(first) + int(count)), 0
    with TemporaryDirectory() as folder:
        trials = Trials(LANGUAGES[language], Path(folder), system)
        for start in range(0, len(seeds), BATCH):
            for report in trials.faults(seeds[start : start + BATCH]):
                faults += 1
                print(report, "=" * 80, sep="\n", flush=True)
    print(*(f"{n:5} {rule}: {cause}" for (rule, cause), n in trials.causes.most_common(25)), sep="\n")
    print(trials.table(), f"{faults} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
