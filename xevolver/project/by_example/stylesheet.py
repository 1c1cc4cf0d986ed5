"""The stylesheet that `xevtgen` writes: the compiled patterns, and the XSLT that the rule file includes."""

import os
from pathlib import Path
from urllib.parse import quote

from lxml import etree

from xevolver.engine.xslt.stylesheet import EXAMPLES, EXAMPLES_RAN, library_path
from xevolver.engine.xslt.xsltgen import XSL
from xevolver.fortran.library import Library
from xevolver.project.languages import Source
from xevolver.tgen.checks import place_of
from xevolver.tgen.compiler import compile_rules
from xevolver.tgen.rewriter import MODE, mode_key
from xevolver.tgen.shapes import HOLE
from xevolver.tgen.stored import VERSION
from xevolver.tree.diagnostics import Location, XevError, errors_in, file_errors
from xevolver.tree.vocabulary import Element
from xevolver.tree.xmlio import dump


def read_rule_file(path: Path) -> Source:
    """Source, or what `xevparse` has made of it."""
    if path.suffix.lower() != ".xml":
        return Source.of_file(path, Library())
    from xevolver.project.by_example.parsed import source_of

    with file_errors(path):
        data = path.read_bytes()
    if b"<xevdrs_program" in data:
        raise script_error(path, Location(str(path), 1, 1))
    return source_of(data, str(path))


def script_error(path: Path, at: Location) -> XevError:
    hint = (
        "add its rule files to a .xmod with xev_modgen, and write its steps in Python for xevdriver --script"
    )
    return XevError(f"{path} is an xevdrs script, which Xevolver does not run", at, hint)


def generate(path: Path, folder: Path) -> bytes:
    """The stylesheet for a rule file, fit to be stored in this folder."""
    with errors_in(path):
        source = read_rule_file(path)
        rules = compile_rules(source.program(source.tree()), str(path))
    sheet = etree.Element(f"{{{XSL}}}stylesheet", version="1.0", nsmap={"xsl": XSL})
    _xsl(sheet, "import", href="identity.xsl")
    for include in rules.iterchildren("include"):
        beside = path.parent / include.get("href", "")
        href = os.path.relpath(beside, folder) if beside.is_file() else include.get("href", "")
        _xsl(sheet, "include", href=quote(href))
        _require_includable(include)
    _xsl(sheet, "param", name=EXAMPLES_RAN, select="0")
    guard = _xsl(_xsl(sheet, "variable", name="xevGuard"), "if", test=f"not(${EXAMPLES_RAN})")
    _xsl(guard, "message", terminate="yes").text = "give this stylesheet itself to xsltexec or xevdriver"
    own = {rule.get("mode") for rule in rules.iter("rule")} | {None, ""}
    for key in sorted({mode_key(hole) for hole in rules.iter(HOLE) if hole.get("mode") not in own}):
        _call_mode(sheet, key)
    namespace = etree.QName(EXAMPLES).namespace or ""
    etree.SubElement(sheet, EXAMPLES, version=str(VERSION), nsmap={"xev": namespace}).append(rules)
    return dump(sheet)


def _require_includable(include: Element) -> None:
    href = include.get("href", "")
    folders = [Path(next(include.iterancestors()).get("file", "")).parent, *library_path()]
    if not any((place / href).is_file() for place in folders):
        raise XevError(f"cannot find {href}", place_of(include))


def _xsl(parent: Element, tag: str, **attributes: str) -> Element:
    return etree.SubElement(parent, f"{{{XSL}}}{tag}", attributes)


def _call_mode(sheet: Element, key: str) -> None:
    """Its words are XML names, so they are safe in XPath."""
    mode, *parameters = key.split()
    caller = _xsl(sheet, "template", match=f"*[@{MODE} = '{key}']", priority="99")
    call = _xsl(caller, "apply-templates", select=".", mode=mode)
    otherwise = _xsl(sheet, "template", match="*", mode=mode, priority="-99")
    for name in parameters:
        _xsl(otherwise, "param", name=name)
    copy = _xsl(otherwise, "copy")
    _xsl(copy, "copy-of", select="@*")
    onward = _xsl(copy, "apply-templates", mode=mode)
    for position, name in enumerate(parameters):
        _xsl(call, "with-param", name=name, select=f"string(@{MODE}_{position})")
        _xsl(onward, "with-param", name=name, select=f"${name}")
