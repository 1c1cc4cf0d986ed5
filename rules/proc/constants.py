"""Which arguments are constants, and which parameters a clone can do without."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from xevolver.api import Element, Expr, Symbol, name_of, node

from .body import Body
from .c_frame import is_typed_alike, shows_type, typed_constant
from .designators import text_length, type_key
from .syntax import bare, names_in
from .values import ADDRESS, Value, Values


@dataclass(frozen=True)
class Constant:
    text: str
    entity: object = None
    """What a name in it stands for, since two files may each have their own."""
    value: Value | None = field(default=None, compare=False)
    code: Element | None = field(default=None, compare=False)
    """The argument, unless the value says it all."""
    source: Body | None = field(default=None, compare=False)
    """Where the code stands."""
    is_computed: bool = field(default=False, compare=False)
    """From other constant parameters, so that a recursion could go on making new ones."""

    @property
    def procedure(self) -> Body | None:
        return self.entity if isinstance(self.entity, Body) else None


Constants = Mapping[Symbol, Constant]


def needs_variable(parameter: Symbol, body: Body) -> bool:
    """Whether its value cannot just be written in its place."""
    return parameter.name in body.hidden | body.directed or (body.is_c and shows_type(parameter, body))


def can_be_fixed(parameter: Symbol, body: Body) -> bool:
    if body.is_c:
        is_in_header = parameter.name in (name_of(use) for use in body.element[0].iter("SgVarRefExp"))
        return not body.may_change(parameter) and not (is_in_header and needs_variable(parameter, body))
    special = {"pointer", "allocatable", "varies", "conflicting", "conditional", "unknown"}
    if parameter.shape is not None or parameter.flags & special or needs_variable(parameter, body):
        return False
    homes = [
        *body.listing(parameter),
        *(body.statement_at(use).element for use in body.uses.get(parameter, ())),
    ]
    is_listed = any(home.tag in ("SgNamelistStatement", "SgStatementFunctionStatement") for home in homes)
    is_included = parameter.definition is not None and body.place_of(parameter.definition) is body.block
    return not (is_listed or is_included) and (
        is_procedure(parameter, body) or not (body.may_change(parameter) or body.needs_name(parameter))
    )


def sizing_old_style(arguments: Mapping[Symbol, Element], callee: Body, caller: Body) -> set[Symbol]:
    """The dummies that size an array whose argument is declared as `a(1)`, which once meant `a(*)`.

    With a constant for one, a compiler would find the argument too small.
    """
    given = ((dummy, caller.symbol(actual).shape) for dummy, actual in arguments.items() if name_of(actual))
    shapes = (dummy.shape for dummy, own in given if own is not None and Expr(own[-1]).value == 1)
    return {callee.symbol(name) for shape in shapes if shape is not None for name in names_in(shape)}


def is_procedure(dummy: Symbol, body: Body) -> bool:
    return bool(dummy.flags & {"procedure", "external"}) or body.is_called(dummy)


def constant_for(
    parameter: Symbol, callee: Body, actual: Element, values: Values, given: Constants
) -> Constant | None:
    """`values` and `given` are those of the caller, which may itself be a clone."""
    caller = values.body
    passed_on = given.get(caller.symbol(actual)) if name_of(actual) and not len(actual) else None
    if passed_on and passed_on.code is not None:
        uses = callee.uses.get(parameter)
        is_same = passed_on.value is ADDRESS or not uses or is_typed_alike(uses[0], callee, actual, caller)
        return passed_on if is_same and _fits(passed_on, parameter, callee) else None
    value = _converted(values.of(actual), parameter, callee)
    if value is not None and value is not ADDRESS:
        is_computed = passed_on is None and values.depends_on_known(actual)
        return Constant(_spelt(value, callee.is_c), value=value, is_computed=is_computed)
    found = _named(actual, caller)
    return found if found and _fits(found, parameter, callee) else None


def _fits(constant: Constant, parameter: Symbol, callee: Body) -> bool:
    if callee.is_c:
        return constant.value is not ADDRESS or typed_constant(ADDRESS, parameter, callee) is not None
    return is_procedure(parameter, callee) and callee.keeps_keywords(parameter, constant.procedure)


def _converted(value: Value | None, parameter: Symbol, body: Body) -> Value | None:
    if body.is_c:
        return typed_constant(value, parameter, body)
    tag, type = type_key(parameter, body)[0], body.program.scalar_type(parameter)
    if isinstance(value, str) and tag == "SgTypeString":
        length = text_length(parameter, body)
        is_long_enough = length == "*" or (isinstance(length, int) and length <= len(value))
        return value[: length if isinstance(length, int) else None] if is_long_enough else None
    wanted = {"SgTypeInt": int, "SgTypeFloat": float, "SgTypeBool": bool}.get(tag)
    has_plain_kind = type is not None and (not len(type) or (wanted is not bool and not len(type[0])))
    return (
        value if value.__class__ is wanted and has_plain_kind and not is_procedure(parameter, body) else None
    )


def _spelt(value: Value, is_c: bool) -> str:
    if isinstance(value, bool):
        return ".true." if value else ".false."
    return f"'{value}'" if isinstance(value, str) else repr(value)


def _named(actual: Element, caller: Body) -> Constant | None:
    """A procedure. In C also a global's address, or a number that is left to the compiler."""
    name = actual[0] if actual.tag == "SgAddressOfOp" else actual
    constant = Constant(caller.site.text(Expr(bare(actual))), code=actual, source=caller)
    if caller.is_c and actual.tag in ("SgDoubleVal", "SgFloatVal"):
        return constant
    if name.tag not in ("SgVarRefExp", "SgFunctionRefExp") or caller.program.expander.used_by(name):
        return None
    found = caller.bodies.project.procedures_meant(name_of(name), caller.statement_at(name))
    if len(found) == 1:
        callee = caller.bodies.of(found[0])
        return Constant(callee.name, callee, ADDRESS, name, caller)
    symbol = caller.symbol(name)
    if not caller.is_c or caller.is_local(symbol) or "unknown" in symbol.flags:
        return None
    constant = replace(constant, entity=symbol)
    holder = None if symbol.definition is None else symbol.definition.getparent()
    if "global" in symbol.flags and (name is not actual or symbol.shape is not None):
        is_plain = (
            holder is not None and not holder.get("specifiers") and holder.tag == "SgVariableDeclaration"
        )
        return replace(constant, value=ADDRESS) if is_plain else None
    is_enumerator = holder is not None and holder.tag == "SgEnumDeclaration"
    is_macro = "macro" in symbol.flags and not symbol.name.startswith("__")
    return constant if name is actual and (is_enumerator or is_macro) else None


def fortran_literal(value: Value, dummy: Symbol, body: Body, kind: str) -> Element:
    """`kind` is a number or a name, or empty."""
    if isinstance(value, bool):
        return node("SgBoolValExp", value=str(int(value)))
    if isinstance(value, str):
        return body.site.string(value).element
    assert isinstance(value, int | float)
    type = body.program.scalar_type(dummy)
    digits = repr(abs(value))
    if type is not None and type.tag == "SgTypeDouble":
        digits = digits.replace("e", "d") if "e" in digits else f"{digits}d0"
    literal = node(
        "SgIntVal" if isinstance(value, int) else "SgFloatVal", value=digits + f"_{kind}" * bool(kind)
    )
    is_negative = repr(value).startswith("-")
    return node("SgMinusOp", literal, mode="0", paren="1") if is_negative else literal


def names_of(constant: Constant) -> list[Element]:
    return [] if constant.code is None else list(names_in(constant.code))
