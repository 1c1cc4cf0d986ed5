"""How a system builds and runs the program, and what counts as the same result."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Harness:
    """Each field is a key of `[system.NAME]`. See docs/configuration.md."""

    build: str = ""
    run: str = ""
    check_build: str = ""
    check_run: str = ""
    original_run: str = ""
    time: str = ""
    results: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    silent: bool = False
    tolerance: float | None = None
    absolute_tolerance: float | None = None
    check_tolerance: float = 0.0
    timeout: float | None = None
