"""Trees as rules leave them: copies with stale text, bare elements and raw text."""

import random

import pytest
from c_helpers import output_of, text_of, tree_of
from lxml import etree

from xevolver.c.read.digest import digest
from xevolver.c.read.operators import BINARY, POSTFIX, PREFIX
from xevolver.c.read.source import parse_fragment
from xevolver.c.write.printer import spell
from xevolver.tree.diagnostics import XevError
from xevolver.tree.expr import Expr, duplicate, node
from xevolver.tree.xmlio import tidy


def function(body):
    return f"void f(void)\n{{\n{body}}}\n"


def call(name):
    return node("SgExprStatement", Expr.call(name).element)


def add_one_to_subscripts(statement):
    for use in statement.findall(".//SgPntrArrRefExp//SgVarRefExp[@name='i']"):
        use.getparent().replace(use, (Expr(use) + 1).copy())


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a[i] = b[2*i]  +  c; // why", "a[i + 1] = b[2*(i + 1)]  +  c; // why"),
        ("a[i-j] = /* old */ b\n      + c[i];", "a[i+1-j] = /* old */ b\n      + c[i+1];"),
        ("if( a[i] ) x=1;", "if( a[i + 1] ) x=1;"),
        ("int  x=1, y=a[i];", "int  x=1, y=a[i+1];"),
    ],
)
def test_changed_statement_keeps_its_spelling(before, after):
    root = tree_of(function(f"  {before}\n"))
    add_one_to_subscripts(root)
    assert text_of(root) == function(f"  {after}\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("  while (a)\n    b;\n", "  while (a) {\n    b;\n    g();\n  }\n"),
        ("\twhile (a) b;\n", "\twhile (a) {\n\t\tb;\n\t\tg();\n\t}\n"),
        (
            "  if (c)\n  {\n  }\n  while (a)\n    b;\n",
            "  if (c)\n  {\n  }\n  while (a)\n  {\n    b;\n    g();\n  }\n",
        ),
        ("  while (a)\n#pragma p\n    b;\n", "  while (a) {\n#pragma p\n    b;\n    g();\n  }\n"),
        ("  while (a) // why\n    b;\n", "  while (a) // why\n  {\n    b;\n    g();\n  }\n"),
    ],
)
def test_body_that_grows_gets_braces_like_its_neighbours(before, after):
    root = tree_of(function(before))
    root.xpath("//SgExprStatement[SgVarRefExp/@name = 'b']")[0].addnext(call("g"))
    assert text_of(root) == function(after)


def test_emptied_body_gets_braces():
    root = tree_of(function("  while (a)\n    b;\n  c;\n"))
    del root.find(".//SgWhileStmt")[1]
    assert text_of(root) == function("  while (a) {\n  }\n  c;\n")


def test_else_is_not_captured():
    root = tree_of(function("  if (a)\n    b;\n  else\n    c;\n"))
    outer = root.find(".//SgIfStmt")
    outer[1] = node("SgIfStmt", call("d"), outer[1])
    assert text_of(root) == function("  if (a) {\n    if (d())\n      b;\n  }\n  else\n    c;\n")


def test_moved_statements_are_indented_afresh_with_their_comments():
    root = tree_of(function("  // note\n  x = 1 +\n      2;\n").replace("\n", "\r\n"))
    block = root.find(".//SgBasicBlock")
    block.append(node("SgWhileStmt", call("g"), node("SgBasicBlock", block[0], call("h"))))
    expected = "  // note\n  x = 1 +\n      2;\n"
    expected += "  while (g()) {\n    // note\n    x = 1 +\n        2;\n    h();\n  }\n"
    assert text_of(root) == function(expected).replace("\n", "\r\n")


def test_snippet_lines_up_with_its_neighbours():
    root = tree_of(function("  while (a)\n    {\n      b;\n    }\n"))
    root.find(".//SgWhileStmt/SgBasicBlock").insert(0, parse_fragment("if (c) {\n  d;\n}", ())[0])
    assert "    {\n      if (c) {\n        d;\n      }\n      b;\n" in text_of(root)


def test_copy_does_not_hide_behind_a_line_comment():
    root = tree_of(function("  a; b; // why\n"))
    block = root.find(".//SgBasicBlock")
    block.append(duplicate(block[1]))
    assert text_of(root) == function("  a; b; // why\n  b; // why\n")


def test_declarators_part_when_they_must():
    root = tree_of(function("  int a, b, c;\n  d;\n"))
    root.findall(".//SgTypeInt")[2].tag = "SgTypeLong"
    assert text_of(root) == function("  int a, b;\n  long c;\n  d;\n")
    del root.find(".//SgBasicBlock")[0]
    assert text_of(root) == function("  int b;\n  long c;\n  d;\n")


