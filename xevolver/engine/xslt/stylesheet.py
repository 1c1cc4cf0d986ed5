"""Run a stylesheet on a tree. It can read local files, but can neither write nor reach the network."""

import difflib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from lxml import etree

from xevolver.engine.xslt.fusion import numbered_loops, restore_first_loops
from xevolver.engine.xslt.requests import REQUEST
from xevolver.engine.xslt.respelling import Respelling
from xevolver.engine.xslt.xsltgen import XSL, generate
from xevolver.tree.diagnostics import Location, XevError, file_errors
from xevolver.tree.regex import regex
from xevolver.tree.vocabulary import Element
from xevolver.tree.xmlio import MAX_DEPTH, parse_xml, safe_parser, tidy

if TYPE_CHECKING:
    from xevolver.tgen.ruleset import RuleSet

EXAMPLES = "{urn:xevolver:tgen}examples"
"""Holds the patterns, in a stylesheet that is made from rules by example."""
EXAMPLES_RAN = "xevExamplesRan"
SUFFIXES = (".xsl", ".xslt", ".json")
LIBRARY_VARIABLE = "XEVXML_LIBRARY_PATH"
_SHIPPED = "xevolver.xslt_lib"
_ACCESS = etree.XSLTAccessControl(write_file=False, create_dir=False, read_network=False, write_network=False)
_LITERAL = regex(r"""'([^']*)'|"([^"]*)\"""")
_XALAN = regex(rb"""xmlns:([\w.-]+)\s*=\s*["']http://xml\.apache\.org/xalan["']""")

etree.XSLT.set_global_max_depth(3 * MAX_DEPTH)


def _shipped() -> Path:
    from importlib.resources import files

    return Path(str(files(_SHIPPED)))


def library_path(given: str | None = None) -> list[Path]:
    """`-L`, or else the environment variable, and then the shipped library."""
    listed = os.environ.get(LIBRARY_VARIABLE, "") if given is None else given
    return [*(Path(folder) for folder in listed.split(os.pathsep) if folder), _shipped()]


def _without_xalan(data: bytes) -> bytes:
    """The original ran on Xalan, whose `nodeset` is EXSLT's `node-set`."""
    for prefix in _XALAN.findall(data):
        data = data.replace(prefix + b":nodeset(", prefix + b":node-set(")
    return _XALAN.sub(rb'xmlns:\1="http://exslt.org/common"', data)


class _Imports(etree.Resolver):
    """Looks beside the importing stylesheet, then by file name in the library path."""

    def __init__(self, library: Sequence[Path]) -> None:
        super().__init__()
        self.library = library
        self.own: list[Element] = []
        """The user's stylesheets, as opposed to the shipped ones."""
        self.shipped: list[Element] = []
        self.generated: dict[Path, None] = {}
        """Those made from rules by example. They run on their own, and here only copy."""

    def resolve(self, url: str | None, public_id: str | None, context: object, /) -> Any:
        parts = urlsplit(url or "")
        if parts.scheme not in ("", "file"):
            raise XevError(f"a stylesheet may not reach {url}")
        path = Path(unquote(parts.path, errors="surrogateescape"))
        path = path if path.is_file() or not Path(url or "").is_file() else Path(url or "")
        found = next(
            (p for p in (path, *(folder / path.name for folder in self.library)) if p.is_file()), None
        )
        if found is None:
            raise XevError(
                f"cannot find {path.name}", hint=f"give its folder with -L or in {LIBRARY_VARIABLE}"
            )
        with file_errors(found):
            data = _without_xalan(found.read_bytes())
        sheet = parse_xml(data, str(found), safe_parser())
        if sheet.find(EXAMPLES) is None:
            (self.shipped if found.parent.samefile(_shipped()) else self.own).append(sheet)
        else:
            self.generated[found.resolve()] = None
            # The shipped library copies already, and must not be overridden.
            sheet[:] = [] if self.shipped else sheet.findall(f"{{{XSL}}}import")
            data = etree.tostring(sheet)
        return self.resolve_string(data, context, base_url=found.absolute().as_uri())


def _attribute_values(root: Element) -> list[str]:
    """With the values that variables and parameters are given as content."""
    named = root.iter("{*}variable", "{*}param", "{*}with-param")
    return [*root.xpath("//@*"), *(repr((node.text or "").strip()) for node in named)]


def _modes(sheets: Sequence[Element], tag: str) -> set[str]:
    return {node.get("mode", "") for sheet in sheets for node in sheet.iter(f"{{{XSL}}}{tag}")}


