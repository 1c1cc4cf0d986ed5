import re
import textwrap

import pytest

FORTRAN = """\
program hints
  implicit none
  integer, parameter :: back = 1
  integer :: a(40, 9), list(20), i, j, k, n
  a = reshape([(i, i = 1, 360)], shape(a))
  list = [(41 - 2*i, i = 1, 20)]
  k = 20
  n = 20
  !$xev vector translate({compiler})
{outer}
  do j = 2, 8
{inner}
    do i = 2, n
      {body}
    end do
  end do
  print *, a
end program
"""
C = """\
#include <stdio.h>
int main(void) {{
  int a[9][40] = {{{{1, 2, 3}}}};
#pragma xev vector translate({compiler})
{outer}
  for (int j = 1; j < 8; j++)
{inner}
    for (int i = 1; i < 20; i++)
      a[j][i] += i * j;
  printf("%d\\n", a[3][4]);
}}
"""


def hints_in(text):
    return [line.strip() for line in text.splitlines() if re.match(r"\s*(!|#(?!include))", line)]


@pytest.fixture
def translated(workspace):
    def run(compiler, inner, outer="", body="a(i, j) = a(i, j) + j", builds=((),)):
        name, text = ("a.c", C) if "#pragma" in inner + outer else ("a.F90", FORTRAN)
        workspace.write(name, text.format(compiler=compiler, outer=outer, inner=inner, body=body))
        if compiler == "gcc":  # Only its hints are more than comments here.
            return hints_in(workspace.transformed(name, builds=builds))
        assert workspace.drive("dst", "-t", name).exit_code == 0
        return hints_in(workspace.read(f"dst/{name}"))

    return run


@pytest.mark.parametrize(
    ("compiler", "old", "new"),
    [
        ("aurora", "!CDIR NODEP,ON_ADB(a,list)", "!NEC$ ivdep; !NEC$ retain(a); !NEC$ retain(list)"),
        ("aurora", "!cdir unroll = 4\n!cdir loopcnt=20", "!NEC$ unroll(4); !NEC$ loop_count(20)"),
        ("aurora", "!CDIR NODEP\n!DIR$ IVDEP\n!GCC$ ivdep", "!NEC$ ivdep"),
        ("aurora", "!DEC$ IVDEP:LOOP\n!NEC$ IVDEP", "!NEC$ IVDEP"),
        ("aurora", "!CDIR NODEP, ALTCODE", "!CDIR NODEP, ALTCODE; !NEC$ ivdep"),
        ("aurora", "!CDIR NODEP ! list has no repeats", "!CDIR NODEP ! list has no repeats; !NEC$ ivdep"),
        (
            "sx9",
            "!NEC$ ivdep\n!$NEC list_vector\n!DIR$ UNROLL=2",
            "!CDIR NODEP; !CDIR LISTVEC; !CDIR UNROLL=2",
        ),
        ("intel", "!CDIR SHORTLOOP\n!GCC$ unroll 0", "!DIR$ LOOP COUNT MAX(256); !DIR$ NOUNROLL"),
        ("gcc", "!CDIR NODEP\n!DIR$ IVDEP\n!NEC$ unroll(4)", "!GCC$ ivdep; !GCC$ unroll 4"),
        ("gcc", "!DIR$ VECTOR ALWAYS\n!CDIR NOUNROLL", "!GCC$ vector; !GCC$ unroll 1"),
        (
            "aurora",
            "#pragma cdir nodep\n#pragma cdir on_adb(a)",
            "#pragma _NEC ivdep; #pragma _NEC retain(a)",
        ),
        ("sx9", "#pragma GCC ivdep\n#pragma unroll(4)", "#pragma cdir nodep; #pragma cdir unroll=4"),
        ("intel", "#pragma _NEC loop_count(19)", "#pragma loop_count(19)"),
        ("gcc", "#pragma ivdep\n#pragma _NEC unroll(4)", "#pragma GCC ivdep; #pragma GCC unroll 4"),
    ],
)
def test_spellings(translated, compiler, old, new):
    assert "; ".join(translated(compiler, old)) == new


@pytest.mark.parametrize(
    ("compiler", "line"),
    [
        ("aurora", "!CDIR NODEP(a)"),
        ("aurora", "!DIR$ IVDEP:BACK"),
        ("aurora", "!DIR$ VECTOR ALIGNED"),
        ("aurora", "!!CDIR NODEP"),
        ("sx9", "!DIR$ LOOP COUNT(10)"),
        ("sx9", "!DIR$ LOOP COUNT MAX(256)"),
        ("intel", "!CDIR UNROLL=1000"),
        ("gcc", "!CDIR UNROLL=DEPTH"),
        ("gcc", "#pragma _NEC vector"),
        ("gcc", "!CDIR NODEP\n!$omp simd"),
        ("gcc", "#pragma omp parallel for\n#pragma _NEC ivdep"),
        ("aurora", "#pragma acc loop gang, vector"),
    ],
)
def test_a_hint_without_an_equal_stays(translated, compiler, line):
    assert translated(compiler, line) == line.split("\n")


