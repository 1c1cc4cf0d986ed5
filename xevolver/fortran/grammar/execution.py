"""Executable statements, and the headers of constructs, as XML text."""

import re
from collections.abc import Callable
from functools import partial

from xevolver.fortran.grammar import markup
from xevolver.fortran.grammar.expressions import (
    binary,
    convert,
    each,
    expression,
    optional,
    subscripted,
    type_spec,
)
from xevolver.fortran.grammar.library import Node, NoMatch, listed, match
from xevolver.fortran.grammar.markup import NULL, Parsed, element, expression_list, statement, variable
from xevolver.fortran.grammar.specification import scalar_type, take_name
from xevolver.fortran.lexical import KEYWORD_VALUE, NAME, split_list, squeeze, take_group

_DO = re.compile(r"(\d*)[\s,]*(.*)")
_CALLEE = re.compile(r'<SgVarRefExp (name="[^"]*")/>(?=(?:</SgDotExp>)?$)')


def _test(node: Node) -> str:
    return element("SgExprStatement", convert(node))


def _assignment(text: str) -> Parsed:
    try:
        target, _, value = match("Assignment_Stmt", text).items
        return statement("SgExprStatement", binary("=", convert(target), convert(value)))
    except NoMatch:
        target, bounds, value = match("Pointer_Assignment_Stmt", text).items
        pointer = convert(target) if bounds is None else subscripted(target, bounds)
        return statement("SgExprStatement", binary("=>", pointer, convert(value)))


def _call(text: str) -> Parsed:
    designator, arguments = match("Call_Stmt", f"call {text}").items
    callee, count = _CALLEE.subn(r'<SgFunctionRefExp \1 kind="2"/>', convert(designator))
    if not count:
        raise NoMatch(text)
    return statement(
        "SgExprStatement", element("SgFunctionCallExp", callee, expression_list(*each(arguments)))
    )


def _do(text: str) -> Parsed:
    split = _DO.fullmatch(text)
    assert split
    label, control = split[1] and str(int(split[1])), split[2]
    if re.match(r"concurrent\s*\(", control, re.I):
        return _concurrent(control[len("concurrent") :], elabel=label, concurrent=True)
    if not control:
        return statement("SgFortranDo", NULL * 3, style=0, elabel=label)
    condition, counter, *_ = match("Loop_Control", control).items
    if condition is not None:
        return statement("SgWhileStmt", _test(condition), elabel=label)
    index, bounds = counter
    start, stop, step = [*map(convert, bounds), NULL][:3]
    return statement("SgFortranDo", binary("=", convert(index), start), stop, step, style=0, elabel=label)


def _concurrent(text: str, **values: markup.Value) -> Parsed:
    """The header of FORALL or DO CONCURRENT. fparser lacks its index type and its locality clauses."""
    header, rest = take_group(text)
    index_type, colons, ranges = (header or "").partition("::")
    triplets, mask = match("Forall_Header", f"({ranges if colons else header})").items
    items = [
        binary("=", convert(triplet.items[0]), markup.triplet(*map(optional, triplet.items[1:])))
        for triplet in listed(triplets)
    ]
    last = [scalar_type(index_type.strip())] if colons else []
    while rest:
        kind, rest = take_name(rest)
        names, rest = take_group(rest)
        if not names or kind.lower() not in ("local", "local_init", "shared", "default", "reduce"):
            raise NoMatch(text)
        operator, _, names = squeeze(names).rpartition(":")
        members = [] if kind.lower() == "default" else [expression(name) for name in names.split(",")]
        last.append(element("XevLocality", *members, kind=kind.lower(), operator=operator))
    children = expression_list(*items, optional(mask) or "")
    return Parsed("SgForAllStatement", markup.attributes(**values), children, "".join(last))


def _if(text: str) -> Parsed:
    return statement("SgIfStmt", _test(match("If_Then_Stmt", f"if {text}").items[0]))


def _else_if(text: str) -> Parsed:
    condition, name = match("Else_If_Stmt", f"else if {text}").items
    return statement("SgIfStmt", _test(condition), construct=str(name or ""))


def _else_where(text: str) -> Parsed:
    mask, name = take_group(text)
    condition = NULL if mask is None else expression(mask)
    return statement("SgElseWhereStatement", condition, construct=_construct_name(name))


def _construct_name(text: str) -> str:
    return text and str(match("Name", text))


def _select(tag: str, text: str) -> Parsed:
    """SELECT TYPE, or SELECT RANK, which fparser lacks but which reads the same."""
    name, selector = match("Select_Type_Stmt", f"select type {text}").items
    return statement(tag, _test(selector), name=str(name or ""))


def _case(text: str) -> Parsed:
    selector, name = match("Case_Stmt", f"case {text}").items
    return statement("SgCaseOptionStmt", expression_list(*each(selector.items[0])), construct=str(name or ""))


def _type_guard(kind: str, text: str) -> Parsed:
    _, guarded, name = match("Type_Guard_Stmt", f"{kind} is {text}").items
    return statement("XevTypeGuard", type_spec(guarded), kind=kind, construct=str(name or ""))


def _rank_guard(text: str) -> Parsed:
    rank, name = take_group(text)
    value = markup.ASTERISK if rank == "*" else expression(rank or "")
    return statement("XevRankGuard", value, construct=_construct_name(name))


def _default(text: str) -> Parsed:
    return statement("SgDefaultOptionStmt", construct=_construct_name(text))


def _associate(text: str) -> Parsed:
    names = [
        element(
            "SgInitializedName",
            element("SgAssignInitializer", convert(association.items[2]), cast=0),
            "<SgTypeDefault/>",
            name=str(association.items[0]),
        )
        for association in listed(match("Associate_Stmt", f"associate {text}").items[1])
    ]
    return statement("SgAssociateStatement", element("SgVariableDeclaration", *names))


