"""What every language's reader and printer do alike with a file's lines."""

from pathlib import PurePath

from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.text import BOM, decode, encode, escape_attribute, escape_content
from xevolver.tree.vocabulary import LAYOUT_VERSION, ROSE_FORMAT, CommentType, Element

_BLANK = CommentType.BLANK
_MOST_MEBIBYTES = 64
"""A tree takes about a hundred times the memory of its source."""


def split_lines(text: str, name: str, is_part: bool = False) -> tuple[list[str], str]:
    """The file's lines, and the root's attributes, which say how to join them again.

    A part of a file has been through here before, so any CR that it has left is its own.
    """
    if len(text) > _MOST_MEBIBYTES << 20:
        raise XevError(f"the file is larger than {_MOST_MEBIBYTES} MiB", Location(line=1), "split it")
    if text.startswith(("\uf7ff\uf7fe", "\uf7fe\uf7ff")):
        raise XevError(
            "the file is UTF-16, which compilers do not read", Location(line=1), "save it as UTF-8"
        )
    has_bom, text = text.startswith(BOM), text.removeprefix(BOM)
    is_crlf = not is_part and "\r\n" in text and text.count("\r\n") == text.count("\n")
    lines = (text.replace("\r\n", "\n") if is_crlf else text).split("\n")
    file = escape_attribute(decode(PurePath(name).name.encode("utf-8", "surrogateescape")))
    head = f' file="{file}" version="{ROSE_FORMAT}" format="{ROSE_FORMAT}" layout="{LAYOUT_VERSION}"'
    head += ' bom="1"' * has_bom + ' crlf="1"' * is_crlf + ' last_newline="0"' * bool(lines[-1])
    return lines if lines[-1] else lines[:-1], head


def ending_like(text: str, neighbour: str) -> str:
    """In a file of mixed line ends, new lines end as the one before does."""
    if not neighbour.endswith("\r"):
        return text
    return text.replace("\r\n", "\n").removesuffix("\r").replace("\n", "\r\n") + "\r"


def join_lines(lines: list[str], root: Element) -> bytes:
    text = "\n".join(lines) + ("\n" if lines and root.get("last_newline") != "0" else "")
    if root.get("crlf") == "1":
        text = text.replace("\n", "\r\n")
    return encode(BOM * (root.get("bom") == "1") + text)


def comment_xml(type: int, text: str, line: int, position: str, extra: str = "") -> str:
    """A comment, cpp or blank line. `extra` is further attributes."""
    head = f'<PreprocessingInfo pos="{position}" type="{int(type)}" line="{line}"{extra}'
    if type != _BLANK:
        return f"{head}>{escape_content(text)}</PreprocessingInfo>"
    # In an attribute, where stripping white space from the XML cannot reach it.
    return f'{head} blanks="{escape_attribute(text)}"/>' if text else f"{head}/>"
