"""Edits to the tree reach the output, and change no more text than they must."""

from copy import deepcopy

import pytest
from front_end import SAMPLES, element, from_xml, output_of, printed, read, sample
from lxml import etree

from xevolver.fortran.write.printer import write_source
from xevolver.tree.diagnostics import XevError
from xevolver.tree.xmlio import dump

LOOP = "program p\n    do i = 1, 3 ! head\n        ! about x\n        x = i\n    end do\n    y = 2\nend\n"
CALL = (
    '<SgExprStatement><SgFunctionCallExp><SgFunctionRefExp name="f" kind="2"/><SgExprListExp/>'
    "</SgFunctionCallExp></SgExprStatement>"
)
INDEX, ONE = '<SgVarRefExp name="i"/>', '<SgIntVal value="1"/>'


def sed(source, old, new, name="t.f90"):
    xml = dump(read(source, name)).decode()
    assert old in xml
    return write_source(from_xml(xml.replace(old, new))).decode()


@pytest.mark.parametrize("name", SAMPLES)
def test_every_name_and_value_in_a_statement_can_be_edited(name):
    root = sample(name)
    own = "[not(ancestor::*[@text][1][self::SgProcedureHeaderStatement or self::SgEntryStatement])]"
    # A type or bound that several entities share is in the tree once for each.
    own += "[not(ancestor::SgInitializedName)]"
    edited = root.xpath(f"//SgVarRefExp{own} | //SgFunctionRefExp{own} | //SgVariableDeclaration/*[@name]")
    for number, node in enumerate(edited):
        node.set("name", f"q{number}q")
    source = printed(root)
    assert [number for number in range(len(edited)) if f"q{number}q" not in source] == []


def test_sed_on_the_xml_keeps_the_rest_of_the_line():
    source = "IF(a.GT.b)  total=total +   & ! why\n   ! more\n      step ! last\nEND\n"
    assert sed(source, 'name="step"', 'name="k"') == source.replace("step", "k")
    assert sed(source, "step", "k") == source.replace("step", "k")
    assert sed(source, "SgAddOp", "SgSubtractOp") == source.replace("+", "-")
    assert "! more" not in sed(source, ">   ! more", ">! less")


def test_a_comment_past_column_72_survives_an_edit():
    source = "      X = A".ljust(74) + "! why\n      END\n"
    assert sed(source, 'name="A"', 'name="B"', "t.f") == source.replace("A", "B")


def test_sequence_numbers_do_not_become_code():
    source = "      X = ALPHA".ljust(72) + "SEQ00010\n      END\n"
    assert sed(source, 'name="ALPHA"', 'name="B"', "t.f") == "      X = B\n      END\n"


def test_a_new_name_reaches_every_line_of_its_construct():
    source = "a: if (p) then\nelse if (q) then a\nelse a\nend if a\nend\n"
    assert sed(source, 'slabel="a"', 'slabel="b"') == source.replace("a", "b")
    source = "subroutine old\nend subroutine old\n"
    assert sed(source, 'name="old"', 'name="new"') == source.replace("old", "new")


def test_an_edit_to_a_statement_kept_as_text_is_printed_or_refused():
    assert sed("MACRO(x)\nend\n", 'code="MACRO(x)"', 'code="MACRO(y)"') == "MACRO(y)\nend\n"
    with pytest.raises(XevError, match="kept as text"):
        sed("x = 1 &\n#if A\n+ 1 &\n#endif\n+ 2\nend\n", "<XevVerbatim", '<XevVerbatim label="5"')


def test_moved_statements_are_indented_like_their_new_neighbours():
    root = read(LOOP)
    loop, last = root.find(".//SgBasicBlock")
    loop.addnext(loop[3][0])
    loop[3].append(last)
    assert printed(root) == (
        "program p\n    do i = 1, 3 ! head\n        y = 2\n    end do\n    ! about x\n    x = i\nend\n"
    )


def test_statements_that_shared_a_line_can_be_parted():
    root = read("program p\n  a = 1; b = 2; c = 3 ! why\nend\n")
    a, _, c = root.find(".//SgBasicBlock")
    a.addprevious(c)
    assert [line.rstrip(";") for line in printed(root).split("\n")[1:3]] == [
        "  c = 3 ! why",
        "  a = 1; b = 2",
    ]
    assert sed("  a = 1; b = 2\nend\n", 'name="b"', 'name="d"') == "  a = 1\n  d = 2\nend\n"


def test_a_statement_never_joins_a_comment_that_ends_in_a_semicolon():
    root = read("a = 1; b = 2\nend\n")
    root.find(".//SgExprStatement").tail = "! abc;"
    assert "! abc;\n" in printed(root)


SHARED = """\
      N = 0
      DO 10 J = 1, 2
      DO 10 I = 1, 3
      IF (I .EQ. 2) GO TO 10
      N = N + 1
   10 IF (I .GT. 0) N = N + 10
      PRINT '(I3)', N
      END
"""


