"""Modules: `.xmod` files that hold the stylesheets of several rule files, and where they are sought."""

from pathlib import Path

from lxml import etree

from xevolver.engine.xslt.stylesheet import Stylesheet, library_path
from xevolver.project.by_example.stylesheet import generate, script_error
from xevolver.project.files import write_atomically
from xevolver.tgen.search import module_folders
from xevolver.tree.diagnostics import Location, XevError, file_errors
from xevolver.tree.expr import node
from xevolver.tree.vocabulary import Element
from xevolver.tree.xmlio import dump, parse_xml, safe_parser

SUFFIX = ".xmod"
VERSION = 1
_SCRIPT = ".drs"
_SUFFIXES = (SUFFIX, ".xml", _SCRIPT)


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
    sheets = (Stylesheet(path, library_path(), etree.tostring(entry[0])) for entry in _read(path))
    return [stage for sheet in sheets for stage in sheet.stages]


def find_module(name: str, beside: Path, at: Location, is_shipped: bool) -> Path | None:
    """Module `a.b` is `a/b.xmod`, `a/b/b.xmod` or `a/b/b.xml`. None if there is only the shipped one."""
    files = []
    for *outer, last in (name.split("."), name.lower().split(".")):
        files += [Path(*outer, last + SUFFIX), *(Path(*outer, last, last + end) for end in _SUFFIXES)]
    paths = [path for folder in module_folders(beside) for file in files if (path := folder / file).is_file()]
    usable = next((path for path in paths if path.suffix != _SCRIPT), None)
    if usable is None and paths:
        raise script_error(paths[0], at)
    if usable is None and not is_shipped:
        hint = f"put {files[0]} here, beside the source, or in a folder of XEVTOOLSMODULESDIR"
        raise XevError(f"there is no module {name}", at, hint)
    return usable
