"""Finish a tree with what only declarations can tell: which `f(x)` is a call, and the types of dummies."""

from copy import copy
from functools import cache

from lxml import etree

from xevolver.fortran.declared import base_name, statement_list
from xevolver.fortran.intrinsics import PURE_FUNCTIONS
from xevolver.fortran.scopes import SCOPING, Scope, Scopes
from xevolver.tree.legacy import is_type
from xevolver.tree.vocabulary import INDEXED, NULL, PROGRAM_UNITS, Element


def resolve_file(root: Element, scopes: Scopes) -> None:
    units = list(root.iter(*SCOPING))
    for unit in units:
        if unit.tag == "SgModuleStatement" and statement_list(unit).find("SgExprStatement") is None:
            continue
        scope = scopes.of(unit)
        for assignment in scope.declared.leading_assignments:
            symbol = scope.lookup(base_name(assignment))
            if symbol is None or "statement function" in symbol.flags:
                assignment.tag = "SgStatementFunctionStatement"
        if unit.tag == "SgProcedureHeaderStatement":
            for header in (unit, *statement_list(unit).iterchildren("SgEntryStatement")):
                _type_signature(header, scope)
    # Inner units come later, so each reference is left with its innermost one.
    holders = {reference: unit for unit in (root, *units) for reference in unit.iter(INDEXED)}
    is_array = cache(_is_array)
    for reference, unit in holders.items():
        scope = scopes.of(unit) if unit.tag in PROGRAM_UNITS else scopes.at(reference)
        if not is_array(reference[0].get("name", ""), scope):
            _resolve(reference, scope)


def resolve_calls(element: Element, scope: Scope) -> None:
    """For code that lies in one scope."""
    for reference in list(element.iterdescendants(INDEXED)):
        if not _is_array(reference[0].get("name", ""), scope):
            _resolve(reference, scope)


def _is_array(name: str, scope: Scope) -> bool:
    """Or taken for one, where its declaration is not to be had."""
    symbol = scope.lookup(name) if name else None
    if symbol is None:
        return False
    is_unknown = "unknown" in symbol.flags and name.lower() not in PURE_FUNCTIONS
    return is_unknown or symbol.shape is not None or "associate" in symbol.flags


def _resolve(reference: Element, scope: Scope) -> None:
    name = reference[0]
    if name.tag != "SgVarRefExp":
        return
    spelling = name.get("name", "")
    symbol = scope.lookup(spelling)
    ancestors = reference.iterancestors()
    parent = next(ancestors)
    is_target = parent.tag in ("SgAssignOp", "SgPointerAssignOp") and parent[0] is reference
    if is_target and next(ancestors).tag != "SgStatementFunctionStatement":
        return
    if parent.tag == "SgDotExp" and (symbol is None or parent[1] is reference):
        return
    if reference[1].find("SgSubscriptExpression") is not None:
        return
    if symbol is not None and "type" in symbol.flags and "procedure" not in symbol.flags:
        reference.tag = "SgConstructorInitializer"
        reference.remove(name)
        etree.SubElement(reference, "SgClassType", name=spelling, type="1")
    else:
        reference.tag, name.tag = "SgFunctionCallExp", "SgFunctionRefExp"


def _type_signature(header: Element, scope: Scope) -> None:
    """ROSE repeats each dummy's full type, and the result's, in the header."""
    slots = [(name, name.get("name", "")) for name in header.iterfind("SgFunctionParameterList/*")]
    if header.get("typed") == "0" or header.tag == "SgEntryStatement":
        result = header.get("result") or header.get("name", "")
        slots += [(holder, result) for holder in (header, *header.iterchildren("SgInitializedName"))]
    for holder, name in slots:
        placeholder = holder[0] if holder is not header else next(child for child in holder if is_type(child))
        if placeholder.tag != "SgTypeDefault":
            continue
        symbol = scope.symbol(name)
        scalar = scope.type_of(symbol)
        if scalar is None:
            continue
        if symbol.shape is None:
            holder.replace(placeholder, copy(scalar))
        else:
            placeholder.tag = "SgArrayType"
            placeholder.set("rank", str(len(symbol.shape)))
            placeholder.extend([copy(scalar), copy(symbol.shape)])
            etree.SubElement(placeholder, NULL)
