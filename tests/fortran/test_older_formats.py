"""Trees in the formats that the original Xevolver wrote before 1.1.1."""

from front_end import from_xml, output_of

from xevolver.fortran.write.printer import write_source

TREE_OF_2014 = """
<SgSourceFile filename="old.f90" language="4" format="2"><SgGlobal>
  <SgProgramHeaderStatement name="old">
    <SgTypeVoid/><SgFunctionParameterList/>
    <SgFunctionDefinition><SgBasicBlock>
      <SgVariableDeclaration modifier="const">
        <SgInitializedName name="n">
          <SgTypeInt/><SgAssignInitializer><SgTypeInt/><SgIntVal value="2"/></SgAssignInitializer>
        </SgInitializedName>
      </SgVariableDeclaration>
      <SgVariableDeclaration>
        <SgInitializedName name="a">
          <SgArrayType rank="1" index="2"><SgTypeFloat type_kind="8"/><SgVarRefExp name="n"/></SgArrayType>
        </SgInitializedName>
      </SgVariableDeclaration>
      <SgFortranDo style="0" end="0" nlabel="10" slabel="">
        <SgAssignOp><SgVarRefExp name="i" lvalue="1"/><SgIntVal value="1"/></SgAssignOp>
        <SgVarRefExp name="n"/><SgNullExpression/>
        <SgBasicBlock><SgExprStatement label="10"><SgAssignOp>
          <SgVarRefExp name="a" address="0x1"/>
          <SgFunctionCallExp>
            <SgFunctionRefExp symbol="abs" subprogram_kind="1"/>
            <SgExprListExp><SgFloatVal value="0.3" string="0.25d0"/></SgExprListExp>
          </SgFunctionCallExp>
        </SgAssignOp></SgExprStatement></SgBasicBlock>
        <PreprocessingInfo pos="2">
! fill
        </PreprocessingInfo>
      </SgFortranDo>
      <SgPrintStatement>
        <SgExprListExp><SgVarRefExp name="a"/></SgExprListExp><SgAsteriskShapeExp/>
      </SgPrintStatement>
    </SgBasicBlock></SgFunctionDefinition>
  </SgProgramHeaderStatement>
</SgGlobal></SgSourceFile>
"""


def test_a_tree_of_2014(tmp_path):
    source = write_source(from_xml(TREE_OF_2014)).decode()
    assert [line.strip() for line in source.splitlines()] == [
        "PROGRAM old",
        "INTEGER, PARAMETER :: n = 2",
        "REAL(8) :: a(n)",
        "! fill",
        "DO 10 i = 1, n",
        "10  a = abs(0.25d0)",
        "PRINT *, a",
        "END PROGRAM old",
    ]
    assert list(map(float, output_of(source, "old.f90", tmp_path).split())) == [0.25, 0.25]


def test_a_tree_of_2015_in_fixed_form():
    xml = """<SgSourceFile file="old.f90" lang="4" fmt="1"><SgGlobal>
      <SgPragmaDeclaration><SgPragma pragma="xev tag"/></SgPragmaDeclaration>
      <SgWriteStatement unit="1" fmt="1" err="1">
        <SgExprListExp>
          <SgEqualityOp><SgVarRefExp name="p" type="b"/><SgVarRefExp name="q" type="b"/></SgEqualityOp>
        </SgExprListExp>
        <SgIntVal value="6"/><SgLabelRefExp nlabel="20" type="1"/><SgAsteriskShapeExp/>
        <PreprocessingInfo pos="2" type="3">!$xev tag</PreprocessingInfo>
      </SgWriteStatement>
    </SgGlobal></SgSourceFile>"""
    assert write_source(from_xml(xml)) == b"!$xev tag\n      WRITE (6, *, ERR=20) p .EQV. q\n"