def test_comments_beside_a_statement_do_not_decide_whether_its_text_is_kept():
    root = tree_of(function("  // note\n  x  =  ((1));\n"))
    etree.strip_elements(root, "PreprocessingInfo")
    [statement] = root.iter("SgExprStatement")
    assert statement.get("digest") == digest(statement)


def test_label_stays_legal():
    root = tree_of(function("  c;\none:\n  a;\ntwo:\n  b;\n"))
    block = root.find(".//SgBasicBlock")
    block[2] = node("SgVariableDeclaration", node("SgInitializedName", node("SgTypeInt"), name="x"))
    del block[4]
    assert text_of(root) == function("  c;\none:;\n  int x;\ntwo:;\n")


def test_new_pragma_has_its_own_line():
    root = tree_of(function("  while (a) b;\n"))
    root.find(".//SgWhileStmt").insert(1, node("SgPragmaDeclaration", node("SgPragma", pragma="omp atomic")))
    assert text_of(root) == function("  while (a)\n    #pragma omp atomic\n    b;\n")


def test_raw_text_around_an_unbraced_body_stays_inside_it(tmp_path):
    root = tree_of('int main(void) { int n = 0; for (int i = 0; i < 3; i++) n++; printf("%d", n); }')
    loop = root.find(".//SgForStatement")
    loop[2].tail, loop[3].tail = "for (int j = 0; j < 2; j++) {", "n += 10; }"
    assert output_of(text_of(root).encode(), tmp_path) == b"66"


@pytest.mark.parametrize(
    "xml",
    [
        "<SgForStatement/>",
        "<SgFortranDo/>",
        "<SgExprStatement><SgAddOp>text</SgAddOp></SgExprStatement>",
        "<SgVariableDeclaration/>",
        "<SgReturnStmt>text</SgReturnStmt>",
        "<SgWhileStmt>text<SgNullStatement/><SgNullStatement/></SgWhileStmt>",
    ],
)
def test_malformed_tree_is_an_error(xml):
    with pytest.raises(XevError):
        text_of(etree.fromstring(f"<SgSourceFile><SgGlobal>{xml}</SgGlobal></SgSourceFile>"))


def test_older_format_prints():
    xml = """<SgSourceFile filename="a.c" language="2" format="2"><SgGlobal><SgFunctionDeclaration name="f">
      <SgTypeVoid/><SgFunctionParameterList/><SgFunctionDefinition><SgBasicBlock>
      <SgVariableDeclaration modifier="auto"><SgInitializedName name="a"><SgArrayType rank="0" index="2">
        <SgArrayType rank="0" index="3"><SgTypeFloat/></SgArrayType><SgTypeFloat/>
      </SgArrayType></SgInitializedName></SgVariableDeclaration>
      </SgBasicBlock></SgFunctionDefinition></SgFunctionDeclaration></SgGlobal></SgSourceFile>"""
    assert text_of(tidy(etree.fromstring(xml))) == function("    float a[2][3];\n")


def random_expression(rng, depth):
    def operand():
        return random_expression(rng, depth - 1)

    if depth <= 0 or rng.random() < 0.1:
        return node("SgVarRefExp", name=rng.choice("abc"))
    tag = rng.choice(
        [*BINARY, *PREFIX, *["SgConditionalExp", "SgCastExp", "SgSizeOfOp", "SgPntrArrRefExp"] * 2]
    )
    if tag in PREFIX or tag == "SgSizeOfOp":
        has_mode = tag in ("SgPlusPlusOp", "SgMinusMinusOp")
        return node(tag, operand(), **({"mode": rng.choice("01")} if has_mode else {}))
    if tag == "SgCastExp":
        return node(tag, operand(), node("SgTypeInt"))
    if tag == "SgConditionalExp":
        return node(tag, operand(), operand(), operand())
    is_member = tag in BINARY and BINARY[tag][1] == POSTFIX
    return node(tag, operand(), node("SgVarRefExp", name="m") if is_member else operand())


def test_printed_expressions_read_back_as_the_same_tree():
    def meaning(root):
        return [(n.tag, len(n), n.get("name"), n.get("mode") == "1") for n in root.iter()]

    rng = random.Random(1)
    for _ in range(1500):
        expression = random_expression(rng, 4)
        code = spell(expression)
        [statement] = parse_fragment(f"return {code};", ())
        assert statement.tag == "SgReturnStmt", code
        assert meaning(statement[0]) == meaning(expression), code
        assert spell(statement[0]).count("(") == code.count("(")