def test_a_copied_labelled_loop_gets_its_own_labels(tmp_path):
    root = read(SHARED, "t.f")
    loop = root.find(".//SgFortranDo")
    loop.addnext(deepcopy(loop))
    assert output_of(printed(root), "t.f", tmp_path) == b"128\n"


@pytest.mark.parametrize(
    ("block", "total"),
    [
        ("SgFortranDo/SgBasicBlock", 66),
        ("SgFortranDo//SgFortranDo/SgBasicBlock", 70),
        ("*[@label]/SgBasicBlock", 70),
    ],
)
def test_a_labelled_loop_gets_an_end_do_when_its_label_no_longer_ends_it(block, total, tmp_path):
    root = read(SHARED, "t.f")
    root.find(f".//{block}").append(deepcopy(root.find(".//SgExprStatement[@line='5']")))
    assert int(output_of(printed(root), "t.f", tmp_path)) == total


def in_loop(xml):
    root = read("do k = 1, 2\n  x = 0\nend do\nend\n")
    root.find(".//SgFortranDo/SgBasicBlock").append(element(xml))
    return printed(root).split("\n")[2:-3]


@pytest.mark.parametrize(
    ("xml", "lines"),
    [
        (CALL, ["  call f"]),
        (
            f'<SgFortranDo slabel=""><SgAssignOp>{INDEX}{ONE}</SgAssignOp>{ONE}<SgNullExpression/>'
            "<SgBasicBlock/></SgFortranDo>",
            ["  do i = 1, 1", "  end do"],
        ),
        (
            f"<SgIfStmt><SgExprStatement>{INDEX}</SgExprStatement><SgBasicBlock>{CALL}</SgBasicBlock></SgIfStmt>",
            ["  if (i) then", "    call f", "  end if"],
        ),
        (
            f'<SgIfStmt end="0" then="0">{INDEX}<SgBasicBlock>{CALL}{CALL}</SgBasicBlock></SgIfStmt>',
            ["  if (i) then", "    call f", "    call f", "  end if"],
        ),
        (
            f'<SgBasicBlock label="7">{CALL}<PreprocessingInfo pos="2" type="3">! first</PreprocessingInfo>'
            "</SgBasicBlock>",
            ["  ! first", "7 continue", "  call f"],
        ),
        (
            '<SgReturnStmt><SgIntVal value="1"><PreprocessingInfo pos="2">! inner</PreprocessingInfo>'
            '</SgIntVal><PreprocessingInfo pos="3" trailing="end_text">! outer</PreprocessingInfo>'
            "</SgReturnStmt>",
            ["! inner", "  return 1", "  ! outer"],
        ),
        ('<SgPragmaDeclaration><SgPragma pragma="acc loop"/></SgPragmaDeclaration>', ["  !$acc loop"]),
        ('<SgReturnStmt unparse="0"/>', []),
    ],
)
def test_bare_elements_print(xml, lines):
    assert in_loop(xml) == lines


def test_unbalanced_raw_text_is_printed_in_place():
    lines = in_loop(
        f"<SgBasicBlock>\nDO j = 1, <!-- split -->n\n\n{CALL}<![CDATA[END DO ! <]]></SgBasicBlock>"
    )
    assert lines == ["DO j = 1, n", "  call f", "END DO ! <"]


MODULE = "module m\ninterface g\nsubroutine e\nend\nend interface\ncontains\nsubroutine s(a)\n"
MODULE += "real a(2)\ndo i = 1, 2\n! note\nif (i > 1) write (*, *) a(i)\nend do\nend\nend\n"


def test_raw_text_anywhere_is_printed_or_reported():
    original = read(MODULE)
    for position, slot in ((p, s) for p in range(len(list(original.iter()))) for s in ("text", "tail")):
        root = deepcopy(original)
        node = list(root.iter())[position]
        if (node, slot) != (root, "tail"):
            setattr(node, slot, "! raw")
            try:
                assert "! raw" in printed(root), (node.tag, slot)
            except XevError as error:
                assert "raw text '! raw'" in error.message


@pytest.mark.parametrize("name", ["t.f", "t.f90"])
def test_long_lines_strings_and_directives_are_wrapped(name, tmp_path):
    root = read("      DO I = 1, 1\n      PRINT '(A,I4)', 'x', 0\n      END DO\n      END\n", name)
    text = "it's \"é\" & ! ''" * 30 + " " * 150 + "."
    string, number = root.find(".//SgPrintStatement/SgExprListExp")
    string.set("value", text)
    number.getparent().replace(number, read(f"x = {'+'.join(['(1*1)'] * 100)}\nend").find(".//SgAddOp"))
    comment = etree.SubElement(root.find(".//SgFortranDo"), "PreprocessingInfo", pos="2", type="3")
    comment.text = f"!$omp parallel do private({', '.join(f'variable{n}' for n in range(30))})"
    source = write_source(root)
    assert max(map(len, source.splitlines())) <= (72 if name == "t.f" else 132)
    assert output_of(source, name, tmp_path, "-fopenmp") == f"{text} 100\n".encode()
