"""Parse a statement by its shape: placeholders stand for its names, numbers and expressions.

Each shape goes through fparser once, and its XML becomes a template for every statement of that shape.
Words that may be keywords stay in the shape. When in doubt, the statement itself is parsed.
"""

import re
from functools import cache, lru_cache

from xevolver.fortran.grammar.atoms import ATOM, LOGICAL, Atoms
from xevolver.fortran.grammar.execution import EXECUTION
from xevolver.fortran.grammar.input_output import INPUT_OUTPUT
from xevolver.fortran.grammar.library import NoMatch
from xevolver.fortran.grammar.markup import Parsed
from xevolver.fortran.grammar.specification import OTHER_ATTRIBUTES, SPECIFICATION
from xevolver.fortran.grammar.units import UNITS
from xevolver.fortran.lexical import DOTTED, NAME, NUMBER, STRING, bracket_depth, groups, split_list

_CONVERTERS = UNITS | SPECIFICATION | EXECUTION | INPUT_OUTPUT
_KEYWORDS = OTHER_ATTRIBUTES | frozenset(
    """allocatable assignment asynchronous bind byte character class codimension complex concurrent
    dimension double external in inout integer intent intrinsic logical non_intrinsic only
    operator optional out parameter pointer precision private protected public read real save
    target then type value volatile while write""".split()
)
_ALL_EXPRESSIONS = frozenset({"assignment", "print", "return", "stop", "error stop"})
_BRACKETS_HOLD_EXPRESSIONS = frozenset(
    (
        "allocate,arithmetic if,associate,case,close,deallocate,dimension,do,else if,else where,forall,if,"
        "inquire,lock,nullify,open,parameter,read,select case,select rank,select type,sync images,unlock,"
        "where,write"
    ).split(",")
)
_TOKENS_ONLY = frozenset({"common", "data", "go to", "use"})
_SHAPED = _ALL_EXPRESSIONS | _BRACKETS_HOLD_EXPRESSIONS | _TOKENS_ONLY | {"call", "declaration"}

_PIECE = re.compile(r"(?:[^,:=<>/]|[<>/=]=|[</]|(?<!=)>)++")
_PLAIN = re.compile(rf"{NAME}|\d+|\*|{ATOM}")
_TOKEN = re.compile(
    rf"(?!{LOGICAL}){DOTTED}|{LOGICAL}|({ATOM})|({NAME})(\s*=(?![=>]))?|(\*\s*\d\d?(?![\w.]))|({NUMBER})"
)
# A placeholder is `y$n` for an atom, `x$n` for a name, and `7nnnn` or `7nnnn.5` for a number.
_SLOT = re.compile(r'<SgVarRefExp name="y\$(\d+)"/>|x\$(\d+)|7(?<="7)(\d{4})(?:\.5)?(?=")')
_LEFT_OVER = re.compile(r"\$(?<=[xyXY]\$)\d|7\d{4}")
_ENTITY_NAME = re.compile(NAME)
_ENTITY_START = '<SgInitializedName name="'
_MOST_SLOTS = 9999
_MOST_ATOMS = 200_000
_DIRECT_DEPTH = 5
"""fparser takes exponential time in the nesting of brackets, so a doubtful statement may not nest deeper."""

_atoms = Atoms()


def parse_directly(kind: str, rest: str) -> Parsed | None:
    """The statement's own text through the grammar. None if that rejects it."""
    try:
        return _CONVERTERS[kind](rest) if kind in _CONVERTERS else None
    except (NoMatch, RecursionError, ValueError):
        return None


@lru_cache(maxsize=1 << 16)
def parse(kind: str, rest: str) -> Parsed | None:
    if len(_atoms.xml) > _MOST_ATOMS:
        _atoms.clear()
    try:
        if parsed := (kind == "declaration" and _parse_by_entity(rest)) or _parse_by_shape(kind, rest):
            return parsed
    except (NoMatch, ValueError):
        pass
    return parse_directly(kind, rest) if bracket_depth(rest) <= _DIRECT_DEPTH or kind == "format" else None


def _parse_by_entity(declaration: str) -> Parsed | None:
    """Lists come in every length, but most of their entities differ only in name."""
    head, _, listed = declaration.partition("::")
    if not listed or head.count("(") != head.count(")") or "[" in head:
        return None
    parsed, entities = None, []
    for entity in split_list(listed):
        name = _ENTITY_NAME.match(entity)
        parsed = name and _nameless(head, entity[name.end() :])
        if not name or not parsed:
            return None
        entities.append(f"{_ENTITY_START}{name[0]}{parsed.children}")
    return parsed and Parsed(parsed.tag, parsed.attributes, "".join(entities))


