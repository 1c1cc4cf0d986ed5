"""The shapes that the reader gives, and what it says about broken files."""

from pathlib import Path

import pytest
from c_helpers import text_of, tree_of

from xevolver.c.read.source import parse_fragment, read_source
from xevolver.c.write.printer import spell
from xevolver.tree.cpp import branches_of
from xevolver.tree.diagnostics import XevError


def outline(node):
    children = [outline(child) for child in node if child.tag != "PreprocessingInfo"]
    return node.tag.removeprefix("Sg") + (f"({' '.join(children)})" if children else "")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("a[i][j];", "ExprStatement(PntrArrRefExp(PntrArrRefExp(VarRefExp VarRefExp) VarRefExp))"),
        ("for (;;) ;", "ForStatement(ForInitStatement NullStatement NullExpression NullStatement)"),
        ("do ; while (1);", "DoWhileStmt(NullStatement ExprStatement(IntVal))"),
        (
            "if (a) if (b) ; else ;",
            "IfStmt(ExprStatement(VarRefExp) IfStmt(ExprStatement(VarRefExp) NullStatement NullStatement))",
        ),
        ("T *p;", "VariableDeclaration(InitializedName(PointerType(TypedefType)))"),
        (
            "int a, b;",
            "VariableDeclaration(InitializedName(TypeInt)) VariableDeclaration(InitializedName(TypeInt))",
        ),
        (
            "T M(a);",
            "VariableDeclaration(InitializedName(XevMacroType(TypedefType ExprListExp(VarRefExp))))",
        ),
        ("(T)x;", "ExprStatement(CastExp(VarRefExp TypedefType))"),
        ("(known)-x;", "ExprStatement(CastExp(MinusOp(VarRefExp) TypedefType))"),
        ("(other)-x;", "ExprStatement(SubtractOp(VarRefExp VarRefExp))"),
        (
            "known (*p)[2];",
            "VariableDeclaration(InitializedName(PointerType(ArrayType(TypedefType IntVal))))",
        ),
        ("sizeof(known);", "ExprStatement(SizeOfOp(TypedefType))"),
        ("end: break;", "LabelStatement BreakStmt"),
        ("while (1) end: break;", "WhileStmt(ExprStatement(IntVal) LabelStatement(BreakStmt))"),
        ("F(int, x); break;", "XevVerbatim BreakStmt"),
        ("LOCK(m)\nbreak;", "XevVerbatim BreakStmt"),
        ("FOR(i) { break; }", "XevVerbatim(BasicBlock(BreakStmt))"),
        ("if (F(int)) break;", "IfStmt(XevVerbatim BreakStmt)"),
        (
            "while (1)\n#pragma p\nbreak;",
            "WhileStmt(ExprStatement(IntVal) BasicBlock(PragmaDeclaration(Pragma) BreakStmt))",
        ),
    ],
)
def test_shape(code, expected):
    assert outline(parse_fragment(code, {"known"})) == f"BasicBlock({expected})"


@pytest.mark.parametrize(
    "header",
    [
        "static void f(int n, DATA_TYPE GRID(C, NI, NJ, ni, nj), DATA_TYPE *alpha)",
        "index_t SUFFIXED(f)(index_t n, const double *a)",
        "API int (f)(state *L)",
        "int (*f(void))[3]",
        "main(argc, argv) char **argv;",
    ],
)
def test_function_header_is_spelt_token_for_token(header):
    [function] = parse_fragment(f"{header} {{}}", (), file_scope=True)
    assert function.get("verbatim") is None
    assert spell(function) == header


def test_pragmas_are_siblings_with_their_lines_joined():
    block = parse_fragment('#pragma xev a \\\n  b /* why */\n_Pragma("xev \\"c\\"") x;', ())
    assert [(p.get("line"), p[0].get("pragma")) for p in block[:2]] == [("1", "xev a b"), ("3", 'xev "c"')]
    assert block.find(".//PreprocessingInfo") is None


def test_closers_belong_to_the_statement_before():
    first, second, end = parse_fragment("#if A\na;\n#endif\n// next\nb;\n// end", ())
    assert [(line.get("pos"), line.text) for line in first[1:]] == [("2", "#if A"), ("3", "#endif")]
    assert (second[1].get("pos"), end.get("pos")) == ("2", "4")


def test_cpp_lines_around_a_body_count_where_they_stand():
    [statement] = parse_fragment("if (a) b;\n#if A\nelse c;\n#endif", ())
    branches = branches_of([statement])
    assert [len(branches[branch]) for branch in statement[1:3]] == [0, 1]


def test_branches_that_cannot_both_be_read_are_marked():
    root = tree_of("#if 0\n{\n#endif\n#if A\nint f(int a) {\n#else\nint f(void) {\n#endif\n}\n")
    skipped = [(line.text, line.get("dead")) for line in root.xpath("//*[@type = 21]")]
    assert sorted(skipped) == [("int f(void) {", None), ("{", "1")]


@pytest.mark.parametrize(
    "source",
    [
        "",
        "\n",
        "  ",
        "// only",
        "int a;\r\nint b;\n",
        "void f(void) { end: }\n",
        "void f(void) { end: int a; switch (a) { case 1: int b; default: } }\n",
        "#ifdef A\nvoid f(int a) {\n#endif\n#ifndef A\nvoid f(void) {\n#endif\n}\n",
        "DECLARE(a)\nDECLARE(b)\nDECLARE(c)\n",
        "typedef void (CALLBACK name)(int);\n#ifdef NEEDS_END\n}\n#endif\n",
        "{1, 2},\n{3, 4},\nX(a),\n",
        "int f(void) { return " + " + ".join(["a"] * 2000) + "; }\n",
        "int f(void) { return " + " + ".join(["a"] * 5000) + "; }\n",
        "int f(void) { return " + "(" * 3000 + "a" + ")" * 3000 + "; }\n",
        "int f(int a) {\n" + "else ".join(f"if (a == {n}) return {n};\n" for n in range(500)) + "}\n",
    ],
    ids=lambda source: source[:30],
)
def test_odd_source_is_kept(source):
    root = tree_of(source)
    assert text_of(root) == source
    assert text_of(root, reformat=True).count(";") == source.count(";")


def test_long_sum_is_a_tree():
    assert len(tree_of("int a = " + " + ".join(["b"] * 2000) + ";").findall(".//SgAddOp")) == 1999


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("int f(void) {\n  if (a) {\n}\n", "1:13: error: this '{' is never closed"),
        ("int f(void) {\n  g(1,", "2:4: error: this '(' is never closed"),
        ("int a;\n}\n", "2:1: error: this '}' closes nothing"),
        ("int a;\n/* the rest", "2:1: error: this comment is never closed"),
        ("int a =", "1:1: error: the file ends inside this statement"),
        ("void f(void) { if (a) }", "1:21: error: a statement is missing here"),
        ("void f(void) " + "{" * 5000, "error: statements nest too deep"),
    ],
    ids=lambda text: text[:30],
)
def test_broken_source_is_one_located_error(source, message):
    with pytest.raises(XevError) as error:
        read_source(source.encode(), Path("a.c"))
    assert message in error.value.report("a.c")