def _report_unknown_modes(root: Element, imports: _Imports) -> bool:
    """XSLT erases what reaches a mode that has no template. Make that an error, and say if there is any."""
    known = _modes([*imports.own, *imports.shipped], "template")
    unknown = _modes(imports.own, "apply-templates") - known - {""} if "xevInitHook" in known else set()
    for mode in sorted(unknown):
        template = etree.SubElement(root, f"{{{XSL}}}template", match="*", mode=mode)
        copy = etree.SubElement(template, f"{{{XSL}}}copy")
        etree.SubElement(copy, f"{{{XSL}}}copy-of", select="@*|node()")
        hint = f"the nearest is {difflib.get_close_matches(mode, known, n=1, cutoff=0)[0]}"
        if mode.startswith("chill") and "chillTile" not in known:
            hint = "import libCHiLL.xsl"
        etree.SubElement(copy, REQUEST, error=f"no template has the mode {mode}", hint=hint)
    return bool(unknown)


class Stylesheet:
    def __init__(
        self, path: Path, library: Sequence[Path], data: bytes | None = None, within: Sequence[Path] = ()
    ) -> None:
        """`data` is the stylesheet, where the file is only its origin. `within` are those that import it."""
        if path in within:
            raise XevError("this stylesheet imports itself", Location(str(path), 1, 1))
        self.path = str(path)
        imports, parser = _Imports(library), safe_parser()
        parser.resolvers.add(imports)
        with file_errors(path):
            data = path.read_bytes() if data is None else data
        data = generate(data, self.path) if path.suffix.lower() == ".json" else _without_xalan(data)
        root = parse_xml(data, self.path, parser)
        imports.own.append(root)
        try:
            self._transform = etree.XSLT(root, access_control=_ACCESS)
            if _report_unknown_modes(root, imports):
                self._transform = etree.XSLT(root, access_control=_ACCESS)
        except XevError as error:
            importing = root.xpath("*[@href]")
            error.places = error.places or [Location(self.path, (importing or [root])[0].sourceline, 1)]
            raise
        except etree.XSLTError as error:
            raise self._failure("broken stylesheet", error, root.sourceline) from None
        self._has_init_hook = "xevInitHook" in _modes(imports.own, "template")
        values = (value for sheet in imports.own for value in _attribute_values(sheet))
        strings = {"".join(found) for value in values for found in _LITERAL.findall(value)}
        self._respelling = Respelling(strings)
        self.literals = {string.lower() for string in strings}
        """The strings that it compares things with, in lower case."""
        self.messages: list[str] = []
        self.examples: RuleSet | None = None
        """These run first, and call `apply` if they need it."""
        if (examples := root.find(EXAMPLES)) is not None:
            from xevolver.tgen import ruleset, stored

            self.examples = ruleset.RuleSet(stored.stored_rules(examples, self.path), self)
        imported = (Stylesheet(other, library, within=(*within, path)) for other in imports.generated)
        self.stages: list[Stylesheet] = [*(stage for sheet in imported for stage in sheet.stages), self]
        """What to run, in order: the rules by example that it imports or includes, and then itself."""
        called = _modes(imports.own, "apply-templates") - _modes(imports.own, "template") - {""}
        for stage in self.stages[:-1]:
            for rule in stage.examples.rules if stage.examples else ():
                if rule.mode in called:
                    cause = f"a template cannot call the mode {rule.mode}, which holds rules by example"
                    raise XevError(cause, Location(self.path, root.sourceline, 1), "select them by a context")

    def _failure(self, what: str, error: etree.XSLTError, default_line: int | None) -> XevError:
        entries = [entry for entry in error.error_log if entry.message.strip()]
        located = next((entry for entry in entries if entry.line > 0), None)
        details = [
            e.message.strip()
            for e in entries
            if not e.message.startswith(
                ("compilation error", "runtime error", "#", "Templates:", "Variables:", "unknown error")
            )
        ]
        cause = "; ".join(list(dict.fromkeys(" ".join(detail.split()) for detail in details))[:2]) or str(
            error
        )
        file = (
            unquote(located.filename) if located and located.filename not in (None, "<string>") else self.path
        )
        return XevError(f"{what}: {cause}", Location(file, located.line if located else default_line, 1))

    def apply(self, root: Element) -> Element:
        """The result may hold requests for rules, which `fulfil` runs."""
        try:
            with numbered_loops(root), self._respelling.applied(root):
                flags = {"xevHasInitHook": self._has_init_hook, EXAMPLES_RAN: self.examples is not None}
                parameters: dict[str, Any] = {name: str(int(flag)) for name, flag in flags.items()}
                result = self._transform(root.getroottree(), **parameters)
        except XevError as error:
            error.places = error.places or [Location(self.path, 1, 1)]
            raise
        except etree.XSLTError as error:
            error.error_log = self._transform.error_log
            raise self._failure("the stylesheet failed", error, 1) from None
        self.messages = [entry.message for entry in self._transform.error_log]
        new_root = result.getroot()
        if new_root is None or new_root.tag != "SgSourceFile":
            raise XevError(
                "the stylesheet's result is not an SgSourceFile",
                Location(self.path, 1, 1),
                'import "identity.xsl"',
            )
        self._respelling.undo(new_root)
        restore_first_loops(tidy(new_root))
        return new_root