@lru_cache(maxsize=1 << 14)
def _nameless(head: str, after_name: str) -> Parsed | None:
    """The declaration of one entity, whose XML is cut off up to the end of its name."""
    parsed = _parse_by_shape("declaration", f"{head}::x{after_name}")
    return parsed and Parsed(parsed.tag, parsed.attributes, parsed.children[len(_ENTITY_START) + 1 :])


def _parse_by_shape(kind: str, rest: str) -> Parsed | None:
    skeleton = _skeleton(kind, rest)
    if skeleton is None:
        return None
    values: list[str] = []
    keeps_keyword_names = kind not in ("assignment", "declaration", "do", "parameter")

    def placeholder(token: re.Match[str]) -> str:
        atom, name, equals, _, number = token.groups()
        slot = len(values)
        if atom:
            values.append(_atoms.xml[atom])
            return f" y${slot} "
        is_specifier = equals and keeps_keyword_names and "$" not in name
        if name and name.lower() not in _KEYWORDS and not is_specifier:
            values.append(name)
            return f"x${slot}{equals or ''}"
        if number and "_" not in number and (number[0] != "0" or not number[1:].isdecimal()):
            values.append(number)
            return f"7{slot:04}" if number.isdecimal() else f"7{slot:04}.5"
        return token[0]

    shape = _TOKEN.sub(placeholder, skeleton)
    template = _template(kind, shape) if len(values) <= _MOST_SLOTS else None
    return Parsed(*template.format(*values).split("\0")) if template else None


@cache
def _template(kind: str, shape: str) -> str | None:
    parsed = parse_directly(kind, shape.strip())
    if parsed is None:
        return None
    template = _SLOT.sub(lambda slot: f"{{{int(slot[slot.lastindex or 0])}}}", "\0".join(parsed))
    return None if _LEFT_OVER.search(template) else template


def _skeleton(kind: str, rest: str) -> str | None:
    """The statement with atoms for its expressions. None for kinds too rare to have shapes."""
    if kind not in _SHAPED:
        return None
    if "@" in rest and "@" in re.sub(STRING, "", rest):
        raise NoMatch(rest)
    if "'" in rest or '"' in rest:
        rest = _atoms.hide_strings(rest)
    if "\t" in rest or "\r" in rest:
        rest = " ".join(rest.split())
    if kind in _ALL_EXPRESSIONS:
        return _expressions(rest)
    if kind in _TOKENS_ONLY:
        return rest
    if kind == "call":
        return _call(rest)
    if kind == "declaration":
        is_initialised = "=" in rest.partition("::")[2]
        return ",".join(map(_initialised, split_list(rest))) if is_initialised else _in_brackets(rest)
    if kind == "do":
        return _initialised(rest)
    if kind in ("read", "write"):
        end = next(groups(rest), (0, 0))[1] if rest.startswith("(") else 0
        return _in_brackets(rest[:end]) + _expressions(rest[end:])
    return _in_brackets(rest)


def _atom_for(piece: re.Match[str]) -> str:
    return piece[0] if _PLAIN.fullmatch(piece[0]) else _atoms.atom_of(piece[0])


def _expressions(code: str) -> str:
    return _PIECE.sub(_atom_for, _atoms.fold(code))


def _in_brackets(code: str) -> str:
    pieces: list[str] = []
    position = 0
    for start, end in groups(code):
        pieces += code[position : start + 1], _expressions(code[start + 1 : end - 1])
        position = end - 1
    return "".join(pieces) + code[position:]


def _initialised(code: str) -> str:
    """Code whose expressions are in brackets, or follow an `=` outside them."""
    position = 0
    for start, end in [*groups(code), (len(code), len(code))]:
        equals = code.find("=", position, start)
        if equals >= 0:
            return _in_brackets(code[:equals]) + _expressions(code[equals:])
        position = end
    return _in_brackets(code)


def _call(code: str) -> str:
    """The whole argument list is one atom."""
    start, end = [(0, 0), *groups(code)][-1]
    if end != len(code):
        return _atoms.fold(code)
    arguments = "".join(_atoms.arguments(_atoms.fold(code[start + 1 : -1])))
    return _atoms.fold(code[:start]) + (f"({_atoms.add(arguments)})" if arguments else "")
