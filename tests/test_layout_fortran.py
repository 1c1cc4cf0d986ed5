"""`layout permute` and `layout pad` in Fortran."""

import pytest
from layouts import compared, refusal, written

CHANGES = ["permute(2,1)", "pad(1,2)"]
ACROSS = """
--- store.f90
module store
  implicit none
  integer, parameter :: n = 3, m = 4
  !$xev layout <change>
  integer :: a(n, 0:m)
  !$xev layout <change>
  integer, allocatable :: b(:, :)
  type grid
    !$xev layout <change>
    integer, allocatable :: g(:, :)
  end type
contains
  subroutine fill(x, seed)
    integer, intent(out) :: x(:, :)
    integer :: i, j, seed
    do j = 1, size(x, 2)
      do i = 1, size(x, 1)
        x(i, j) = seed*i + j*j
      end do
    end do
  end subroutine
end module
--- old.f
      SUBROUTINE SHOW(X, N, M)
      INTEGER X(N, M)
      WRITE (*, *) ((X(I, J), I = 1, N), J = 1, M)
      END
--- main.f90
program main
  use store, first => a
  implicit none
  type(grid) :: w(2)
  integer :: plain(n, 0:m), i
  allocate (b(n, m), w(2)%g(-1:1, 2))
  call fill(first, 10)
  call fill(seed=7, x=b)
  call fill(w(2)%g, 3)
  call show(first, n, m + 1)
  plain = first + 1
  print *, plain, first(2, :), first(:, 3), b(3, 4), w(2)%g(0, 2)
  print *, size(b), shape(b), lbound(first), ubound(w(2)%g), size(first, 1), ubound(first, dim=2)
  b = 2*b - first(:, 1:)
  where (b > 12) b = plain(:, 1:)
  print *, sum(b), maxval(first), maxloc(b), sum(b, 1), matmul(b, transpose(b)), (b(i, i), i = 1, n)
  deallocate (b)
end program
"""
ONE = """
--- main.f90
module m
  type t
    real :: c(2, 3)
  end type
contains
  subroutine flat(x)
    real :: x(6)
    print *, x
  end subroutine
  subroutine other(x)
    real :: x(3, 2)
    print *, x(3, 1)
  end subroutine
  subroutine open_ended(x)
    real :: x(2, *)
    print *, x(1, 2)
  end subroutine
  subroutine shaped(x)
    real :: x(:, :)
    x(2, 1) = x(1, 2) + size(x, 1)
  end subroutine
  subroutine exact(x)
    real :: x(2, 3)
  end subroutine
  subroutine packed(x)
    real :: x(:)
    print *, is_contiguous(x)
  end subroutine
  subroutine line(x, n)
    real :: x(n)
    x(n) = x(1) + 100
  end subroutine
end module
program main
  use m
  !$xev layout <change>
  real, target :: a(2, 3)
  real :: b(2, 3), s(3, 3)
  real, pointer :: p(:, :), q(:)
  real, allocatable :: d(:, :), e(:, :)
  <declarations>
  do j = 1, 3
    do i = 1, 2
      a(i, j) = 10*i + j
      b(i, j) = i - 7*j
    end do
  end do
  <statements>
  print *, ((a(i, j), i = 1, 2), j = 1, 3), ((b(i, j), i = 1, 2), j = 1, 3)
end program
"""


def one(change, statements, declarations=""):
    return {"change": change, "statements": statements, "declarations": declarations}


@pytest.mark.parametrize(
    ("change", "declared"), [("permute(2,1)", "a(0:m, n)"), ("pad(1,2)", "a(n+1, 0:m+2)")]
)
def test_an_array_changes_in_every_file(workspace, change, declared):
    assert declared in compared(workspace, ACROSS, change=change)


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize(
    "statements",
    [
        "call shaped(a); call shaped(b); call shaped(a(:, 2:3)); call shaped(s(1:2, :)); s = 0",
        "call line(a(1, :), 3); call line(a(:, 2), 2); a(:, 1) = a(2:1:-1, 3)",
        "p => a; p(2, 1) = 5; q => a(2, :); q(3) = size(p, 2); print *, associated(p, a)",
        "d = a; d(1, 3) = 0; print *, shape(d); call move_alloc(d, e); b = e; print *, e(2, 1)",
        "allocate (d, source=a); a = d*b; print *, ubound(d), lbound(d), size(d)",
        "allocate (q(2), source=a(1, 1)); allocate (d(2, 2), source=a(:, 1:2)); print *, q, d(1, 2)",
        "associate (z => a, y => a(1, :)); z(1, 3) = y(2); print *, size(z), z(2, :); end associate",
        "a = reshape([1, 2, 3, 4, 5, 6], [2, 3]); b = cshift(a, 1, 2); print *, minloc(a), pack(a, a > 2)",
        "s = matmul(transpose(a), a); a = transpose(s(:, 1:2)); print *, sum(a, dim=2), count(a > b)",
        "forall (i=1:2, j=1:3) a(i, j) = b(3 - i, j)",
        "where (a < -9); a = 1; b = a; elsewhere; b = 3; endwhere",
        "print *, a([2, 1], 2), [a], (a), a + 1; a(:, [1, 3]) = b(:, 1:2); a = merge(a, b, a > 0)",
        "a = 1/a; print *, sum(a), product(a), norm2(a); a = 3; print *, any(a /= 3), sum(a)",
        "d = a; deallocate (d); allocate (d(2, 3), source=b); a = d; print *, ubound(dim=2, array=a)",
        "block; real :: a(3, 2); a = 1; a(3, 1) = 2; print *, a; end block",
    ],
)
def test_each_use_keeps_its_meaning(workspace, change, statements):
    compared(workspace, ONE, **one(change, statements))


