"""`xev.tuned.toml`: the choices that `xevolver tune` has found, for each system."""

import os
from codecs import BOM_UTF8
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from xevolver.engine.tuning import Setting, SiteKey, Tuned
from xevolver.project.files import write_atomically
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.toml_file import TomlFile

TUNED_FILE = "xev.tuned.toml"
VERSION = 1

_HEADER = (
    f"# Written by `xevolver tune`, and read by `xevdriver --system NAME`. Commit it.\nversion = {VERSION}\n"
)
_SITE_KEYS = {**SiteKey.__annotations__, "unchanged": bool, "choices": dict}
_REQUIRED = ("file", "procedure", "directive", "code")
_REMEDY = "mend it, or delete it and run `xevolver tune` again"


def _damaged(path: Path, cause: str) -> XevError:
    return XevError(cause, Location(str(path)), _REMEDY)


def _sites(path: Path, system: str) -> list[dict[str, Any]]:
    file = TomlFile(path, _REMEDY)
    data = file.data
    if data.get("version") != VERSION:
        raise _damaged(path, f"this Xevolver reads version {VERSION}, not {data.get('version', 'none')}")
    tables = data.get("system", {})
    table = tables.get(system, {}) if isinstance(tables, dict) else None
    sites = table.get("site", []) if isinstance(table, dict) else None
    if not isinstance(sites, list) or not all(isinstance(site, dict) for site in sites):
        raise _damaged(path, f"the settings of {system} must be [[system.{system}.site]] tables")
    file.require_known(data, ("version", "system"))
    file.require_known(table or {}, ("speed_up", "site"))
    for number, site in enumerate(sites, 1):
        file.require_known(site, _SITE_KEYS)
        for key in (*_REQUIRED, *site):
            if type(site.get(key)) is not _SITE_KEYS[key]:
                raise _damaged(path, f"in site {number} of {system}, {key!r} is missing or of a wrong type")
    return sites


def read_tuned(folder: Path, system: str) -> Tuned | None:
    path = folder / TUNED_FILE
    if not path.is_file():
        return None
    settings = {}
    for site in _sites(path, system):
        key = SiteKey(**{name: site[name] for name in SiteKey._fields if name in site})
        settings[key] = Setting(site.get("choices", {}), site.get("unchanged", False))
    return Tuned(folder, settings, path) if settings else None


def write_tuned(folder: Path, system: str, settings: Mapping[SiteKey, Setting], speed_up: float) -> Path:
    """The other systems' tables stay as they are."""
    import tomlkit

    path = folder / TUNED_FILE
    is_new = read_tuned(folder, system) is None
    document = tomlkit.parse(TomlFile(path).text if path.exists() else _HEADER)
    sites = []
    for key, setting in settings.items():
        site: dict[str, object] = key._asdict()
        if key.occurrence == 1:
            del site["occurrence"]
        sites.append(site | ({"unchanged": True} if setting.is_off else {"choices": dict(setting.choices)}))
    tables = document.setdefault("system", tomlkit.table(is_super_table=True))
    tables[system] = {"speed_up": round(speed_up, 2), "site": sites}
    text = tomlkit.dumps(document)
    old = path.read_bytes() if path.exists() else b""
    text = text.replace("\n", "\r\n") if b"\r\n" in old else text
    write_atomically(
        path, text.encode("utf-8-sig" if old.startswith(BOM_UTF8) else "utf-8", "surrogateescape")
    )
    if is_new:  # No depfile lists it yet, and all list xev.toml.
        with suppress(OSError):
            os.utime(folder / "xev.toml")
    return path
