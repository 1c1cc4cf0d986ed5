"""pycparser's expressions and types as XML text, in ROSE's vocabulary."""

from collections.abc import Sequence

from pycparser import c_ast
from pycparser.c_parser import ParseError

from xevolver.c.read.grammar import ClosureDecl, Node
from xevolver.c.read.operators import BINARY, PREFIX, SCALAR_TYPES, STORAGE_CODES, STRING_FLAGS, scalar_tag
from xevolver.c.read.tokens import CHARACTERS
from xevolver.tree.text import escape_attribute

Described = tuple[str, str, Sequence[Node | str]]
"""A tag, its attributes, and children that are nodes or XML."""

CLOSURE = ' closure="1"'
_BINARY_TAGS = {sign: tag for tag, (sign, _) in BINARY.items()}
_PREFIX_TAGS = {sign: tag for tag, sign in PREFIX.items()}
_WITH_MODE = ("-", "++", "--")
_QUALIFIERS = {
    "const": ' modifier="2" cv_modifier="2"',
    "volatile": ' modifier="2" cv_modifier="3"',
    "restrict": ' modifier="4"',
}


def element(tag: str, attributes: str = "", children: str = "") -> str:
    return f"<{tag}{attributes}>{children}</{tag}>" if children else f"<{tag}{attributes}/>"


def attribute(name: str, value: str | None) -> str:
    return f' {name}="{escape_attribute(value)}"' if value else ""


def expression(node: Node) -> str:
    out = []
    pending = [node]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            out.append(node)
            continue
        if isinstance(node, c_ast.ID):
            out.append(f'<SgVarRefExp name="{node.name}"/>')
            continue
        pairs = 0
        while isinstance(node, c_ast.UnaryOp) and node.op == "()":
            node, pairs = node.expr, pairs + 1
        tag, attributes, children = _described(node)
        if pairs:
            attributes += ' paren="1"' + f' pairs="{pairs}"' * (pairs > 1)
        out.append(f"<{tag}{attributes}>" if children else f"<{tag}{attributes}/>")
        if children:
            pending += f"</{tag}>", *reversed(children)
    return "".join(out)


def _described(node: Node) -> Described:
    match node:
        case c_ast.ID():
            return "SgVarRefExp", f' name="{node.name}"', ()
        case c_ast.Constant():
            return _literal(node)
        case c_ast.StructRef():
            return _BINARY_TAGS[node.type], "", (node.name, node.field)
        case c_ast.FuncCall():
            callee = node.name
            if isinstance(callee, c_ast.ID):
                callee = f'<SgFunctionRefExp name="{callee.name}"/>'
            return "SgFunctionCallExp", "", (callee, *_listed(node.args.exprs if node.args else ()))
        case c_ast.BinaryOp() if node.op in _BINARY_TAGS:
            return _BINARY_TAGS[node.op], "", (node.left, node.right)
        case c_ast.BinaryOp():
            return "SgVarArgOp", f' spelling="{node.op}"', (node.left, type_of(node.right))
        case c_ast.Assignment():
            return _BINARY_TAGS[node.op], "", (node.lvalue, node.rvalue)
        case c_ast.UnaryOp():
            return _unary(node)
        case c_ast.ArrayRef():
            return "SgPntrArrRefExp", "", (node.name, node.subscript)
        case c_ast.Cast():
            return "SgCastExp", ' ctype="2"', (node.expr, type_of(node.to_type))
        case c_ast.TernaryOp():
            return "SgConditionalExp", "", (node.cond, node.iftrue, node.iffalse)
        case c_ast.ExprList():
            *first, last = node.exprs
            return "SgCommaOpExp", "", (c_ast.ExprList(first) if len(first) > 1 else first[0], last)
    return _described_rarer(node)


