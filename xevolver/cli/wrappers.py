"""`xevfc` and `xevcc`, which stand before a compiler's name. They do without click, to start sooner."""

import gc
import os
import sys
from argparse import REMAINDER, ArgumentParser, Namespace
from pathlib import Path
from typing import NoReturn

from xevolver import __version__
from xevolver.cli import YOUNG_OBJECTS
from xevolver.project.builds.compiler_command import CompilerCommand

_NOT_RUN, _INTERRUPTED = 127, 130


def wrap() -> NoReturn:
    options = _options()
    command = CompilerCommand(options.command)
    try:
        if command.compiles or options.generate or options.survey or _links_known_objects(command):
            _build(command, options)
        os.execvp(options.command[0], options.command)
    except OSError as error:
        print(f"{options.command[0]}: error: {(error.strerror or '').lower()}", file=sys.stderr)
        sys.exit(_NOT_RUN)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


def _links_known_objects(command: CompilerCommand) -> bool:
    """Whether the project has a ledger of objects, which a link must consult. Any other starts at once."""
    is_link = not command.sources and any(word.endswith((".o", ".a")) for word in command.words)
    return is_link and any((folder / ".xev/objects").is_dir() for folder in (Path.cwd(), *Path.cwd().parents))


def _build(command: CompilerCommand, options: Namespace) -> None:
    """Returns only if the command is to run as it is."""
    gc.set_threshold(YOUNG_OBJECTS)
    from xevolver.project.builds.build import Build, Options
    from xevolver.project.cache import Cache, cache_folder
    from xevolver.tree.diagnostics import XevError

    try:
        system = (os.environ.get("XEV_SYSTEM") or None) if options.system is None else options.system
        is_inherited = options.system is None and not options.auto
        own = Options(
            system, options.auto or _is_set("XEV_AUTO"), options.rules, options.sources, is_inherited
        )
        build = Build(command, own, Cache(cache_folder(), lists_files=True))
        build.is_summary_full = _is_set("XEV_FULL_SUMMARY")
        if options.survey:
            sys.exit(build.survey(options.survey))
        status = build.generate(options.generate) if options.generate else build.compile()
    except XevError as error:
        sys.exit(error.report())
    if status is not None:
        gc.freeze()
        sys.exit(status)


def _is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() not in ("", "0", "false", "no", "off")


def _options() -> Namespace:
    parser = ArgumentParser(
        usage="%(prog)s [OPTIONS] COMPILER [ARGUMENTS]",
        description="Transform the sources in a compiler's command, and run it on the results.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--system", metavar="NAME", help="Default: XEV_SYSTEM.")
    add("--auto", action="store_true", help="Also take the nests without a directive, as XEV_AUTO=1 does.")
    add("-r", "--rules", metavar="FILE", action="append", default=[], help="A file of rules.")
    add("--sources", metavar="PATH", action="append", default=[], help="More of the project.")
    add("--generate", metavar="DIR", type=Path, help="Write the sources under DIR, and run no compiler.")
    add("--survey", metavar="DIR", type=Path, help="List in DIR/crossing the files that may change others.")
    add("-v", "--version", action="version", version=f"Xevolver {__version__}")
    add("command", metavar="COMPILER", nargs=REMAINDER, help="With its own arguments.")
    options = parser.parse_args()
    if not options.survey and not any(options.command[:1]):
        parser.error(f"name the compiler, as in `{parser.prog} gfortran -c a.f90`")
    return options