@pytest.mark.parametrize("statements", ["print *, a", "call flat(a(:, :))", "print *, transfer(a, [1])"])
def test_padding_is_hidden_by_a_section(workspace, statements):
    compared(workspace, ONE, **one("pad(1,2)", statements))


@pytest.mark.parametrize(
    ("statements", "declarations", "reason"),
    [
        ("", "real :: z(6); equivalence (z, a)", "EQUIVALENCE"),
        ("", "data a /1, 2, 3, 4, 5, 6/", "DATA"),
        ("", "namelist /group/ a", "NAMELIST"),
        ("print *, a", "", "in storage order"),
        ("read *, a", "", "in storage order"),
        ("call random_number(a)", "", "in storage order"),
        ("print *, reshape(a, [6])", "", "in storage order"),
        ("print *, transfer(a, [1])", "", "in storage order"),
        ("call flat(a)", "", "another rank"),
        ("call other(a)", "", "another extent"),
        ("call open_ended(a)", "", "`*`"),
        ("call line(a(1, 2), 3)", "", "the elements after it"),
        ("call unseen(a)", "", "no source"),
        ("call unseen(a(1, 1))", "", "no source"),
        ("q(1:6) => a", "", "storage order"),
        ("call packed(a(:, 1))", "", "no longer be contiguous"),
        ("d = a; allocate (e(3, 2)); call move_alloc(to=d, from=e); call exact(d)", "", "another extent"),
        ("print *, loc(a(2, 1)) - loc(a(1, 1))", "", ""),
        ("pointer_ = c_loc(a)", "", ""),
        ("!$ print *, a(1, 2)", "", "cannot be changed"),
        ("!$acc update host(a(1:2, 1))", "", "subscripts"),
    ],
)
def test_permute_refuses_where_order_shows(workspace, statements, declarations, reason):
    assert reason in refusal(workspace, ONE, **one("permute(2,1)", statements, declarations))


@pytest.mark.parametrize(
    "statements", ["call other(a)", "call line(a(1, 2), 3)", "call unseen(a)", "q(1:6) => a", "print *, t(a)"]
)
def test_pad_refuses_where_distance_shows(workspace, statements):
    refusal(workspace, ONE, **one("pad(1,0)", statements))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("permute(1,1)", "once"),
        ("permute(3,1,2)", "3 dimensions"),
        ("pad(-1,0)", "0 or more"),
        ("permute(nothing,2,1)", "declares nothing"),
    ],
)
def test_bad_arguments(workspace, change, reason):
    assert reason in refusal(workspace, ONE, **one(change, ""))


COMMON = """
--- main.f
      PROGRAM MAIN
!$xev layout <change>
      COMMON /BLK/ K, IA(2, 3, 4), LAST
      LAST = 9
      DO 10 L = 1, 4
      DO 10 J = 1, 3
      DO 10 I = 1, 2
   10 IA(I, J, L) = 100*I + 10*J + L
      CALL SHOW
      END
--- show.f
      SUBROUTINE SHOW
      COMMON /BLK/ K, <array>, LAST
      DIMENSION KEPT(2, 3, 4)
      KEPT = IB
      PRINT *, IB(2, 1, 3), IB(1, :, 2), KEPT, LAST
      END
"""


@pytest.mark.parametrize("change", ["permute(3,1,2)", "pad(1,0,2)"])
def test_common_blocks_must_agree(workspace, change):
    assert "divided differently" in refusal(workspace, COMMON, change=change, array="IB(6, 1, 4)")
    compared(workspace, COMMON, change=change, array="IB(2, 3, 4)")


def test_the_whole_program_is_needed(workspace):
    store, _, main = written(workspace, ACROSS, change="permute(2,1)")
    assert "main program is not among" in workspace.failure("dst", "-t", store)
    workspace.write("src/old.f", b"      SUBROUTINE SHOW\n      USE STORE\n      A(1, 2) = 0\n      END\n")
    assert "old.f seems to be part" in workspace.failure("dst", "-t", store, main)


