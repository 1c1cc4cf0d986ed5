"""Which procedure a Fortran reference or operator calls, and what other procedures can reach."""

from collections.abc import Callable

from xevolver.fortran.declared import statement_list, type_class
from xevolver.fortran.form import Form
from xevolver.fortran.intrinsics import INQUIRIES, PURE_FUNCTIONS
from xevolver.fortran.lexical import names_in
from xevolver.fortran.operators import BINARY, UNARY
from xevolver.fortran.read.reader import parse_text
from xevolver.fortran.read.resolve import resolve_file
from xevolver.fortran.scopes import Scope, Scopes
from xevolver.fortran.types import ARITHMETIC, designated, intrinsic_name, selected
from xevolver.tree.digest import seal
from xevolver.tree.expr import node
from xevolver.tree.program import Callee, Program, Purity
from xevolver.tree.symbols import Symbol
from xevolver.tree.vocabulary import BEFORE, COMMENT, UNPARSED, Element

_DEFINITIONS = ("SgProcedureHeaderStatement", UNPARSED)
_SPELLINGS = {tag: spelling for spelling, (tag, _) in (*BINARY.items(), *UNARY.items())}
_DESIGNATORS = ("SgVarRefExp", "SgDotExp", "SgPntrArrRefExp", "SgFunctionCallExp")


def callee_of(reference: Element, scope: Scope, program_of: Callable[[Scopes], Program]) -> Callee | None:
    """For `f(x)`, however the tree has it. None if it is an array element or a substring."""
    head = reference[0]
    if head.tag == "SgDotExp":
        return (
            Callee(head[1].get("name", ""), Purity.UNKNOWN)
            if head.find("SgFunctionRefExp") is not None
            else None
        )
    if head.tag not in ("SgVarRefExp", "SgFunctionRefExp"):
        return None
    name = head.get("name", "")
    symbol = scope.symbol(name)
    is_section = reference[1].find("SgSubscriptExpression") is not None
    if head.get("kind") != "2":
        if is_section or symbol.shape is not None or "associate" in symbol.flags:
            return None
        if intrinsic_name(reference, scope) in PURE_FUNCTIONS:
            return Callee(name, Purity.INQUIRY if symbol.name in INQUIRIES else Purity.INTRINSIC)
        if "type" in symbol.flags and "procedure" not in symbol.flags:
            return Callee(name, Purity.INTRINSIC)
    home = symbol.owner if isinstance(symbol.owner, Scope) else scope
    if "statement function" in symbol.flags and symbol.value is not None:
        return Callee(name, Purity.PURE, formula=symbol.value)
    if symbol.origin.startswith("module ieee_") and symbol.name.startswith(
        ("ieee_is_", "ieee_value", "ieee_copy")
    ):
        return Callee(name, Purity.INTRINSIC)
    if "generic" in symbol.flags and _are_all_pure(symbol, home):
        return Callee(name, Purity.PURE)
    if symbol.flags & {"unknown", "generic"}:
        return Callee(name, Purity.UNKNOWN, origin=symbol.origin)
    definition = symbol.definition if "procedure" in symbol.flags else None
    if definition is None and not symbol.flags & {"dummy", "pointer", "procedure"}:
        definition, home = _external(symbol.name, scope.scopes), scope
    if definition is None or definition.tag not in _DEFINITIONS or "conflicting" in symbol.flags:
        return Callee(name, Purity.UNKNOWN)
    header = parsed(definition, home.scopes)
    if any(map(home.scopes.hidden_names, header.xpath("SgFunctionParameterList/*/@name"))):
        return Callee(name, Purity.UNKNOWN)  # A macro may stand for several dummies.
    purity = Purity.PURE if is_pure(header) else Purity.UNKNOWN
    has_body = next(header.iterancestors()).tag != "SgInterfaceBody" and not header.get("verbatim")
    return Callee(name, purity, program_of(home.scopes), header, has_body)


def is_pure(header: Element) -> bool:
    return bool(header.get("pure") or (header.get("elemental") and "impure" not in header.get("prefix", "")))


def _are_all_pure(generic: Symbol, home: Scope) -> bool:
    """Its own specific procedures, if no module or host adds others to the name."""
    if home.declared.uses and home.imported(generic.name):
        return False
    for body in (
        body for interface in generic.specifics for body in interface.iterchildren("SgInterfaceBody")
    ):
        named = home.lookup(body.get("name", ""))
        header = body[0] if body.get("name") is None else named and named.definition
        owner = (named or generic).owner
        if not isinstance(header, Element) or not isinstance(owner, Scope):
            return False
        if not is_pure(parsed(header, owner.scopes)):
            return False
    return True


def _external(name: str, scopes: Scopes) -> Element | None:
    found = [
        unit for unit in scopes.root[0].iterchildren(*_DEFINITIONS) if unit.get("name", "").lower() == name
    ]
    return found[0] if len(found) == 1 else None


