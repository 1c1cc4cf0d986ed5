"""Bad source and bad trees give one located error, and whatever is accepted comes back unchanged."""

from copy import deepcopy
from random import Random

import pytest
from front_end import FOLDER, SAMPLES, SCHEMA, element, from_xml, printed, read, sample, through_xml
from mutations import mutated, spoil

from xevolver.fortran.write.printer import write_source
from xevolver.tree.diagnostics import XevError


def report(action):
    with pytest.raises(XevError) as raised:
        action()
    return raised.value.report("t")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("program p\nx = 1\n", "t:1:1: error: this PROGRAM is not closed"),
        ("program p\n  do i = 1, 2\nend program\n", "t:2:3: error: this DO is not closed"),
        ("do 10 i = 1, 2\nend\n", "t:1:1: error: this DO is not closed: there is no statement labelled 10"),
        ("do\nif (p) then\nend do\nend\n", "t:2:1: error: this IF is not closed"),
        ("subroutine a\nsubroutine b\nend\n", "t:1:1: error: this SUBROUTINE is not closed"),
        ("x = 1\nend if\nend\n", "t:2:1: error: this END IF belongs to no open construct"),
        ("x = 1\nelse\nend\n", "t:2:1: error: this ELSE belongs to no open construct"),
        ("program p\nx = 1 + &\n", "t:2:1: error: the file ends inside this statement"),
        ("#ifdef A\nend\n", "t:1:1: error: this #if has no #endif"),
        ("end\n#endif\n", "t:2:1: error: no #if is open here"),
        ("do\n" * 200, "t:150:1: error: constructs nest more than 150 deep"),
        ("end\n".encode("utf-16"), "t:1: error: the file is UTF-16"),
    ],
    ids=lambda value: value[-20:],
)
def test_broken_source(source, message):
    assert report(lambda: read(source)).startswith(message)


def test_a_chain_too_deep_for_xml():
    source = "if (p) then\n" + "else if (p) then\n" * 1100 + "end if\nend\n"
    assert "levels deep" in report(lambda: read(source))


def test_the_deepest_nest_that_is_read_is_printed():
    source = "select case (i)\ncase (1)\n" * 148 + "end select\n" * 148 + "end\n"
    assert printed(read(source)) == source


def test_a_file_cut_at_any_line_is_refused():
    lines = (FOLDER / "preprocessed.F90").read_bytes().splitlines(keepends=True)
    for end in range(6, len(lines)):
        assert report(lambda end=end: read(b"".join(lines[:end]))).split(":")[1].isdecimal()


@pytest.mark.parametrize("name", SAMPLES)
def test_mutated_source_is_refused_or_comes_back(name, rounds=60):
    random = Random(name)
    for _ in range(rounds):
        data = mutated((FOLDER / name).read_bytes(), random)
        try:
            root = through_xml(read(data, name))
        except XevError as error:
            assert error.report("t").split(":")[1].isdecimal()
            continue
        assert write_source(root) == data
        SCHEMA.assertValid(root)
        write_source(root, reformat=True)


@pytest.mark.parametrize("name", SAMPLES)
def test_mutated_trees_are_printed_or_reported(name, rounds=60):
    random, original = Random(name), sample(name)
    for number in range(rounds):
        root = deepcopy(original)
        for _ in range(3):
            spoil(root, random)
        try:
            printed(root, reformat=number % 2)
        except XevError as error:
            assert error.places


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        ("<SgUnknown/>", "SgUnknown is not a Fortran statement"),
        ("<SgGotoStatement/>", "SgGotoStatement lacks its attribute 'nlabel'"),
        ("<SgExprStatement><SgAddOp/></SgExprStatement>", "SgExprStatement lacks a child"),
        ("<SgWhileStmt><SgIntVal value='1'/><SgReturnStmt/></SgWhileStmt>", "must be in one SgBasicBlock"),
        ("<SgReturnStmt><SgStringVal value='a&#10;'/></SgReturnStmt>", "cannot hold a line break"),
    ],
)
def test_malformed_trees(xml, message):
    root = read("program p\nend\n")
    root.find(".//SgBasicBlock").append(element(xml))
    found = report(lambda: printed(root))
    assert found.startswith("t:1:1: error: ") and message in found


def test_an_external_dtd_is_not_read(tmp_path):
    (tmp_path / "a.dtd").write_text("not a DTD")
    assert from_xml(f'<!DOCTYPE a SYSTEM "{tmp_path}/a.dtd"><SgSourceFile/>').tag == "SgSourceFile"


def test_blocks_nested_past_all_reason():
    xml = f"<SgSourceFile>{'<SgBasicBlock>' * 1500}{'</SgBasicBlock>' * 1500}</SgSourceFile>"
    assert "too deep" in report(lambda: write_source(from_xml(xml)))


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        ("<SgSourceFile>\n<SgGlobal>", "t.xml:2:11: error: broken XML"),
        ("", "t.xml:1:1: error: broken XML"),
        ('<!DOCTYPE a SYSTEM "a.dtd">\n<SgSourceFile file="&e;"/>', "t.xml:2:1: error: XML entities"),
        ("<html/>", "t.xml:1:1: error: the root element is html"),
        ('<SgSourceFile layout="99"/>', "t.xml:1:1: error: layout version 99 is newer"),
        ('<!DOCTYPE a [<!ENTITY e "x">]><SgSourceFile>&e;</SgSourceFile>', "t.xml:1:1: error: XML entities"),
    ],
)
def test_broken_xml(xml, message):
    assert report(lambda: from_xml(xml)).startswith(message)
