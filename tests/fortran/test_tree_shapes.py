"""The tree has ROSE's elements and child positions, and the schema says so."""

from copy import deepcopy

import pytest
from front_end import FOLDER, SAMPLES, SCHEMA, element, read, sample, shape, statements, through_xml
from lxml import etree

from xevolver.fortran.form import FormOptions
from xevolver.fortran.grammar.shapes import parse, parse_directly
from xevolver.fortran.read.keywords import classify
from xevolver.fortran.read.scanner import Statement, scan

SET = "ExprStatement(AssignOp(x 1))"
SHAPES = {
    "do i = 1, n\nx = 1\nend do": f"FortranDo(AssignOp(i 1) n NullExpression BasicBlock({SET}))",
    "do 10 i = 1, n, 2\n10 continue": "FortranDo(AssignOp(i 1) n 2 BasicBlock(LabelStatement))",
    "do\nexit\nend do": "FortranDo(NullExpression NullExpression NullExpression BasicBlock(BreakStmt))",
    "do while (p)\ncycle\nend do": "WhileStmt(ExprStatement(p) BasicBlock(ContinueStmt))",
    "if (p) x = 1": f"IfStmt(ExprStatement(p) BasicBlock({SET}) BasicBlock)",
    "if (p) then\nelse if (q) then\nelse\nx = 1\nend if": "IfStmt(ExprStatement(p) BasicBlock "
    f"BasicBlock(IfStmt(ExprStatement(q) BasicBlock BasicBlock({SET}))))",
    "if (n) 1, 2, 3": "ArithmeticIfStatement(n LabelRefExp LabelRefExp LabelRefExp)",
    "select case (n)\ncase (1, 3:)\ncase default\nend select": "SwitchStatement(ExprStatement(n) BasicBlock("
    "CaseOptionStmt(ExprListExp(1 SubscriptExpression(3 NullExpression 1)) BasicBlock) "
    "DefaultOptionStmt(BasicBlock)))",
    "where (p)\nelsewhere\nend where": "WhereStatement(p BasicBlock "
    "ElseWhereStatement(NullExpression BasicBlock))",
    "forall (i = 1:n, p) x = 1": "ForAllStatement(ExprListExp(AssignOp(i SubscriptExpression(1 n 1)) p) "
    f"BasicBlock({SET}))",
    "call f(k=1)": "ExprStatement(FunctionCallExp(FunctionRefExp ExprListExp(ActualArgumentExpression(1))))",
    "x = a(i) + f(i)": "ExprStatement(AssignOp(x AddOp(PntrArrRefExp(a ExprListExp(i)) "
    "FunctionCallExp(FunctionRefExp ExprListExp(i)))))",
    "x => t%b(i)": "ExprStatement(PointerAssignOp(x DotExp(t PntrArrRefExp(b ExprListExp(i)))))",
    "x = -b**c**d * e": "ExprStatement(AssignOp(x MinusOp(MultiplyOp("
    "ExponentiationOp(b ExponentiationOp(c d)) e))))",
    "go to (1, 2), n": "ComputedGotoStatement(ExprListExp(LabelRefExp LabelRefExp) n)",
    "allocate (a(n), stat=k)": "AllocateStatement(ExprListExp(PntrArrRefExp(a ExprListExp(n))) k)",
    "print *, (i, i = 1, n)": "PrintStatement(ExprListExp(ImpliedDo(AssignOp(i 1) n NullExpression "
    "ExprListExp(i))) ActualArgumentExpression(AsteriskShapeExp))",
    "real*8 :: b(n, 0:*)": "VariableDeclaration(InitializedName(ArrayType(TypeFloat(8) "
    "ExprListExp(n SubscriptExpression(0 AsteriskShapeExp 1)) NullExpression)))",
    "character(*), parameter :: c = 'v'": "VariableDeclaration(InitializedName(AssignInitializer(v) "
    "TypeString(AsteriskShapeExp)))",
    "common /c/ x": "CommonBlock(CommonBlockObject(ExprListExp(x)))",
    "f(x) = 1": "StatementFunctionStatement(AssignOp(FunctionCallExp(FunctionRefExp ExprListExp(x)) 1))",
}


@pytest.mark.parametrize("code", SHAPES)
def test_children_stand_where_rose_puts_them(code):
    (statement,) = statements(code, "real a(9)")
    assert shape(statement) == SHAPES[code]


def test_a_procedure_header_repeats_the_types_of_its_dummies():
    header = read("function f(n)\n! note\nreal(8) f\nend\n").find(".//SgProcedureHeaderStatement")
    assert shape(header) == (
        "ProcedureHeaderStatement(FunctionParameterList(InitializedName(TypeInt)) "
        "FunctionDefinition(BasicBlock(VariableDeclaration(InitializedName(TypeFloat(8))))) "
        "InitializedName(TypeFloat(8)) TypeFloat(8))"
    )


def test_io_specifiers_are_named_and_in_rose_order():
    (write,) = statements("write (6, 10, err=20, iostat=k) x")
    assert [child.get("name") for child in write[:5]] == [None, "unit", "iostat", "err", "fmt"]


def test_a_directive_is_the_sibling_before_its_target_and_a_comment_on_it():
    pragma, loop = statements("!$xev loop &\n!$xev& unroll(2)\ndo i = 1, 2\nend do")
    assert pragma[0].get("pragma").split() == ["xev", "loop", "unroll(2)"]
    assert [comment.text for comment in loop[4:] if comment.text] == ["!$xev loop &", "!$xev& unroll(2)"]


def test_closing_lines_belong_to_the_statement_before():
    loop, last = statements("#if A\n!$omp do\ndo i = 1, 2\nend do\n!$omp end do\n#endif\n! next\nx = 1")
    assert [comment.text for comment in loop.iterfind("*[@pos='3']")] == ["!$omp end do", "#endif"]
    assert last[-1].text == "! next"


@pytest.mark.parametrize("name", SAMPLES)
def test_samples_are_valid(name):
    SCHEMA.assertValid(through_xml(sample(name)))


@pytest.mark.parametrize(
    "tag",
    "SgFortranDo SgIfStmt SgWhileStmt SgProcedureHeaderStatement SgPntrArrRefExp SgArrayType "
    "SgWriteStatement SgCaseOptionStmt SgImpliedDo".split(),
)
def test_the_schema_refuses_misplaced_missing_and_unknown_children(tag):
    valid = sample("modern.f90")
    for spoil in (
        lambda node: node.append(node[0]),
        lambda node: node.remove(node[0]),
        lambda node: node.append(element("<SgUnknown/>")),
    ):
        root = deepcopy(valid)
        spoil(next(root.iter(tag)))
        assert not SCHEMA.validate(root)


def canonical(parsed):
    return etree.tostring(element(parsed.closed()))


@pytest.mark.parametrize("name", SAMPLES)
def test_shapes_give_what_the_grammar_gives(name):
    form = FormOptions().form_of(FOLDER / name)
    items = scan((FOLDER / name).read_text().splitlines(), form)
    found = [classify(item.code, form.fixed)[:2] for item in items if isinstance(item, Statement)]
    direct = {key: parsed for key in found if (parsed := parse_directly(*key))}
    assert len(direct) > len(found) // 3
    for key, parsed in direct.items():
        assert canonical(parse(*key)) == canonical(parsed), key
