"""A TOML file of settings, whose mistakes are reported at their lines."""

import difflib
import re
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from xevolver.tree.diagnostics import Location, XevError, file_errors

_TYPE_NAMES = {
    str: "a string",
    list: "a list of strings",
    dict: "a table",
    int: "an integer",
    float: "a number that is not negative",
    bool: "true or false",
}


class TomlFile:
    def __init__(self, path: Path | None, hint: str | None = None) -> None:
        """Without a path it is empty. `hint` is for a file that is not TOML."""
        self.path, self.text = path, ""
        if path:
            with file_errors(path):
                self.text = path.read_text("utf-8-sig", "surrogateescape")
        try:
            self.data = tomllib.loads(self.text)
        except tomllib.TOMLDecodeError as error:
            cause, _, place = str(error).partition(" (at ")
            line, column = [*map(int, re.findall(r"\d+", place)), self.text.count("\n") + 1, 1][:2]
            raise XevError(f"bad TOML: {cause}", Location(str(path), line, column), hint) from None

    def error(self, message: str, *keys: str, hint: str | None = None) -> XevError:
        """At the last of these words, each sought after the one before."""
        position = 0
        code = re.sub(r"(?m)^\s*#.*", lambda comment: re.sub(r".", " ", comment[0]), self.text)
        for key in keys:
            found = re.compile(rf"(?<![\w-]){re.escape(key)}(?![\w-])").search(code, position)
            position = found.start() if found else position
        line = self.text.count("\n", 0, position)
        return XevError(
            message, Location.of_line(line + 1, self.text.split("\n")[line], str(self.path)), hint
        )

    def require_known(self, table: Mapping[str, Any], known: Collection[str], *place: str) -> None:
        for key in (key for key in table if key not in known):
            [nearest] = difflib.get_close_matches(key, known, n=1, cutoff=0)
            raise self.error(f"unknown key {key!r}", *place, key, hint=f"did you mean {nearest!r}?")

    def require_types(self, table: dict[str, Any], types: Mapping[str, type], *place: str) -> None:
        """Where a list is wanted, a string becomes a list of one."""
        self.require_known(table, types, *place)
        for key, value in table.items():
            if types[key] is list and isinstance(value, str):
                value = table[key] = [value]
            if types[key] is float:
                value = float(value) if type(value) in (int, float) and 0 <= value < 1e300 else None
            strings = value if isinstance(value, list) else [value] * isinstance(value, str)
            if not isinstance(value, types[key]) or not all(isinstance(string, str) for string in strings):
                raise self.error(f"{key} must be {_TYPE_NAMES[types[key]]}", *place, key)
            if any("\0" in string for string in strings):
                raise self.error(f"{key} holds a NUL character", *place, key)