def _described_rarer(node: Node) -> Described:
    match node:
        case c_ast.InitList():
            return "SgAggregateInitializer", ' need_brace="1"', _items(node)
        case c_ast.NamedInitializer():
            designators = [
                name.expr
                if isinstance(name, c_ast.ArrayDesignator)
                else f'<SgVarRefExp name="{name.name}" member="1"/>'
                for name in node.name
            ]
            return "SgDesignatedInitializer", "", (*_listed(designators), *initializer(node.expr))
        case c_ast.CompoundLiteral():
            start, end = '<SgAggregateInitializer need_brace="1">', "</SgAggregateInitializer>"
            return "SgCompoundLiteralExp", "", (start, *_items(node.init), type_of(node.type), end)
        case c_ast.DeclList():
            return "XevAdjacentStrings", "", node.decls
        case c_ast.Compound():
            return "SgStatementExpression", "", (f"<SgBasicBlock>{{{node.coord}}}</SgBasicBlock>",)
        case c_ast.GenericSelection():
            return "XevGenericSelection", "", (node.expr, *node.associations)
        case c_ast.GenericAssociation():
            return "XevGenericAssociation", "", (node.expr, type_of(node.type) if node.type else "")
        case c_ast.Goto():
            return "SgLabelRefExp", f' slabel="{node.name}"', ()
        case c_ast.EmptyStatement():
            return "SgNullExpression", "", ()
    raise ParseError


def _listed(items: Sequence[Node | str]) -> list[Node | str]:
    return ["<SgExprListExp>", *items, "</SgExprListExp>"] if items else ["<SgExprListExp/>"]


def _items(braces: Node) -> list[Node | str]:
    return _listed([part for item in braces.exprs for part in initializer(item)])


def initializer(node: Node) -> list[Node | str]:
    if isinstance(node, c_ast.InitList | c_ast.NamedInitializer):
        return [node]
    return ['<SgAssignInitializer cast="0">', node, "</SgAssignInitializer>"]


def _literal(node: Node) -> Described:
    if node.type in CHARACTERS:
        return node.type, f' spelling="{node.value}"', ()
    prefix, quote, value = node.value.removesuffix('"').rpartition('"')
    flag = f' {STRING_FLAGS[prefix]}="1"' if prefix else ""
    return "SgStringVal" if quote else node.type, f' value="{value}"{flag}', ()


def _unary(node: Node) -> Described:
    sign = node.op.removeprefix("p")
    if sign in _PREFIX_TAGS:
        return _PREFIX_TAGS[sign], f' mode="{sign != node.op:d}"' * (sign in _WITH_MODE), (node.expr,)
    operand = type_of(node.expr) if isinstance(node.expr, c_ast.Typename) else node.expr
    if sign == "sizeof":
        return "SgSizeOfOp", "", (operand,)
    return "SgAlignOfOp", f' spelling="{sign}"', (operand,)


def type_of(node: Node, defined_apart: bool = False) -> str:
    """`defined_apart` leaves out a struct's or an enum's body, which the declaration holds."""
    match node:
        case c_ast.Typename():
            return type_of(node.type)
        case c_ast.TypeDecl():
            return _qualified(type_of(node.type, defined_apart), node.quals)
        case c_ast.PtrDecl():
            return _qualified(element("SgPointerType", "", type_of(node.type, defined_apart)), node.quals)
        case c_ast.ArrayDecl():
            attributes = ' rank="0"' + attribute("qualifiers", " ".join(node.dim_quals))
            is_star = isinstance(node.dim, c_ast.ID) and node.dim.name == "*"
            size = "<SgAsteriskShapeExp/>" if is_star else expression(node.dim or "")
            return element("SgArrayType", attributes, type_of(node.type, defined_apart) + size)
        case c_ast.FuncDecl():
            return _function_type(node, type_of(node.type, defined_apart))
        case c_ast.IdentifierType():
            return _named_type(node.names)
        case c_ast.Struct() | c_ast.Union() | c_ast.Enum():
            tag = "SgEnumType" if isinstance(node, c_ast.Enum) else "SgClassType"
            attributes, body = tagged(node)
            return element(tag, attributes, "" if defined_apart else body)
        case c_ast.TypeOf():
            operand = type_of(node.expr) if isinstance(node.expr, c_ast.Typename) else expression(node.expr)
            return element("SgTypeOfType", f' spelling="{node.op}"', operand)
    raise ParseError


