"""A stylesheet from the original's JSON, which says what each directive does to the statement after it."""

import json
import re
from dataclasses import dataclass
from typing import Any

from lxml import etree

from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.regex import regex
from xevolver.tree.vocabulary import Element

XSL = "http://www.w3.org/1999/XSL/Transform"
_ANY = "*"
_TEXTS = ("target", "insert-before", "insert-after", "replace")
_NAME = regex(r"[A-Za-z_][\w.-]*", re.A)
_NOT_XML = regex("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class NotAnObject(XevError):
    """The original has an exit status for it."""


@dataclass(frozen=True)
class _Definition:
    directive: str
    texts: dict[str, str]
    steps: list[tuple[str, dict[str, str]]]

    @property
    def target(self) -> str:
        return self.texts.get("target") or _ANY


def generate(data: bytes, path: str) -> bytes:
    definitions = _Reader(data, path).definitions()
    root = etree.Element(
        f"{{{XSL}}}stylesheet",
        {"version": "1.0", "exclude-result-prefixes": "exsl"},
        {"xsl": XSL, "exsl": "http://exslt.org/common"},
    )
    _add(root, "import", href="libCHiLL.xsl")
    for_any = [definition for definition in definitions if definition.target == _ANY]
    for target in sorted({definition.target for definition in definitions}):
        own = [definition for definition in definitions if definition.target == target]
        choice = _add(_add(root, "template", match=target), "choose")
        for definition in own if target == _ANY else own + for_any:
            found = f"preceding-sibling::*[1]/SgPragma/@pragma = {_quoted(definition.directive)}"
            _act(_add(choice, "when", test="true()" if definition.directive == _ANY else found), definition)
        _descend(_add(choice, "otherwise"))
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _add(parent: Element, tag: str, /, **attributes: str) -> Element:
    return etree.SubElement(parent, f"{{{XSL}}}{tag}", attributes)


def _descend(parent: Element) -> None:
    """Not `apply-imports`, whose extra level would leave too few for a long sum."""
    copy = _add(parent, "copy")
    _add(copy, "copy-of", select="@*")
    _add(copy, "apply-templates")


def _quoted(text: str) -> str:
    """XPath has no escapes."""
    if "'" not in text or '"' not in text:
        return f'"{text}"' if "'" in text else f"'{text}'"
    return "concat('" + text.replace("'", "', \"'\", '") + "')"


def _pass(call: Element, values: dict[str, str]) -> Element:
    for name, value in values.items():
        _add(call, "with-param", name=name, select=_quoted(value))
    return call


def _act(parent: Element, definition: _Definition) -> None:
    texts = definition.texts
    around = {side: texts[f"insert-{side}"] for side in ("before", "after") if texts.get(f"insert-{side}")}
    if around:
        parent = _add(
            _pass(_add(parent, "call-template", name="xevSurround"), around), "with-param", name="result"
        )
    if "replace" in texts:
        _pass(_add(parent, "call-template", name="xevReplace"), {"text": texts["replace"]})
    elif not definition.steps:
        _descend(parent)
    else:
        source = "."
        for number, (mode, parameters) in enumerate(definition.steps, 1):
            is_last = number == len(definition.steps)
            holder = parent if is_last else _add(parent, "variable", name=f"step{number}")
            _pass(_add(holder, "apply-templates", select=source, mode=mode), parameters)
            source = f"exsl:node-set($step{number})/node()"


class _Reader:
    """As in the original, keys count in alphabetical order, not in the file's."""

    def __init__(self, data: bytes, path: str) -> None:
        self.text = data.decode("utf-8-sig", "replace")
        self.path = path
        self.directive = ""
        """The one whose definition is being read."""

    def _error(self, cause: str, key: str) -> XevError:
        """Located at the key, sought from the start of its definition."""
        position = 0
        for word in (self.directive, key):
            position = max(self.text.find(json.dumps(word, ensure_ascii=False), position), position)
        return XevError(cause, self._location(position))

    def _location(self, position: int) -> Location:
        *above, left = self.text[:position].split("\n")
        return Location(self.path, len(above) + 1, len(left) + 1, self.text.split("\n")[len(above)])

    def definitions(self) -> list[_Definition]:
        try:
            root = json.loads(self.text)
        except json.JSONDecodeError as error:
            raise XevError(f"broken JSON: {error.msg.lower()}", self._location(error.pos)) from None
        except (RecursionError, ValueError):
            raise XevError("broken JSON: it is too deep, or a number too long", self._location(0)) from None
        if not isinstance(root, dict):
            raise NotAnObject("the JSON must be an object with directives as keys", self._location(0))
        return [self._definition(directive, root[directive]) for directive in sorted(root)]

    def _definition(self, directive: str, value: Any) -> _Definition:
        self.directive = directive
        texts: dict[str, str] = {}
        steps: list[tuple[str, dict[str, str]]] = []
        for key, item in self._items(value, f"the definition of {directive}", directive):
            if key in _TEXTS:
                texts[key] = self._scalar(item, key)
            elif key == "rules":
                if not isinstance(item, list):
                    raise self._error("rules must be an array", key)
                steps += (self._step(*pair) for rule in item for pair in self._items(rule, "a rule", key))
            elif isinstance(item, dict):
                steps.append(self._step(key, item))
            else:
                raise self._error(
                    f"{key} is neither a mode with an object nor rules, {', '.join(_TEXTS)}", key
                )
        return _Definition(self._scalar(directive, directive), texts, steps)

    def _items(self, value: Any, what: str, key: str) -> list[tuple[str, Any]]:
        if not isinstance(value, dict):
            raise self._error(f"{what} must be an object", key)
        return sorted(value.items())

    def _step(self, mode: str, value: Any) -> tuple[str, dict[str, str]]:
        parameters = {n: self._scalar(v, n) for n, v in self._items(value, f"the value of {mode}", mode)}
        for name in (mode, *parameters):
            if not _NAME.fullmatch(name):
                raise self._error(f"{name!r} cannot name a mode or a parameter", name)
        return mode, parameters

    def _scalar(self, value: Any, key: str) -> str:
        if type(value) not in (str, int, float):
            raise self._error(f"{key} must be a string or a number", key)
        text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
        if _NOT_XML.search(text):
            raise self._error("XML cannot hold a control character", key)
        return text
