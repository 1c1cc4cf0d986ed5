"""Other sentinels: `xevparse` turns their lines into `!$xev` directives, and `xevunparse` turns them back."""

import re
from dataclasses import dataclass, field

from xevolver.engine.directives import Clause, parse_clauses
from xevolver.fortran.form import Form
from xevolver.fortran.sentinels import join_directives
from xevolver.tgen.search import find_file
from xevolver.tgen.values import written
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.regex import regex
from xevolver.tree.text import decode, encode
from xevolver.tree.toml_file import TomlFile
from xevolver.tree.vocabulary import COMMENT, CommentType, Element

FILE_NAME = "xevparse.toml"
VERSION = 1
_SHIPPED = {"!$xevparse": "xevparse", "!$xevpp": "xevpp", "!testdir$": "testdir"}
_STRING = "string_pragma"
_OURS = regex(r"(\s*[!c*])\$(xev)", re.I)


def _comments(root: Element) -> list[Element]:
    """The whole lines."""
    lines = (line for line in root.iter(COMMENT) if line.get("type") == str(CommentType.COMMENT.value))
    return [line for line in lines if line.text and not line.get("within") and not line.get("trailing")]


@dataclass
class Sentinels:
    renamed: dict[str, str] = field(default_factory=dict)
    """The name that each is parsed as."""
    exact: list[str] = field(default_factory=list)
    prefixes: list[str] = field(default_factory=list)

    def rename(self, root: Element) -> bool:
        """Says whether any line has changed."""
        is_fixed, continued, has_changed = Form.of_tree(root).fixed, "", False
        for line in _comments(root):
            text = line.text or ""
            content = text.strip()
            indent, end = text[: text.find(content)], "\r" * text.endswith("\r")
            key = "!" + content[1:].lower()
            if found := next((s for s in self.renamed if _starts(key, s, is_fixed)), ""):
                rest = text[len(indent + found) :]
                is_continuation = continued == found or (is_fixed and rest[:1].strip() not in ("", "("))
                ours = "$XEV" if content[1 : len(found)].isupper() else "$xev"
                name = "" if is_continuation else f" {self.renamed[found]}"
                line.text = f"{indent}{content[0]}{ours}{name}{rest}"
                continued = found if rest.partition("!")[0].rstrip().endswith("&") else ""
            elif (key in self.exact or key.startswith(tuple(self.prefixes))) and not _OURS.match(text):
                whole = text.removeprefix(indent).removesuffix(end)
                line.text = f"{indent}!$xev {written(Clause(_STRING, (whole,)))}{end}"
            has_changed |= line.text != text
        return has_changed

    def restore(self, root: Element) -> None:
        lines = _comments(root)
        sentinels = {name: sentinel for sentinel, name in self.renamed.items()}
        for directive in join_directives([line.text or "" for line in lines], Form.of_tree(root).fixed):
            first, *others = [lines[position] for position in directive.lines]
            text = first.text or ""
            name = re.match(r" ([\w.]+)", directive.body) if directive.name == "xev" else None
            if name and name[1] in sentinels:
                first.text = text.replace(name[0], "", 1)
                for line in (first, *others):
                    line.text = _with_sentinel(line.text or "", sentinels[name[1]])
            elif name and name[1] == _STRING and (whole := _string_in(directive.body)) is not None:
                first.text = text.removesuffix(text.lstrip()) + whole + "\r" * text.endswith("\r")
                for line in others:
                    next(line.iterancestors()).remove(line)


def _starts(line: str, sentinel: str, is_fixed: bool) -> bool:
    """Only in column 6 may a letter follow."""
    following = line[len(sentinel) : len(sentinel) + 1]
    return line.startswith(sentinel) and (
        not re.match(r"[\w.]", following) or (is_fixed and len(sentinel) == 5)
    )


def _with_sentinel(line: str, sentinel: str) -> str:
    return _OURS.sub(
        lambda ours: ours[1] + (sentinel.upper() if ours[2].isupper() else sentinel)[1:], line, 1
    )


def _string_in(body: str) -> str | None:
    match parse_clauses(body):
        case [Clause(arguments=(str(whole),))]:
            return whole
    return None


def configured(name: str | None) -> Sentinels:
    """The shipped sentinels, and those of the named file or else of any default one."""
    path = find_file(name or FILE_NAME)
    if path is None and name:
        hint = "it is sought here, in the first folder of XEVTOOLSMODULESDIR, and in XEVTOOLSDIR"
        raise XevError("cannot find this configuration", Location(name), hint)
    if path is None:
        return Sentinels(_SHIPPED)
    file = TomlFile(path)
    if file.data.get("version", VERSION) != VERSION:
        hint = "a later one needs a newer Xevolver"
        raise file.error(f"`version` must be the number {VERSION}", "version", hint=hint)
    file.require_types(file.data, {"version": int, "renamed": dict, "exact": list, "prefixes": list})

    def as_in_source(sentinel: str) -> str:
        if sentinel[:1] != "!" or sentinel.lower() in ("!", "!$xev"):
            raise file.error(f"{sentinel!r} cannot be a sentinel", sentinel, hint='write one like "!$omp"')
        return decode(encode(sentinel)).lower()

    renamed = _SHIPPED | {as_in_source(old): word for old, word in file.data.get("renamed", {}).items()}
    for word in renamed.values():
        if not isinstance(word, str) or not word.isidentifier() or [*renamed.values()].count(word) > 1:
            raise file.error(f"a sentinel is renamed to a word of its own, and {word!r} is none", "renamed")
    exact, prefixes = ([*map(as_in_source, file.data.get(key, ()))] for key in ("exact", "prefixes"))
    return Sentinels(renamed, exact, prefixes)