def _qualified(type: str, words: list[str] | None) -> str:
    for word in words or ():
        known = _QUALIFIERS.get(word.strip("_"))
        if known:
            attributes = known + attribute("spelling", word * (word not in _QUALIFIERS))
        else:
            attributes = ' modifier="2"' + attribute("word", word)
        type = element("SgModifierType", attributes, type)
    return type


def _named_type(words: list[str]) -> str:
    if len(words) == 1 and "{" in words[0]:
        return element("SgTypedefType", attribute("name", words[0]))
    real = [word for word in words if word.strip("_").lower() != "complex"]
    if real != words:
        spelling = next(word for word in words if word not in real)
        return element("SgTypeComplex", f' spelling="{spelling}"', _named_type(real or ["double"]))
    tag, spelling = scalar_tag(words), " ".join(words)
    if tag is None:
        raise ParseError
    return element(tag, f' spelling="{spelling}"' * (spelling != SCALAR_TYPES[tag]))


def tagged(node: Node) -> tuple[str, str]:
    """A struct's, union's or enum's attributes and body. Its closing brace's slot holds a made-up name."""
    attributes = f' name="{node.name}"' if node.name else f' name="{{{node.coord}}}" unnamed="1"'
    if not isinstance(node, c_ast.Enum):
        attributes += f' type="{1 + isinstance(node, c_ast.Union)}"'
        body = "" if node.decls is None else f"<SgClassDefinition>{{{node.coord - 1}}}</SgClassDefinition>"
    else:
        body = "".join(map(_enumerator, node.values.enumerators)) if node.values else ""
    return attributes + attribute("decoration", " ".join(node.attributes or ())), body


def _enumerator(node: Node) -> str:
    attributes = f' name="{node.name}"' + attribute("suffix", " ".join(node.attributes or ()))
    value = "".join(map(expression, initializer(node.value))) if node.value else ""
    return element("SgInitializedName", attributes, value + "<SgTypeInt/>")


def _function_type(node: Node, result: str) -> str:
    if isinstance(node.args, c_ast.ExprList):
        return element("XevMacroType", "", result + "".join(map(expression, _listed(node.args.exprs))))
    types = ""
    for name, attributes, type in parameters(node):
        tag = type[: min(type.find(end) % len(type) for end in " />")]
        types += tag + attribute("parameter", name) + attributes + type[len(tag) :]
    listed = element("SgFunctionParameterTypeList", "", types)
    return element("SgFunctionType", function_form(node), result + listed)


def function_form(function: Node) -> str:
    return ' no_params="1"' * (function.args is None) + CLOSURE * isinstance(function, ClosureDecl)


def parameters(function: Node) -> list[tuple[str, str, str]]:
    """Each one's name, attributes and type."""
    found = [declared(node) for node in (function.args.params if function.args else ())]
    return [] if found == [("", "", "<SgTypeVoid/>")] else found


def declared(node: Node) -> tuple[str, str, str]:
    if isinstance(node, c_ast.EllipsisParam):
        return "", "", "<SgTypeEllipse/>"
    return node.name or "", specifiers(node) + suffix(node), type_of(node.type)


def specifiers(node: Node) -> str:
    """The words before the type. Those with no attribute of ROSE's are kept as they are spelt."""
    attributes = {}
    others = list(node.attributes or ())
    for word in getattr(node, "storage", ()):
        if word in STORAGE_CODES:
            attributes["storage_modifier"] = STORAGE_CODES[word]
        elif word.strip("_") == "inline":
            attributes["function_modifier"] = "4"
        elif word in ("_Thread_local", "__thread"):
            attributes["thread_local"] = "1"
        if word not in STORAGE_CODES and word not in ("typedef", "inline", "_Thread_local"):
            others.append(word)
    attributes["specifiers"] = " ".join(others)
    return "".join([attribute(name, value) for name, value in attributes.items()])


def declarators(node: Node) -> list[Node]:
    """From the outermost to the one that has the name."""
    chain = []
    while isinstance(node := node.type, c_ast.PtrDecl | c_ast.ArrayDecl | c_ast.FuncDecl | c_ast.TypeDecl):
        chain.append(node)
    return chain


def suffix(node: Node) -> str:
    words = [word for part in declarators(node) for word in part.attributes or ()]
    return attribute("suffix", " ".join(words))
