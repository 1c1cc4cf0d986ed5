"""A name that only some builds make a macro is a variable in the others."""

import pytest

FORTRAN = """\
module fields
  real :: {module_names}
end module
#ifdef FIXED
#define level {body}
#endif
subroutine fill(n, w, work)
  use fields
  {implicit}
  integer :: i, n
  real :: w(100), work(100)
#ifndef FIXED
  {local}
#endif
  !$xev loop reverse
  do i = 1, n
    w(i) = level
    {change}
  end do
contains
  subroutine advance()
#ifndef FIXED
    level = level + 1
#endif
  end subroutine
end subroutine
"""
C = """\
#ifdef FIXED
#define level {body}
#else
{declaration}
#endif
double w[100], work[100];
void advance(void)
{{
#ifndef FIXED
    level++;
#endif
}}
void fill(int n)
{{
#pragma xev loop reverse
    for (int i = 0; i < n; i++) {{
        w[i] = level;
        {change}
    }}
}}
"""


@pytest.mark.parametrize(("body", "change"), [("1.0", "call advance()"), ("work(i)", "level = w(i) + 1")])
@pytest.mark.parametrize(("module_names", "local"), [("level", ""), ("other", "real :: level")])
def test_fortran_variable(workspace, body, change, module_names, local):
    words = {"module_names": module_names, "local": local, "implicit": "implicit none"}
    workspace.write("fill.F90", FORTRAN.format(body=body, change=change, **words))
    assert "cannot apply loop reverse" in workspace.failure("dst", "-t", "fill.F90")


def test_implicit_fortran_variable(workspace):
    words = {"module_names": "other", "local": "", "implicit": ""}
    workspace.write("fill.F90", FORTRAN.format(body="work(i)", change="level = w(i) + 1", **words))
    assert "cannot apply loop reverse" in workspace.failure("dst", "-t", "fill.F90")


@pytest.mark.parametrize(("body", "change"), [("1.0", "advance();"), ("work[i]", "level = w[i] + 1;")])
@pytest.mark.parametrize("declaration", ["double level;", "static double s[2] = {1, 2}, *p, level = 1;"])
def test_c_variable(workspace, body, change, declaration):
    workspace.write("fill.c", C.format(body=body, change=change, declaration=declaration))
    assert "cannot apply loop reverse" in workspace.failure("dst", "-t", "fill.c")


def test_a_variable_that_stays_is_no_obstacle(workspace):
    words = {"module_names": "level", "local": "", "implicit": "implicit none"}
    workspace.write("fill.F90", FORTRAN.format(body="1.0", change="", **words))
    workspace.write("fill.c", C.format(body="1.0", change="", declaration="double level;"))
    assert workspace.drive("dst", "-t", "fill.F90", "fill.c").exit_code == 0


def test_the_option_rules_the_variable_out(workspace):
    source = C.format(body="work[i]", change="level = w[i] + 1;", declaration="")
    workspace.write("fill.c", source.replace("#define level work[i]", ""))
    assert workspace.drive("dst", "-t", "fill.c", "-Dlevel=work[i]").exit_code == 0


LOOPS = {
    "fill.c": """\
double w[100], work[100];
void fill(int n)
{{
    double {own} = 0;  /* Not the level. */
#pragma xev loop reverse
    for (int i = 0; i < n; i++) {{ w[i] = {used}; {used} = w[i] + 1; }}
}}
""",
    "fill.F90": """\
subroutine fill(n, w, work)
  real :: w(100), work(100)
  {own} = 0  ! Not the level.
  !$xev loop reverse
  do i = 1, n
    w(i) = {used}; {used} = w(i) + 1
  end do
end subroutine
""",
}
DEFINITIONS = {"fill.c": "#define level work[i]\n", "fill.F90": "#define level work(i)\n"}


@pytest.mark.parametrize("name", LOOPS)
@pytest.mark.parametrize(
    "order",
    [
        "{loop}{define}",
        '#include "tidy.h"\n{loop}',
        "{define}#undef level\n{loop}",
        '#include "undo.h"\n{loop}#include "late.h"\n',
        '#include "late.h"\n\n{define}#include "undo.h"\n{loop}',
    ],
)
def test_a_macro_that_is_not_in_force(workspace, name, order):
    loop = LOOPS[name].format(own="level", used="level")
    workspace.write("tidy.h", DEFINITIONS[name] + "#undef level\n")
    workspace.write("undo.h", "#undef level\n")
    workspace.write("late.h", DEFINITIONS[name])
    workspace.write(name, order.format(loop=loop, define=DEFINITIONS[name]))
    assert "cannot apply loop reverse" in workspace.failure("dst", "-t", name)


@pytest.mark.parametrize("name", LOOPS)
def test_a_macro_that_is_in_force_wherever_it_is_used(workspace, name):
    loop = LOOPS[name].format(own="other", used="level")
    remark = "/* level */\n" if name.endswith(".c") else "! level\n"
    workspace.write("early.h", DEFINITIONS[name])
    workspace.write(name, f"{remark}#undef level\n#include <early.h>\n{loop}#undef level\n{remark}")
    assert workspace.drive("dst", "-t", name, "-I", ".").exit_code == 0


HEADED = """\
double w[100], work[100];
#ifdef FIXED
#define level work[i]
#else
{header}
    {{
#pragma xev loop reverse
        for (int i = 0; i < 100; i++) level = 2*level + i;
    }}
}}
#endif
"""


@pytest.mark.parametrize(
    "header",
    ["void fill(int n, double level) {", "void fill(int n) { for (double r = 0, level = 0; r < n; r++)"],
)
def test_c_variable_of_a_header(workspace, header):
    workspace.write("fill.c", HEADED.format(header=header))
    assert "cannot apply loop reverse" in workspace.failure("dst", "-t", "fill.c")
