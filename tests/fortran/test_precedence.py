"""The printer adds the parentheses that precedence needs, and drops none."""

import pytest
from front_end import element, printed, read, shape, statements
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from xevolver.fortran.grammar.shapes import parse, parse_directly
from xevolver.fortran.write.statements import Speller

ARITHMETIC = "SgAddOp SgSubtractOp SgMultiplyOp SgDivideOp SgExponentiationOp SgConcatenationOp".split()
BINARY = [f"<{tag}>" for tag in (*ARITHMETIC, "SgAndOp", "SgOrOp", "SgLessThanOp", "SgGreaterOrEqualOp")]
BINARY += ['<SgEqualityOp logical="1">', '<SgNotEqualOp logical="1">']
UNARY = ["<SgMinusOp>", "<SgUnaryAddOp>", "<SgNotOp>"]
DEFINED = ['<SgUserDefinedBinaryOp name=".b.">'], ['<SgUserDefinedUnaryOp name=".u.">']
LEAVES = ['<SgVarRefExp name="v">', '<SgIntVal value="2">', '<SgFloatVal value="1.">']
SEEDED = settings(max_examples=200, derandomize=True, deadline=None, database=None)


def build(start_tag, is_parenthesised, *operands):
    node = element(start_tag.replace(">", "/>"))
    node.extend(operands)
    if is_parenthesised:
        node.set("paren", "1")
    return node


def nodes(start_tags, *operands):
    return st.builds(build, st.sampled_from(start_tags), st.sampled_from([False, False, True]), *operands)


def expressions(binary, unary):
    return st.recursive(nodes(LEAVES), lambda e: nodes(binary, e, e) | nodes(unary, e), max_leaves=10)


def value_of(code):
    return statements(f"x = {code}")[0][0][1]


@SEEDED
@given(expressions(BINARY + DEFINED[0], UNARY + DEFINED[1]))
def test_a_printed_expression_reads_back_as_the_same_tree(tree):
    back = value_of(Speller(False).expression(tree))
    assert shape(back) == shape(tree)
    assert all(
        new.get("paren") for old, new in zip(tree.iter(), back.iter(), strict=True) if old.get("paren")
    )


@SEEDED
@given(expressions(BINARY, UNARY))
def test_our_precedence_is_fparsers(tree):
    code = f"x = {Speller(False).expression(tree)}"
    direct = parse_directly("assignment", code) if code.count("(") < 6 else None
    if direct:
        assert etree.tostring(element(parse("assignment", code).closed())) == etree.tostring(
            element(direct.closed())
        )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2*i", "2*(j + 1)"),
        ("n - i", "n - (j + 1)"),
        ("i - n", "j + 1 - n"),
        ("-i", "-(j + 1)"),
        ("i**2", "(j + 1)**2"),
        ("(n + 1) + (i*n)", "(n + 1) + ((j + 1)*n)"),
    ],
)
def test_a_sum_put_in_place_of_a_name(old, new):
    root = read(f"x = {old}\nend\n")
    use = root.find(".//SgVarRefExp[@name='i']")
    use.getparent().replace(use, value_of("j + 1"))
    assert printed(root).replace(" ", "") == f"x={new}\nend\n".replace(" ", "")


@pytest.mark.parametrize(
    "code", ["a*-b*c", "a < b < c", "a + ", "a b", "f(a)1", "'a'0", "a .not. b", ".and. a"]
)
def test_what_is_no_expression_is_kept_as_text(code):
    assert statements(f"x = {code}")[0].tag == "XevVerbatim"
