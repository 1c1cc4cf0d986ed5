"""The compiler flags that affect how source is read, spelt as compilers spell them."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from xevolver.fortran.form import UNLIMITED, FormOptions
from xevolver.tree.regex import regex

_LINE_LENGTH = regex(r"-f(fixed|free)-line-length[-=](\d+|none)")
_FORMS = {"-ffixed-form": True, "-ffree-form": False}
_SHORTEST_LINE = 40
AS_MACROS = {"-fno-strict-aliasing": "XEV_NO_STRICT_ALIASING", "-fno-automatic": "XEV_SAVE_ALL"}
"""Flags that change what code means. They travel as macros."""
SPELLINGS = "-ffixed-form, -ffree-form, -ffixed-line-length-N or -ffree-line-length-N"


@dataclass(frozen=True)
class Flags:
    include_folders: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()
    forms: FormOptions = FormOptions()  # noqa: RUF009

    def extended(self, words: Iterable[str], folder: Path = Path()) -> "Flags":
        """Raises ValueError for a word that is none of these flags. `-I` is relative to the folder."""
        flags = self
        pending = list(words)[::-1]
        while pending:
            word = pending.pop()
            value = word[2:] or (pending.pop() if pending and word in ("-I", "-D") else "")
            length = _LINE_LENGTH.fullmatch(word)
            if word.startswith("-I") and value:
                flags = replace(flags, include_folders=(*flags.include_folders, folder / value.strip()))
            elif word.startswith("-D") and value:
                flags = replace(flags, defines=(*flags.defines, value.strip()))
            elif word in AS_MACROS:
                flags = replace(flags, defines=(*flags.defines, AS_MACROS[word]))
            elif word in _FORMS:
                flags = replace(flags, forms=replace(flags.forms, fixed=_FORMS[word]))
            elif length and (length[2] in ("none", "0") or int(length[2]) >= _SHORTEST_LINE):
                columns = UNLIMITED if length[2] == "none" else int(length[2])
                flags = replace(flags, forms=replace(flags.forms, **{f"{length[1]}_length": columns}))  # type: ignore[arg-type]
            else:
                raise ValueError(f"{shlex.quote(word)} is not -I, -D, {SPELLINGS} (N from {_SHORTEST_LINE})")
        return flags
