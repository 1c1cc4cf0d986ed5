"""XML as text. A file's tree is joined from such pieces and parsed once, which is the fastest way in lxml."""

from typing import NamedTuple

from xevolver.tree.text import escape_attribute

NULL = "<SgNullExpression/>"
ASTERISK = "<SgAsteriskShapeExp/>"
ONE = '<SgIntVal value="1"/>'

Value = str | int | None


class Parsed(NamedTuple):
    """A statement's element, left open for its layout attributes, nested statements and comments."""

    tag: str
    attributes: str = ""
    children: str = ""
    last_children: str = ""
    """Those that follow the nested statements."""

    def closed(self) -> str:
        return f"<{self.tag}{self.attributes}>{self.children}{self.last_children}</{self.tag}>"


def attributes(**values: Value) -> str:
    """True stands for 1; None, False and the empty string leave the attribute out."""
    xml = ""
    for name, value in values.items():
        if isinstance(value, str):
            xml += value and f' {name}="{escape_attribute(value)}"'
        elif value is not None and value is not False:
            xml += f' {name}="{int(value)}"'
    return xml


def element(tag: str, *children: str, **values: Value) -> str:
    head = tag + attributes(**values) if values else tag
    content = "".join(children)
    return f"<{head}>{content}</{tag}>" if content else f"<{head}/>"


def statement(tag: str, *children: str, **values: Value) -> Parsed:
    return Parsed(tag, attributes(**values), "".join(children))


def expression_list(*items: str) -> str:
    return element("SgExprListExp", *items)


def variable(name: object) -> str:
    return f'<SgVarRefExp name="{name}"/>'


def string(value: str, **values: Value) -> str:
    return f'<SgStringVal value="{escape_attribute(value)}"{attributes(**values)}/>'


def label(number: object) -> str:
    return f'<SgLabelRefExp nlabel="{int(str(number))}"/>'


def keyword_argument(name: object, value: str, **values: Value) -> str:
    return element("SgActualArgumentExpression", value, name=str(name), **values)


def triplet(low: str | None, high: str | None, step: str | None = None) -> str:
    return f"<SgSubscriptExpression>{low or NULL}{high or NULL}{step or ONE}</SgSubscriptExpression>"


def parenthesised(xml: str) -> str:
    end = xml.index(">")
    if ' paren="1"' in xml[:end]:
        return xml
    end -= xml[end - 1] == "/"
    return f'{xml[:end]} paren="1"{xml[end:]}'


def reference(base: str, arguments: list[str]) -> str:
    """`base(arguments)`. It counts as an array until declarations say otherwise, unless it cannot be one."""
    listed = expression_list(*arguments)
    if base.startswith("<SgVarRefExp") and (not arguments or arguments[-1].startswith("<SgActualArg")):
        callee = base.replace("SgVarRefExp", "SgFunctionRefExp", 1)
        return f"<SgFunctionCallExp>{callee}{listed}</SgFunctionCallExp>"
    return f"<SgPntrArrRefExp>{base}{listed}</SgPntrArrRefExp>"