def _go_to(text: str) -> Parsed:
    if text.isdecimal():
        return statement("SgGotoStatement", nlabel=int(text))
    if text.startswith("("):
        labels, selector = match("Computed_Goto_Stmt", f"go to {text}").items
        return statement("SgComputedGotoStatement", expression_list(*each(labels)), convert(selector))
    name, rest = take_name(text)
    labels = each(match("Label_List", take_group(rest.lstrip(", "))[0] or "")) if rest else []
    return statement("SgAssignedGotoStatement", variable(name), expression_list(*labels))


def _assign(text: str) -> Parsed:
    found = re.fullmatch(rf"(\d+)\s*to\s*({NAME})", text, re.I)
    if not found:
        raise NoMatch(text)
    return statement("SgAssignStatement", markup.label(found[1]), variable(found[2]))


def _stop(tag: str, kind: int, text: str) -> Parsed:
    items = split_list(text)
    quiet = _options([items.pop()]) if items and re.match(r"quiet\s*=", items[-1], re.I) else []
    code = ",".join(items)
    return statement(tag, expression(code) if code else NULL, *quiet, type=kind)


def _options(items: list[str]) -> list[str]:
    """Arguments that may be `*` or have a keyword."""
    options = []
    for item in items:
        named = KEYWORD_VALUE.fullmatch(item)
        value = named[2].strip() if named else item
        xml = markup.ASTERISK if value == "*" else expression(value)
        options.append(markup.keyword_argument(named[1].lower(), xml) if named else xml)
    return options


def _allocation(tag: str, text: str) -> Parsed:
    """ALLOCATE, DEALLOCATE and NULLIFY. ROSE has a slot for `stat=`; the other options follow it."""
    inside, rest = take_group(text)
    items = split_list(inside or "")
    if rest or not items:
        raise NoMatch(text)
    type_text, colons, first = items[0].partition("::")
    typed = [type_spec(match("Type_Spec", type_text))] if colons else []
    items[0] = first.strip() if colons else items[0]
    options = {named[1].lower(): named for item in items if (named := KEYWORD_VALUE.fullmatch(item))}
    objects = [expression(item) for item in items if not KEYWORD_VALUE.fullmatch(item)]
    status = [expression(options.pop("stat")[2])] if "stat" in options else []
    return statement(
        tag, expression_list(*objects), *status, *_options([o[0] for o in options.values()]), *typed
    )


def _image_control(tag: str, text: str) -> Parsed:
    inside, rest = take_group(text)
    if rest:
        raise NoMatch(text)
    return statement(tag, expression_list(*_options(split_list(inside or ""))))


def _arithmetic_if(text: str) -> Parsed:
    return statement(
        "SgArithmeticIfStatement", *map(convert, match("Arithmetic_If_Stmt", f"if {text}").items)
    )


def _bare(tag: str, text: str, **values: markup.Value) -> Parsed:
    if text:
        raise NoMatch(text)
    return statement(tag, **values)


def _enum(text: str) -> Parsed:
    match("Enum_Def_Stmt", f"enum {text}")
    return Parsed("SgEnumDeclaration", ' name="" unnamed="1"')


def _only_item(rule: str, keyword: str, text: str) -> Node:
    return match(rule, f"{keyword} {text}").items[0]


EXECUTION: dict[str, Callable[[str], Parsed]] = {
    "allocate": partial(_allocation, "SgAllocateStatement"),
    "arithmetic if": _arithmetic_if,
    "assign": _assign,
    "assignment": _assignment,
    "associate": _associate,
    "block": partial(_bare, "XevBlockStatement"),
    "call": _call,
    "case": _case,
    "case default": _default,
    "class default": _default,
    "class is": partial(_type_guard, "class"),
    "contains": partial(_bare, "SgContainsStatement"),
    "continue": partial(_bare, "SgLabelStatement"),
    "critical": partial(_image_control, "XevCriticalStatement"),
    "cycle": lambda text: statement("SgContinueStmt", slabel=_construct_name(text)),
    "deallocate": partial(_allocation, "SgDeallocateStatement"),
    "do": _do,
    "else if": _else_if,
    "else where": _else_where,
    "enum": _enum,
    "error stop": partial(_stop, "SgProcessControlStatement", 3),
    "exit": lambda text: statement("SgBreakStmt", slabel=_construct_name(text)),
    "forall": _concurrent,
    "go to": _go_to,
    "if": _if,
    "lock": partial(_image_control, "SgLockStatement"),
    "nullify": partial(_allocation, "SgNullifyStatement"),
    "pause": partial(_stop, "SgStopOrPauseStatement", 2),
    "rank": _rank_guard,
    "rank default": _default,
    "return": lambda text: statement("SgReturnStmt", text and expression(text)),
    "select case": lambda text: statement(
        "SgSwitchStatement", _test(_only_item("Select_Case_Stmt", "select case", text))
    ),
    "select rank": partial(_select, "XevSelectRank"),
    "select type": partial(_select, "XevSelectType"),
    "sequence": partial(_bare, "XevSequenceStatement"),
    "stop": partial(_stop, "SgStopOrPauseStatement", 1),
    "sync all": partial(_image_control, "SgSyncAllStatement"),
    "sync images": partial(_image_control, "SgSyncImagesStatement"),
    "sync memory": partial(_image_control, "SgSyncMemoryStatement"),
    "sync team": partial(_image_control, "SgSyncTeamStatement"),
    "type is": partial(_type_guard, "type"),
    "unlock": partial(_image_control, "SgUnlockStatement"),
    "where": lambda text: statement(
        "SgWhereStatement", convert(_only_item("Where_Construct_Stmt", "where", text))
    ),
}
