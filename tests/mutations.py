"""Random damage to source text, to its directives, and to trees."""

import re
from copy import deepcopy

from lxml import etree

PIECES = [bytes([byte]) for byte in b"()[]'\"`&!;,:=*/%#<>@${}\\ \t\r\n\f\x00\xff0h."]
PIECES += [b"\xd9\xa3", b"\xc2\xa0", b"\xc5\xbf", b"\xc2\xb2", b"\xc2\x85", b"\xef\xbb\xbf", b"\\\n"]
PIECES += [b"\n#else\n", b"\n#endif\n", b"\n#if 0\n", b"\n#pragma x\n", b"\n#pragma xev ", b"\n!$xev "]
PIECES += [b"end", b"\nelse\n", b"::", b"\n     &", b" function ", b"9H", b"\ncontains\n"]
PIECES += [b"/*", b"//", b"/**/", b'_Pragma("x")', b"else ", b"x:"]
CLAUSES = b"begin end else at(i) at(1) innermost force version use(x) kernel skip () (0) (-1) (`i+`)".split()
CLAUSES += [b"(1:2)", b"('a')", b"(tune())", b"(tune(2,x))", b"assume(noalias(1))", b"extent('a[')", b"&"]
_DIRECTIVE = re.compile(rb"(?i)(?:\$|pragma )xev(.*)")


def mutated(data, random):
    for _ in range(random.randint(1, 3)):
        unit = random.choice([rb".", rb"\w+|\s+|.", rb"\w+|\s+|.", rb"[^\n]*\n|.+"])
        pieces = re.findall(unit, data, re.S) or [b""]
        at = random.randrange(len(pieces))
        new = random.choice([b"", random.choice(pieces), random.choice(PIECES)])
        pieces[at : at + random.choice([0, 1, 1, 3])] = [new]
        data = b"".join(pieces)
    return data


def misdirected(data, random):
    """With one directive damaged, given a further clause, or repeated before another line."""
    found = random.choice(list(_DIRECTIVE.finditer(data)))
    if random.randrange(3) == 0:
        lines = data.splitlines(keepends=True)
        lines.insert(
            random.randrange(len(lines)), data.split(b"\n")[data.count(b"\n", 0, found.start())] + b"\n"
        )
        return b"".join(lines)
    head = random.choice([found[1], found[1].partition(b"(")[0]])
    text = random.choice([mutated(found[1], random), head + b" " + random.choice(CLAUSES)])
    return data[: found.start(1)] + text + data[found.end(1) :]


def spoil(root, random):
    node, other = (
        random.choice(list(root.iter())[1:] or [etree.SubElement(root, "SgGlobal")]) for _ in range(2)
    )
    odd = random.choice(["", "x", "-1", "99", "\n", "\u00b2", "/* '"])
    match random.randrange(8):
        case 0:
            node.getparent().remove(node)
        case 1:
            node.tag = other.tag
        case 2:
            node.insert(random.randint(0, len(node)), deepcopy(other))
        case 3:
            node.attrib.clear()
        case 4:
            node[:] = []
        case 5:
            setattr(node, random.choice(["text", "tail"]), odd)
        case _:
            random.choice([node] * 9 + [root]).set(random.choice([*node.keys(), *other.keys(), "kind"]), odd)
