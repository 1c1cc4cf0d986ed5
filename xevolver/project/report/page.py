"""Fill page.html. Jinja escapes every value, and the page needs no script and no other file."""

from base64 import b64encode
from collections import Counter
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from xevolver import __version__
from xevolver.project.files import write_atomically
from xevolver.project.report import plots
from xevolver.project.tune.results import Result

_DIFF_CLASSES = {"--- original/": "file", "+++ tuned/": "file", "@@": "hunk", "+": "new", "-": "old"}


def _image(svg: bytes) -> str:
    return "data:image/svg+xml;base64," + b64encode(svg).decode()


def _diff_class(line: str) -> str:
    return next((name for start, name in _DIFF_CLASSES.items() if line.startswith(start)), "same")


def write_report(result: Result, path: Path) -> None:
    templates = Environment(
        loader=PackageLoader("xevolver.project.report", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("page.html").render(
        result=result,
        version=__version__,
        statuses=Counter(trial.status for trial in result.trials),
        largest=max([1, *(site.speed_up or 1 for site in result.sites)]),
        search=_image(plots.search(result)),
        spread=_image(plots.spread(result)),
        diff=[(_diff_class(line), line) for line in result.diff.splitlines()],
    )
    write_atomically(path, page.encode(errors="replace"))
