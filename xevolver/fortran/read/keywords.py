"""Tell what kind of statement a piece of code is, from its leading keyword alone.

Keywords are not reserved, and blanks mean nothing in fixed form, so assignments are ruled out first.
"""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from xevolver.fortran.lexical import (
    NAME,
    STRING,
    TYPE_WORDS,
    group_end,
    split_list,
    split_prefixes,
    squeeze,
    take_group,
)


class Classified(NamedTuple):
    kind: str
    """The keyword phrase in lower case, `assignment`, or `unknown`."""
    rest: str
    name: str = ""
    """The construct name before a colon."""


ENDED = (
    "associate,block data,block,critical,do,enum,forall,function,if,interface,module,procedure,"
    "program,select,submodule,subroutine,type,where"
).split(",")
_PHRASES = [
    *TYPE_WORDS,
    *(f"end {word}" for word in ENDED),
    *(
        "abstract interface,allocatable,allocate,assign,associate,asynchronous,attributes,backspace,bind,"
        "block data,block,call,case default,case,class default,class is,class,close,codimension,common,"
        "contains,contiguous,continue,critical,cycle,data,deallocate,dimension,do,else if,else where,else,"
        "end file,end,entry,enumerator,enum,equivalence,error stop,exit,external,final,flush,forall,"
        "format,generic,go to,if,implicit,import,include,inquire,intent,interface,intrinsic,lock,"
        "module procedure,module,namelist,nullify,open,optional,parameter,pause,pointer,print,private,"
        "procedure,program,protected,public,rank default,rank,read,return,rewind,save,select case,"
        "select rank,select type,sequence,stop,submodule,sync all,sync images,sync memory,sync team,target,"
        "type is,type,unlock,use,value,volatile,wait,where,write"
    ).split(","),
]
_PHRASE_BY_LETTERS = {phrase.replace(" ", ""): phrase for phrase in _PHRASES}

_NAME = re.compile(rf"{NAME}\s*")
_COMPONENT = re.compile(rf"%\s*{NAME}\s*")
_CONSTRUCT_NAME = re.compile(rf"({NAME})\s*:(?!:)\s*")
_PROCEDURE = re.compile(rf"(subroutine|function)(\s*)({NAME})", re.I)
_PROCEDURE_AFTER_MACRO = re.compile(rf"\b(subroutine|function)\s+{NAME}\s*(?:\(|$)", re.I)
_MODULE = re.compile(rf"module\s+({NAME})", re.I)
_THEN = re.compile(rf"then\s*(?:{NAME})?", re.I)
_LEADING_DIGITS = re.compile(r"^\*?\d+")


@cache
def _keyword_pattern(fixed: bool) -> re.Pattern[str]:
    """For code in lower case. It is slow to compile, and most runs need it for one form only."""
    phrases = "|".join(phrase.replace(" ", r"\s*") for phrase in sorted(_PHRASES, key=len, reverse=True))
    return re.compile(phrases if fixed else rf"(?:{phrases})(?![\w$])", re.ASCII)


@lru_cache(maxsize=1 << 16)
def classify(code: str, fixed: bool, between_procedures: bool = False) -> Classified:
    """`between_procedures` says that a procedure may start here: `REALFUNCTIONF(X)` depends on it."""
    if not code.isascii() and not re.sub(STRING, "", code).isascii():
        return Classified("unknown", code)
    if fixed:
        # Without its blank, `MODULE PROCEDURES` would read as `MODULE PROCEDURE S`.
        if between_procedures and (module := _MODULE.fullmatch(code)):
            return Classified("module", module[1])
        code = squeeze(code)
    name = ""
    if match := _CONSTRUCT_NAME.match(code):
        name, code = match[1], code[match.end() :]
    elif "=" in code and _is_assignment(code):
        return Classified("assignment", code)
    lower = code.lower()
    may_be_header = (between_procedures or not fixed) and ("subroutine" in lower or "function" in lower)
    if may_be_header and (header := _procedure_header(code, fixed)):
        return header
    match = _keyword_pattern(fixed).match(lower)
    if not match:
        after_macro = between_procedures and _PROCEDURE_AFTER_MACRO.search(code)
        return Classified(after_macro[1].lower() if after_macro else "unknown", code)
    kind, rest = _PHRASE_BY_LETTERS["".join(match[0].split())], code[match.end() :].lstrip()
    if fixed and (kind == "do" or kind in TYPE_WORDS):
        rest = _LEADING_DIGITS.sub(r"\g<0> ", rest)
    return Classified(*_refine(kind, rest, code), name)


def _refine(kind: str, rest: str, code: str) -> tuple[str, str]:
    if kind in ("if", "where", "forall"):
        condition, action = take_group(rest)
        if condition is None:
            return "unknown", code
        if kind == "if" and action[:1].isdecimal():
            return "arithmetic if", rest
        is_construct = _THEN.fullmatch(action) if kind == "if" else not action
        return (kind if is_construct else f"{kind} statement"), rest
    if kind in ("type is", "class is") and not rest.startswith("("):
        return "type", code[4:].lstrip()
    if kind == "type" and not rest.startswith("("):
        # DEC's `type *, x` prints.
        return ("type" if re.match(r"[A-Za-z_,:]", rest) else "unknown"), rest
    if kind in TYPE_WORDS or kind in ("type", "class"):
        return "declaration", f"{kind} {rest}"
    if kind in ("end", "block") and rest:
        return "unknown", code
    return kind, rest


def _is_assignment(code: str) -> bool:
    match = _NAME.match(code)
    if not match:
        return False
    position = match.end()
    while code[position : position + 1] in ("(", "[", "%", " "):
        if code[position] == " ":
            position += 1
        elif code[position] == "%":
            match = _COMPONENT.match(code, position)
            position = match.end() if match else 0
        else:
            position = group_end(code, position)
        if not position:
            return False
    if not code.startswith("=", position) or code.startswith("==", position):
        return False
    # `DO10I=1,10` is a loop and `DO10I=1.10` an assignment.
    return code[:2].lower() != "do" or len(split_list(code[position:])) == 1


def _procedure_header(code: str, fixed: bool) -> Classified | None:
    """A SUBROUTINE or FUNCTION statement, with a blank after each word."""
    prefixes, rest = split_prefixes(code)
    match = _PROCEDURE.match(rest)
    if not match or not (fixed or match[2]):
        return None
    kind = match[1].lower()
    if kind == "function" and not rest[match.end() :].lstrip().startswith(("(", "*")):
        return None
    return Classified(kind, " ".join([*prefixes, kind, rest[match.start(3) :]]))
