"""The code of one statement, or of one header, on one line."""

from collections.abc import Sequence

from xevolver.c.read.digest import DECLARATORS, HEADER_CHILDREN, STATEMENTS, TAGGED, header_and_body
from xevolver.c.read.operators import ASSIGNMENT, CONDITIONAL
from xevolver.c.write.expressions import (
    TYPES,
    Expressions,
    misplaced_text,
    operands,
    parameter_list,
    parts,
    specifiers,
    type_in,
    words,
)
from xevolver.tree.diagnostics import XevError
from xevolver.tree.vocabulary import PRAGMA, VERBATIM, Element

_KEYWORDS = {"SgIfStmt": "if", "SgWhileStmt": "while", "SgSwitchStatement": "switch"}
_FIXED = {"SgBreakStmt": "break;", "SgContinueStmt": "continue;", "SgNullStatement": ";"}


class Speller(Expressions):
    def statement(self, node: Element) -> str:
        tag = str(node.tag)
        if tag in HEADER_CHILDREN:
            return self._header(node, header_and_body(node)[0])
        if "".join(text or "" for text in (node.text, *(child.tail for child in node))).strip():
            raise misplaced_text(node)
        if tag in DECLARATORS or tag in TAGGED:
            return self.declaration([node])
        if tag in _FIXED:
            return _FIXED[tag]
        children = parts(node)
        match tag:
            case "SgExprStatement":
                return f"{self.expression(children[0])};"
            case "SgReturnStmt":
                return words("return", *map(self.expression, children[:1])) + ";"
            case "SgGotoStatement":
                return (
                    f"goto *{self.expression(children[0])};" if children else f"goto {node.attrib['slabel']};"
                )
            case "SgStaticAssertionDeclaration":
                arguments = ", ".join([self.expression(child, ASSIGNMENT) for child in children])
                return f"_Static_assert({arguments});"
            case "SgAsmStmt":
                return self._assembly(node, children)
            case _ if tag == PRAGMA:
                return words("#pragma", children[0].attrib["pragma"])
        raise XevError(f"{tag} cannot be printed as a C statement", at=node)

    def _assembly(self, node: Element, children: list[Element]) -> str:
        """Only trees from other tools have this element."""
        if children:
            raise XevError("SgAsmStmt with operands cannot be printed", node, "write it as text")
        return f'__asm__("{node.attrib["code"]}");'

    def _header(self, node: Element, own: list[Element]) -> str:
        match tag := str(node.tag):
            case "SgForStatement":
                start, test, step = own
                control = words(self._loop_start(start), f"{self._value(test)};", self._value(step))
                return "for (;;)" if control == "; ;" else f"for ({control})"
            case "SgCaseOptionStmt":
                return f"case {' ... '.join([self.expression(key, CONDITIONAL) for key in own])}:"
            case "SgDefaultOptionStmt":
                return "default:"
            case "SgLabelStatement":
                return f"{node.attrib['slabel']}:"
            case "SgDoWhileStmt":
                return f"while {self._condition(own[0])}"
            case "XevVerbatim":
                return node.attrib["code"]
        return f"{_KEYWORDS[tag]} {self._condition(own[0])}"

    def _value(self, node: Element) -> str:
        """Rules are not strict about wrapping an expression in a statement."""
        if node.tag == "SgNullStatement":
            return ""
        return self.expression(parts(node)[0] if node.tag == "SgExprStatement" else node)

    def _condition(self, node: Element) -> str:
        return node.attrib["code"] if node.tag == VERBATIM else f"({self._value(node)})"

    def _loop_start(self, node: Element) -> str:
        statements = parts(node) if node.tag == "SgForInitStatement" else [node]
        if not any(statement.tag in DECLARATORS for statement in statements):
            return ", ".join(map(self._value, statements)) + ";"
        if self.sharing_specifiers(statements) != statements:
            raise XevError("a `for` can declare variables of only one type", at=node)
        return self.declaration(statements)

    def sharing_specifiers(self, group: list[Element]) -> list[Element]:
        """The first declarations, as many as can be written as one."""
        first = self._halves(group[0], "")[0]
        for count, other in enumerate(group[1:], 1):
            is_defining = any(child.tag in (*TAGGED, "SgFunctionDefinition") for child in other)
            if other.tag not in DECLARATORS or is_defining or self._halves(other, "")[0] != first:
                return group[:count]
        return group

    def declaration(self, group: Sequence[Element], members: str | None = None) -> str:
        """`members` stands for the body of the struct that it defines."""
        first = group[0]
        if first.tag in TAGGED:
            return words(specifiers(first), self.tagged(first, members), first.get("suffix")) + ";"
        if code := first.get("verbatim"):
            return code
        defined = next(first.iterchildren(*TAGGED), None)
        base, declarator = self._halves(first, "" if defined is None else self.tagged(defined, members))
        code = words(base, ", ".join([declarator, *(self._halves(other, "")[1] for other in group[1:])]))
        return code if first.find("SgFunctionDefinition") is not None else f"{code};"

    def _halves(self, node: Element, definition: str) -> tuple[str, str]:
        """The specifiers, and the declarators."""
        if node.tag == "SgFunctionDeclaration":
            base, declarator = self._function(node)
        elif node.tag == "SgTypedefDeclaration":
            base, declarator = self.base_and_declarator(type_in(node), _name(node), definition)
            declarator = words(declarator, node.get("suffix"))
        else:
            base, declarator = self._variables(node, definition)
        return words(specifiers(node), base), declarator

    def _variables(self, node: Element, definition: str) -> tuple[str, str]:
        entities = node.findall("SgInitializedName")
        halves = [self.base_and_declarator(type_in(entity), _name(entity), definition) for entity in entities]
        if len({base for base, _ in halves}) > 1:
            raise XevError("one declaration has variables of several types", node, "give each its own")
        declarators = ", ".join(map(self.entity, entities, (declarator for _, declarator in halves)))
        widths = [child for child in operands(node) if child.tag not in (*TAGGED, "SgInitializedName")]
        constant = "const" * (node.get("cv_modifier") == "2" and "const" not in halves[0][0].split())
        width = f": {self.expression(widths[0], CONDITIONAL)}" if widths else ""
        return words(constant, halves[0][0]), words(declarators, width)

    def _function(self, node: Element) -> tuple[str, str]:
        names = node.findall("SgFunctionParameterList/SgInitializedName")
        listed = [self.parameter(name, type_in(name), _name(name)) for name in names]
        declarations = []
        if node.get("old") == "1":
            declarations = [
                f"{code};" for code, name in zip(listed, names, strict=True) if code != _name(name)
            ]
            listed = list(map(_name, names))
        base, declarator = self.base_and_declarator(type_in(node), _name(node) + parameter_list(node, listed))
        return base, words(declarator, node.get("suffix"), *declarations)

    def any(self, node: Element) -> str:
        tag = str(node.tag)
        if tag in TYPES:
            return self.declarator(node)
        if tag == "SgInitializedName":
            return self.entity(node, words(specifiers(node), self.declarator(type_in(node), _name(node))))
        if tag == "SgForInitStatement":
            return self._loop_start(node)
        if tag in ("SgBasicBlock", "SgClassDefinition"):
            return self.one_line(node)
        return self.statement(node) if tag in STATEMENTS else self.expression(node)


def _name(node: Element) -> str:
    name = node.get("name", "")
    return f"({name})" if node.get("paren") == "1" else name