def parsed(unit: Element, scopes: Scopes) -> Element:
    """Parse a procedure that was left as text, in place: the symbol that names it stays valid."""
    if unit.tag == UNPARSED:
        line, depth = int(unit.get("line", "1")), int(unit.get("depth", "0"))
        header = parse_text(
            unit.get("text", ""), "", Form.of_tree(scopes.root), first_line=line, depth=depth
        )[0][0]
        before = [comment for comment in unit.iterchildren(COMMENT) if comment.get("pos") == BEFORE]
        after = [comment for comment in unit.iterchildren(COMMENT) if comment.get("pos") != BEFORE]
        unit.tag = header.tag
        unit.attrib.clear()
        unit.attrib.update(header.attrib)
        unit[:] = [*header, *before, *after]
        resolve_file(unit, scopes)
        seal(unit)
    return unit


def is_overloaded(operation: Element, scope: Scope) -> bool:
    """Whether an operator, an assignment, an I/O list, a declaration or a DEALLOCATE may call a procedure."""
    tag = str(operation.tag)
    if tag.startswith("SgUserDefined"):
        return True
    if tag == "SgInitializedName":  # When the variable is finalised.
        symbol = scope.symbol(operation.get("name", ""))
        type = scope.type_of(symbol)
        if type is None or type.tag != "SgClassType":
            return False
        if "dummy" in symbol.flags:
            return "out" in symbol.flags and _may_have_final(type, scope, set())
        return not _is_copied_plainly(type, symbol, scope)
    if tag == "SgDeallocateStatement":
        freed = (_operand_type(operand, scope) for operand in operation.iterfind("SgExprListExp/*"))
        return any(
            _may_have_final(type, named.owner if isinstance(named.owner, Scope) else scope, set())
            for named, type in freed
            if named and type is not None and type.tag == "SgClassType"
        )
    operands = [_operand_type(operand, scope) for operand in operation]
    for named, type in operands:
        if named and type is not None and type.tag == "SgClassType":
            return tag != "SgAssignOp" or not _is_copied_plainly(type, named, scope)
    generic = scope.lookup("assignment(=)" if tag == "SgAssignOp" else f"operator({_SPELLINGS.get(tag)})")
    if generic is None or "maybe" in generic.flags:
        return False
    # An interface cannot redefine what the operator means for numbers.
    is_numeric = tag not in ("SgAndOp", "SgOrOp", "SgNotOp", "SgConcatenationOp")
    return not is_numeric or not all(
        _is_number(e, type) for e, (_, type) in zip(operation, operands, strict=True)
    )


def _may_have_final(type: Element, scope: Scope, seen: set[Symbol]) -> bool:
    """Its own, or one of its parent, its components or a type that extends it."""
    named = scope.symbol(type.get("name", ""))
    definition, home = named.definition, named.owner
    if type.get("polymorphic") or definition is None or not isinstance(home, Scope):
        return True
    if named in seen:
        return False
    seen.add(named)
    parents = [node("SgClassType", name=parent)] if (parent := definition.get("extends")) else []
    return definition.find(".//XevFinalBinding") is not None or any(
        _may_have_final(inner, home, seen) for inner in (*parents, *definition.iter("SgClassType"))
    )


def _is_number(operand: Element, type: Element | None) -> bool:
    is_literal = operand.tag in ("SgIntVal", "SgFloatVal", "SgComplexVal", *ARITHMETIC)
    return is_literal or (type is not None and type_class(type) in ("integer", "real", "complex"))


def _operand_type(operand: Element, scope: Scope) -> tuple[Symbol | None, Element | None]:
    if operand.tag == "SgConstructorInitializer":
        return scope.symbol(operand[1].get("name", "")), operand[1]
    symbol = designated(operand, scope)[0] if operand.tag in _DESIGNATORS else None
    if (
        symbol
        and "procedure" in symbol.flags
        and symbol.definition is not None
        and isinstance(symbol.owner, Scope)
    ):
        header = parsed(symbol.definition, symbol.owner.scopes)
        symbol = symbol.owner.scopes.of(header).symbol(header.get("result") or header.get("name", ""))
    symbol = symbol and selected(symbol)
    return symbol, scope.type_of(symbol) if symbol else None


def _is_copied_plainly(type: Element, variable: Symbol, scope: Scope) -> bool:
    home = variable.owner if isinstance(variable.owner, Scope) else scope
    named = home.lookup(type.get("name", ""))
    definition = named.definition if named else None
    if definition is None or definition.get("extends") or scope.lookup("assignment(=)"):
        return False
    return next(definition.iter("SgContainsStatement", "SgClassType"), None) is None


def is_shared(symbol: Symbol) -> bool:
    if "parameter" in symbol.flags:
        return False
    owner = symbol.owner
    if not isinstance(owner, Scope) or symbol.common is not None or owner.element.tag == "SgModuleStatement":
        return True
    is_kept = "save" in symbol.flags or owner.declared.saves_all
    if symbol.flags & {"unknown", "equivalenced"} or (
        is_kept and owner.element.tag != "SgProgramHeaderStatement"
    ):
        return True
    for inner in statement_list(owner.element).iterchildren(*_DEFINITIONS):
        if inner.tag == UNPARSED and symbol.name in names_in(inner.get("text", "")):
            inner = parsed(inner, owner.scopes)
        if inner.tag != UNPARSED and owner.scopes.of(inner).symbol(symbol.name) is symbol:
            texts = (part.get("text") or part.get("name") or "" for part in inner.iter())
            if any(symbol.name in names_in(text) for text in texts):
                return True
    return False
