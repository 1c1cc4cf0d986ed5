"""The numeric code of a character constant."""

import re

from xevolver.tree.text import encode

_PIECE = re.compile(r"\\(?:([0-7]{1,3})|[xuU]([\da-fA-F]+)|(.))|(.)", re.S)
_ESCAPES = dict(zip("abefnrtv", (7, 8, 27, 12, 10, 13, 9, 11), strict=True))


def character_code(spelling: str) -> int:
    """Several characters make one number, a byte each, as compilers have it."""
    prefix, _, content = spelling[:-1].partition("'")
    code = 0
    for octal, hexadecimal, escaped, plain in _PIECE.findall(content):
        if octal or hexadecimal:
            units = [int(octal, 8) if octal else int(hexadecimal[-8:], 16)]
        elif escaped in _ESCAPES:
            units = [_ESCAPES[escaped]]
        else:
            units = [ord(escaped or plain)] if prefix else list(encode(escaped or plain))
        for unit in units:
            code = (code << 8 | unit) & 0xFFFFFFFF
    return code
