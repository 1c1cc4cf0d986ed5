"""Legal calls whose copy would not compile, or would mean something else."""

import pytest

FORTRAN = """\
module m
  type t
    integer :: u = 1
  end type
  type, extends(t) :: child
  end type
  type closing
  contains
    final :: finish
    procedure, private :: hidden
  end type
  type secret
    integer, private :: u
  end type
  enum, bind(c)
    enumerator :: red
  end enum
  private :: red
  integer, protected :: fixed
contains
  subroutine finish(x)
    type(closing) :: x
  end subroutine
  subroutine hidden(x)
    class(closing) :: x
  end subroutine
  subroutine other(z)
  end subroutine
  {procedure}
  end
end module
program main
  use m
  integer, target :: a(5), b(3, 4)
  type(child) :: e
  !$xev proc inline
  {call}
end program
"""
C = """\
struct s {{ int v; }};
struct fixed {{ const int v; }};
{function}
int main(int k, char **words) {{
  struct s {{ char c; }} own;
#pragma xev proc {rule}
  {call}
}}
"""


@pytest.mark.parametrize(
    ("call", "procedure", "cause"),
    [
        ("call q(b(1, :))", "subroutine q(k); integer k(4); print *, is_contiguous(k(:2))", "may have gaps"),
        ("call q(b(1, :))", "subroutine q(k); integer, target :: k(4); print *, loc(k)", "may have gaps"),
        ("call q(a)", "subroutine q(k); integer k(:), j(3); if (size(k) == 3) j = k", "differ in shape"),
        ("call q(b)", "subroutine q(k); integer k(12); print *, size(k, 1), k", "need not be a section"),
        ("call q([1, 2])", "subroutine q(k); integer k(2); if (k(1) > 5) k(2) = 0", "argument is constant"),
        ("call q()", "subroutine q(); fixed = 1", "PROTECTED"),
        ("call q(e)", "subroutine q(x); class(t) x; type(t) y; y = x", "declared type"),
        ("call q(3)", "subroutine q(x); class(*) x; select type (x); end select", "declared type"),
        ("call q(other)", "subroutine q(f); procedure(finish) f; type(closing) c; call f(x=c)", "keywords"),
        ("call q()", "subroutine q(); use ieee_arithmetic; call ieee_set_rounding_mode(ieee_up)", "modes"),
        ("call q()", "subroutine q(); type(closing) c; call c%hidden()", "private"),
        ("call q()", "subroutine q(); print *, secret(1)", "private"),
        ("call q()", "subroutine q(); print *, red", "private"),
        ("print *, f()", "function f(); type(closing) c; f = 1; f = 2", "finalised"),
    ],
)
def test_fortran(workspace, call, procedure, cause):
    workspace.write("p.f90", FORTRAN.format(call=call, procedure=procedure))
    assert cause in workspace.failure("dst", "-t", "p.f90")


STEPS = "int f(int n) { n++; return n; }"


@pytest.mark.parametrize(
    ("rule", "call", "function", "cause"),
    [
        ("inline", "k = f();", "int f(void) { return sizeof(struct s); }", "another s hides"),
        ("inline", "f(1).v;", "struct fixed f(int n) { struct fixed r = {n}; return r; }", "is const"),
        ("inline", "for (int i = k++, j = f(k); i < j; i++);", STEPS, "comes first"),
        (
            "inline",
            "#pragma omp for collapse(2)\nfor (int i = 0; i < 9; i++) for (int j = f(k); j < 9; j++);",
            STEPS,
            "one nest",
        ),
        (
            "inline",
            "f();",
            "void own(int *p); void f(void) { int v __attribute__((cleanup(own))); }",
            "hides",
        ),
        ("clone", "f(-1);", "int g; void f(int n) { if (g) { int v[n]; } }", "no elements"),
    ],
)
def test_c(workspace, rule, call, function, cause):
    workspace.write("p.c", C.format(rule=rule, call=call, function=function))
    assert cause in workspace.failure("dst", "-t", "p.c")


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        ("struct t { int v; }; int f(void) { return sizeof(struct t); }", "members of t"),
        ("enum t { A }; int f(void) { enum t v = 0; return v; }", "members of t"),
        ("int all[] = {1, 2}; int f(void) { return sizeof all; }", "size of all"),
        ("#pragma pack(1)\nint f(void) { struct { char c; int i; } v; return sizeof v; }", "pragma pack"),
    ],
)
def test_c_in_another_file(workspace, function, cause):
    workspace.write("f.c", f"{function}\n")
    workspace.write("p.c", "int f(void);\nint main(void) {\n#pragma xev proc inline\n  return f();\n}\n")
    assert cause in workspace.failure("dst", "-t", "p.c", "f.c")