@pytest.mark.parametrize(
    ("body", "is_translated"),
    [
        ("a(list(i), j) = a(list(i), j) + 1", True),
        ("k = list(i); a(k, j) = a(k, j) + 1", True),
        ("a(i + k, j) = a(i, j)", True),
        ("a(i, j) = a(i - 1, j) + 1", False),
        ("a(i, j) = a(i - back, j) + 1", False),
        ("k = i - 1; a(i, j) = a(k, j) + 1", False),
        ("a(i, j) = a(n - i + 1, j) + list(i)", False),
    ],
)
def test_gcc_is_not_told_to_ignore_a_dependence_that_other_compilers_respect(translated, body, is_translated):
    assert translated("gcc", "!DIR$ IVDEP", body=body) == ["!GCC$ ivdep" if is_translated else "!DIR$ IVDEP"]


def test_a_jam_passes_between_makers_only_if_it_is_proved(translated):
    assert translated("intel", "", "!CDIR OUTERUNROLL=4") == ["!DIR$ UNROLL_AND_JAM(4)"]
    skewed = "a(i, j) = a(i + 1, j - 1)"
    assert translated("sx9", "", "!DIR$ UNROLL_AND_JAM(4)", skewed) == ["!DIR$ UNROLL_AND_JAM(4)"]
    assert translated("sx9", "", "!NEC$ outerloop_unroll(4)", skewed) == ["!CDIR OUTERUNROLL=4"]
    assert translated("sx9", "", "#pragma _NEC outerloop_unroll(4)") == ["#pragma cdir outerunroll=4"]


@pytest.mark.parametrize("place", ["inner", "outer"])
@pytest.mark.parametrize(
    ("sx9", "intel", "aurora", "gcc"),
    [
        ("!CDIR NODEP", "!DIR$ IVDEP", "!NEC$ ivdep", "!GCC$ ivdep"),
        ("#pragma cdir nodep", "#pragma ivdep", "#pragma _NEC ivdep", "#pragma GCC ivdep"),
    ],
)
def test_hints_stay_in_their_builds(translated, place, sx9, intel, aurora, gcc):
    lines = {"inner": "", place: f"#ifdef SX\n{sx9}\n#else\n{intel}\n#endif"}
    assert translated("aurora", **lines) == ["#ifdef SX", aurora, "#else", aurora, "#endif"]
    assert translated("gcc", **lines, builds=[(), ("-DSX",)]) == ["#ifdef SX", gcc, "#else", gcc, "#endif"]


def test_all_else_in_a_block_of_fixed_form_is_kept(workspace):
    source = textwrap.dedent("""\
              PROGRAM OLD
              REAL A(9,9)
        C$XEV VECTOR TRANSLATE(AURORA) BEGIN
              N = 9
        *CDIR NODEP
              A = 1
        C     A REMARK
        *CDIR OUTERUNROLL=2
              DO 10 J=1,N
        *VDIR NODEP
              DO 10 I=1,N
           10 A(I,J)=A(I,J)  +I
        C$XEV END
              PRINT *,A
              END
        """).replace("\n", "\r\n")
    workspace.write("old.f", source.encode())
    workspace.transformed("old.f")
    expected = re.sub(r"C\$XEV.*\n", "", re.sub(r"\*.DIR NODEP", "!NEC$ ivdep", source))
    expected = expected.replace("*CDIR OUTERUNROLL=2", "!NEC$ outerloop_unroll(2)")
    assert (workspace.folder / "dst/old.f").read_bytes() == expected.encode()


def test_an_unknown_compiler_is_an_error(workspace):
    workspace.write("a.f90", FORTRAN.format(compiler="cray", outer="", inner="", body="k = i"))
    assert "sx9, aurora, intel, gcc" in workspace.failure("dst", "-t", "a.f90")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("grid%u(i) = grid%u(i-1) + 1", "!CDIR NODEP"),
        ("grid%t = grid%t/2 + i", "!CDIR NODEP"),
        ("grid%u(i) = grid%u(i+k) + 1", "!GCC$ ivdep"),
    ],
)
def test_a_dependence_in_a_member_is_plain_to_see(workspace, body, expected):
    head = "type mesh\ninteger :: u(40) = 1, t = 1\nend type\ntype(mesh) grid\nk = 20\n"
    loop = f"!$xev vector translate(gcc)\n!CDIR NODEP\ndo i = 2, 20\n{body}\nend do\n"
    workspace.write("a.f90", f"{head}{loop}print *, grid\nend\n")
    assert hints_in(workspace.transformed("a.f90")) == [expected]