CALLS = """
--- tools.f90
module tools
  implicit none
  interface scale
    module procedure scale_reals, scale_integers
  end interface
  type worker
  contains
    procedure :: visit
  end type
  type, extends(worker) :: expert
  contains
    procedure :: visit => visit_twice
  end type
contains
  subroutine scale_reals(x, mask)
    real, intent(inout) :: x(:, :)
    logical, optional :: mask(:, :)
    call inner
    if (present(mask)) where (mask) x = 0
  contains
    subroutine inner
      x(1, 2) = 2*x(2, 1)
    end subroutine
  end subroutine
  subroutine scale_integers(x)
    integer, intent(inout) :: x(:, :)
    x(1, 2) = 3*x(2, 1)
  end subroutine
  subroutine visit(self, x)
    class(worker) :: self
    real :: x(2, 3)
    x(1, 3) = 1
  end subroutine
  subroutine visit_twice(self, x)
    class(expert) :: self
    real :: x(2, 3)
    x(2, 1) = x(1, 3) + 50
  end subroutine
  subroutine grow(x, n)
    real, allocatable, intent(out) :: x(:, :)
    integer :: n
    allocate (x(n, 0:n))
    x = 1
  end subroutine
  elemental subroutine add(x, y)
    real, intent(inout) :: x
    real, intent(in) :: y
    x = x + y
  end subroutine
end module
--- outside.f90
recursive subroutine outside(x, ld, n)
  real :: x(ld, n)
  x(ld, 1) = x(1, n) + x(ld, 1)
  if (x(ld, 1) < 90) call outside(x, ld, n)
end subroutine
--- main.f90
program main
  use tools
  interface
    subroutine outside(x, ld, n)
      real :: x(ld, n)
    end subroutine
  end interface
  !$xev layout <change>
  real, dimension(2, 3) :: a, b, c
  real, allocatable :: d(:, :)
  integer :: k(2, 2) = 1
  class(worker), allocatable :: w
  a = reshape([1, 2, 3, 4, 5, 6], [2, 3])
  b = 10*a
  c = -a
  allocate (expert :: w)
  call scale(a, mask=b > 55)
  call scale(k)
  call w%visit(a)
  call outside(a, size(a, 1), 3)
  call add(c, a)
  call grow(d, 2)
  d = a
  print *, (a), (b), (c), k, (d), lbound(d)
end program
"""


@pytest.mark.parametrize("change", ["permute(a, 2,1)", "pad(a, 3,1)", "permute(a, b, 2,1)"])
def test_every_kind_of_call_is_followed(workspace, change):
    compared(workspace, CALLS, change=change)


def test_the_user_may_vouch_for_extents(workspace):
    text = CALLS.replace("size(a, 1), 3)", "int(b(2, 1))/10, 3)")
    assert "same_shape" in refusal(workspace, text, change="permute(a, 2,1)")
    compared(workspace, text, change="permute(a, 2,1) same_shape")


FIXED = """
--- main.F90
#define AT(i, j) a(i, j)
module m
  use iso_c_binding
  type mesh
    <in_type>
    integer :: n
    real, allocatable :: c(:, :)
  end type
  <declaration>
contains
  subroutine make(g, n)
    type(mesh) :: g
    g%n = n
    allocate (g%c(n, n), source=1.0)
  end subroutine
  subroutine clear(x, m, n)
    real :: x(m, n)
    x = 0
  end subroutine
  function copied(x)
    real :: x(:, :)
    <in_function>
    real :: copied(2, 3)
    copied = x
  end function
end module
program main
  use m
  type(mesh) :: big, small
  <statements>
end program
"""
PLAIN = "!$xev layout pad(1,1)\nreal :: a(2, 3)"
MESHES = "!$xev layout pad(big.c, 1,0)\ncall make(big, 4); call make(small, 2)\n"


@pytest.mark.parametrize(
    ("holes", "reason"),
    [
        ({"declaration": PLAIN + " = reshape([1, 2, 3, 4, 5, 6], [2, 3])"}, "initial values"),
        ({"declaration": PLAIN + "\nbind(c) :: a"}, "BIND(C)"),
        ({"in_function": "!$xev layout pad(1,1)"}, "function's result"),
        ({"declaration": PLAIN, "statements": "AT(1, 2) = 0"}, "macro AT"),
        ({"declaration": PLAIN, "statements": "include 'part.inc'"}, "included file"),
        ({"declaration": PLAIN, "statements": "call clear(a, 2, 2)"}, "another extent"),
        ({"declaration": PLAIN, "statements": "call clear(a, 2, 3); call apply(clear)"}, "passed on"),
        ({"statements": MESHES + "call clear(big%c, small%n, small%n)"}, "another extent"),
        ({"statements": MESHES + "write (1) big"}, "laid bare"),
        ({"statements": MESHES + "associate (w => big); write (1) w; end associate"}, "laid bare"),
        ({"statements": MESHES + "write (1) ([big], i=1, 2)"}, "laid bare"),
        ({"statements": MESHES + "write (1) merge(big, small, i > 0)"}, "laid bare"),
        ({"statements": MESHES, "in_type": "sequence"}, "SEQUENCE"),
    ],
)
def test_other_things_that_fix_a_layout(workspace, holes, reason):
    workspace.write("src/part.inc", "a(1, 2) = 0\n")
    empty = dict.fromkeys(("in_type", "declaration", "in_function", "statements"), "")
    assert reason in refusal(workspace, FIXED, **empty | holes)
