"""What `xevdriver` tells Make and Ninja."""

from collections.abc import Sequence
from pathlib import Path

from xevolver.fortran.library import Library
from xevolver.project.builds.dependencies import Dependencies
from xevolver.project.builds.depfiles import set_stamp, settings_of, write_depfile
from xevolver.project.driver import Driver
from xevolver.project.languages import is_source, require_no_source
from xevolver.tree.diagnostics import Location, XevError


class Record:
    def __init__(
        self, driver: Driver, sources: Sequence[Path], depfile: Path | None, stamp: Path | None
    ) -> None:
        self._driver, self._depfile, self._stamp = driver, depfile, stamp
        flags = driver.flags
        found = Dependencies(Library(driver.inputs, flags.include_folders))
        shared = settings_of(
            driver.config, driver.system, filter(None, [*driver.rule_files, driver.script_file])
        )
        shared += driver.rule_inputs if driver.rule_files else ()
        # Any other file of the project, or a new one, may gain a directive that changes these.
        others = [*filter(is_source, driver.others)]
        busy = {Path.cwd(), *driver.destination.resolve().parents}
        busy.update(folder for path in filter(None, [depfile, stamp]) for folder in path.resolve().parents)
        homes = {*filter(Path.is_dir, driver.config.sources), *(path.parent for path in others)}
        shared += [*others, *sorted(home for home in homes if others and home.resolve() not in busy)]
        self._rules = {
            job.output: [
                *(found.of(job.source) if job.is_named or is_source(job.source) else [job.source]),
                *driver.depends_on(job.source),
                *shared,
            ]
            for job in driver.jobs
        }
        taken = {path.resolve() for output, inputs in self._rules.items() for path in (output, *inputs)}
        for path in filter(None, [depfile, stamp]):
            if path.resolve() in taken:
                raise XevError(
                    "it would overwrite an input or an output", Location(str(path)), "choose another name"
                )
            require_no_source(path)
        if stamp:
            # A folder's time tells of new files, unless the build itself writes there.
            homes = {
                *filter(Path.is_dir, sources),
                *(job.source.parent for job in driver.jobs if not job.is_named),
            }
            busy = {*stamp.resolve().parents, Path.cwd()}
            folders = sorted(home for home in homes if home.resolve() not in busy)
            self._rules = {stamp: [*(path for inputs in self._rules.values() for path in inputs), *folders]}
            set_stamp(stamp, False)

    def finish(self, has_succeeded: bool) -> None:
        if self._depfile:
            for job in self._driver.jobs:  # Only the run shows which files have asked about pointers.
                self._rules[self._stamp or job.output] += self._driver.depends_on(job.source)
            write_depfile(self._depfile, self._rules)
        if self._stamp:
            set_stamp(self._stamp, has_succeeded)
