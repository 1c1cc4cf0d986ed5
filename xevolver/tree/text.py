"""Bytes to text that XML can hold, and back.

Control characters and bytes that are not UTF-8 become U+F700 plus the byte. Characters that were in
that range already are spelt as their own bytes, so the mapping loses nothing.
"""

import re

from xevolver.tree.regex import regex

_BASE = 0xF700
_UNSAFE = regex("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\uf700-\uf7ff\ufffe\uffff]")
_ESCAPED = regex("[\uf700-\uf7ff]+")

BOM = "\ufeff"
BLANKS = " \t\r\uf70b\uf70c\uf71a"
"""What separates tokens, with the escaped vertical tab, form feed and DOS end-of-file mark."""


def _escape(match: re.Match[str]) -> str:
    return "".join(chr(_BASE + byte) for byte in match[0].encode("utf-8", "surrogateescape"))


def _unescape(match: re.Match[str]) -> str:
    return bytes(ord(char) - _BASE for char in match[0]).decode("utf-8", "surrogateescape")


def decode(data: bytes) -> str:
    return _UNSAFE.sub(_escape, data.decode("utf-8", "surrogateescape"))


def encode(text: str) -> bytes:
    return (text if text.isascii() else _ESCAPED.sub(_unescape, text)).encode("utf-8", "surrogateescape")


def bytewise(text: str) -> str:
    """The same bytes, as one character each."""
    return _UNSAFE.sub(_escape, encode(text).decode("ascii", "surrogateescape"))


def width(text: str) -> int:
    """Columns as compilers count them: one for each byte."""
    return len(text) if text.isascii() else len(encode(text))


def fitting(text: str, columns: int) -> int:
    """How many characters of the text fit in so many columns."""
    count = min(len(text), columns)
    while width(text[:count]) > columns:
        count -= 1
    return count


def escape_content(text: str) -> str:
    """The text as the content of an XML element."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("\r", "&#13;")


def escape_attribute(text: str) -> str:
    """The text as an XML attribute value between double quotes."""
    return escape_content(text).replace('"', "&quot;").replace("\n", "&#10;").replace("\t", "&#9;")
