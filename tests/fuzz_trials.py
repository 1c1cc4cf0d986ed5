"""Damage our own examples. Each must be reported at a place, or else be read and come back unchanged.

For a long run: python tests/fuzz_trials.py FIRST_SEED CPU_SECONDS [KIND...]
"""

import signal
import sys
import time
import traceback
from collections import Counter
from contextlib import contextmanager
from difflib import diff_bytes, unified_diff
from itertools import count
from pathlib import Path
from random import Random

from mutations import misdirected, mutated, spoil

from xevolver.fortran.library import Library
from xevolver.project.config import Config
from xevolver.project.languages import Source, has_directive, is_source, write_tree
from xevolver.project.transform import Transformer
from xevolver.tree.diagnostics import XevError
from xevolver.tree.xmlio import dump, load, tidy

ROOT = Path(__file__).parent.parent
EXAMPLES = [
    path for top in ("examples", "tests") for path in sorted((ROOT / top).rglob("*.*")) if is_source(path)
]
DIRECTED = [path for path in EXAMPLES if has_directive(path.read_bytes(), path)]
_HANG_CPU_SECONDS = 20


def _tree(data, path):
    return tidy(load(dump(Source.of(data, path, Library()).tree()), "t.xml"))


def source(random, shown):
    path = random.choice(EXAMPLES)
    data = mutated(path.read_bytes(), random)
    shown += path, data
    root = _tree(data, path)
    with _accepted():
        assert write_tree(root) == data
        assert write_tree(Source.of(data, path, Library()).tree(lazily=True)) == data
    write_tree(root, reformat=True)


def tree(random, shown):
    path = random.choice(EXAMPLES)
    root = _tree(path.read_bytes(), path)
    for _ in range(random.randint(1, 3)):
        spoil(root, random)
    shown += path, dump(root)
    write_tree(tidy(load(dump(root), "t.xml")), reformat=random.random() < 0.5)


def directive(random, shown, damage=misdirected):
    path = random.choice(DIRECTED)
    data = damage(path.read_bytes(), random)
    shown += path, data
    system = Config().system(random.choice(["cpu", "gpu", "sx9"]))
    Transformer([], system, Library()).transform(data, path, [])


def target(random, shown):
    """Rules meet code that no compiler would take."""
    directive(random, shown, mutated)


KINDS = {kind.__name__: kind for kind in (source, tree, directive, target)}


@contextmanager
def _accepted():
    try:
        yield
    except XevError as error:
        raise AssertionError(f"read, and then refused: {error.report()}") from error


class Hang(BaseException):
    pass


def _stop(*_):
    raise Hang


def trial(kind, seed):
    """`accepted`, `refused`, or a report of the fault."""
    shown = []
    signal.signal(signal.SIGVTALRM, _stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, _HANG_CPU_SECONDS)
    try:
        try:
            KINDS[kind](Random(f"{kind} {seed}"), shown)
        except XevError as error:
            assert error.places and "Error:" not in error.report("t"), error.report("t")
            return "refused"
    except (Exception, Hang):
        return f"{traceback.format_exc()}{kind} {seed}, from {_changes(*shown)}"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return "accepted"


def _changes(path, data):
    old = dump(_tree(path.read_bytes(), path)) if data.startswith(b"<?xml") else path.read_bytes()
    changes = diff_bytes(unified_diff, old.split(b"\n"), data.split(b"\n"), n=1)
    return "\n".join([str(path), *(repr(line[:200]) for line in list(changes)[2:32])])


def main(first, seconds, *kinds):
    outcomes = Counter()
    for seed in count(int(first)):
        if time.process_time() > float(seconds):
            break
        for kind in kinds or KINDS:
            outcome = trial(kind, seed)
            if "\n" in outcome:
                print(outcome, "=" * 80, sep="\n", flush=True)
            outcomes[kind, "faults" if "\n" in outcome else outcome] += 1
    print(*(f"{kind}: {n} {outcome}" for (kind, outcome), n in sorted(outcomes.items())), sep="\n")
    return any(outcome == "faults" for _, outcome in outcomes)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
