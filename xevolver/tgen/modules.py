"""Modules: `.xmod` files that hold the stylesheets of several rule files, and where they are sought."""

import os
from pathlib import Path

from lxml import etree

from xevolver.engine.xslt import Stylesheet, library_path
from xevolver.project.files import write_atomically
from xevolver.tgen.stylesheet import generate
from xevolver.tree.diagnostics import Location, XevError, file_errors
from xevolver.tree.expr import node
from xevolver.tree.vocabulary import Element
from xevolver.tree.xmlio import dump, parse_xml, safe_parser

SUFFIX = ".xmod"
VERSION = 1


def _read(path: Path) -> Element:
    with file_errors(path):
        module = parse_xml(path.read_bytes(), str(path), safe_parser(remove_blank_text=True))
    where = Location(str(path), module.sourceline, 1)
    if module.tag != "xmod" or any(len(entry) != 1 for entry in module):
        raise XevError("this is not a module", where, "make one with xev_modgen")
    if module.get("version") != str(VERSION):
        raise XevError(
            f"this Xevolver cannot read module version {module.get('version')}", where, "upgrade it"
        )
    return module


def add_to_module(rule_file: Path, path: Path) -> None:
    """The rules that came from a file of this name before are replaced."""
    sheet = parse_xml(generate(rule_file, path.parent), str(rule_file), safe_parser(remove_blank_text=True))
    module = _read(path) if path.exists() else node("xmod", version=str(VERSION))
    entry = node("entry", sheet, name=rule_file.name)
    old = next((old for old in module if old.get("name") == rule_file.name), None)
    if old is None:
        module.append(entry)
    else:
        module.replace(old, entry)
    write_atomically(path, dump(module), like=path)


def stylesheets_of(path: Path) -> list[Stylesheet]:
    return [Stylesheet(path, library_path(), etree.tostring(entry[0])) for entry in _read(path)]


def find_module(name: str, source: Path) -> Path | None:
    """Module `a.b` is `a/b.xmod`, or `a/b/b.xmod`."""
    listed = [folder for folder in os.environ.get("XEVTOOLSMODULESDIR", "").split(os.pathsep) if folder]
    home = [Path(folder, "modules")] if (folder := os.environ.get("XEVTOOLSDIR")) else []
    *outer, last = name.lstrip(".").split(".")
    files = Path(*outer, last + SUFFIX), Path(*outer, last, last + SUFFIX)
    folders = [Path(), source.parent, *map(Path, listed), *home]
    paths = (folder / file for folder in folders for file in files)
    return next((path for path in paths if path.is_file()), None)
