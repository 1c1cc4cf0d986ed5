"""Where modules and configuration are sought."""

import os
from pathlib import Path


def _listed(variable: str) -> list[Path]:
    return [Path(folder) for folder in os.environ.get(variable, "").split(os.pathsep) if folder]


def module_folders(beside: Path) -> list[Path]:
    homes = (home / "modules" for home in _listed("XEVTOOLSDIR"))
    return [Path(), beside, *_listed("XEVTOOLSMODULESDIR"), *homes]


def find_file(name: str) -> Path | None:
    """A name that starts with `/`, `./` or `../` is not searched for."""
    homes = (folder for home in _listed("XEVTOOLSDIR") for folder in (home, home / "modules"))
    others = [] if name.startswith(("./", "../")) else [*_listed("XEVTOOLSMODULESDIR")[:1], *homes]
    return next((path for folder in (Path(), *others) if (path := folder / name).is_file()), None)
