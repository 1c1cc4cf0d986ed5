"""`layout soa` in Fortran."""

import pytest
from layouts import compared, refusal

PROGRAM = """
--- store.f90
module store
  implicit none
  private
  public :: dp, body, p, cloud, push, total, energy, made, bump
  integer, parameter :: dp = kind(1d0)
  type body
    real(dp) :: x, y
    integer :: next
    <fields>
  end type
  !$xev layout soa
  type(body), allocatable, target :: p(:)
  type cloud
    integer :: n
    !$xev layout soa
    type(body), allocatable :: b(:)
  end type
contains
  subroutine push(q, n)
    integer :: n, i
    type(body), intent(inout), dimension(n) :: q
    !$omp parallel do default(none) shared(q, n)
    do i = 1, n
      q(i)%x = q(i)%x + q(i)%y
    end do
  end subroutine
  real(dp) function total(q, r)
    type(body), intent(in) :: q(0:)
    type(body), intent(in), optional :: r(:)
    total = sum(q%x) + q(0)%y + ubound(q, 1)
    if (present(r)) total = total + r(1)%y
  end function
  real(dp) function energy(one)
    type(body), intent(in) :: one
    energy = one%x*one%y
  end function
  type(body) function made(k)
    integer :: k
    made = p(k)
    made%x = p(k)%y
    made%y = p(k)%x
  end function
  subroutine bump(one, k)
    type(body) :: one
    integer :: k
    k = k + 1
    one%x = one%x + k
  end subroutine
end module
--- main.f90
program main
  use store, only: body, all => p, cloud, push, total, energy, made, bump
  implicit none
  type(cloud) :: c(2)
  type(body) :: z, few(3), more(2)
  type(body), allocatable :: spare(:)
  type(body), pointer :: at => null(), view(:)
  integer :: i, k
  character(80) :: text
  <declarations>
  allocate (all(0:3), c(2)%b(4))
  do i = 0, 3
    all(i)%x = i
    all(i)%y = 10*i + 1
    all(i)%next = 3 - i
  end do
  c(2)%b%x = 7
  c(2)%b(:)%y = [1, 2, 3, 4]
  c(2)%b%next = 1
  k = 1
  <statements>
  print *, all%x, all%y, all%next, c(2)%b%x, c(2)%b%y, lbound(all), lbound(all%x), size(c(2)%b)
  deallocate (all)
  print *, allocated(all)
end program
"""


def holes(statements, fields="", declarations=""):
    return {"statements": statements, "fields": fields, "declarations": declarations}


@pytest.mark.parametrize(
    "statements",
    [
        "call push(all, 4); call push(n=2, q=c(2)%b(2:3)); call push(all(1), 2)",
        "print *, total(all), total(all(1:3:2), c(2)%b), energy(all(2)), energy(body(1, 2, 3))",
        "z = all(1); all(1) = all(2); all(2) = z; few = all(1:); all(:2) = few(3:1:-1); print *, z, few(1)",
        "all(1) = body(all(1)%y, all(1)%x, 0); all(2) = body(y=1, next=k, x=2.5); all(3) = made(3)",
        "z = all(0); z = all(z%next); print *, z; all(1) = all(all(1)%next); c(2)%b = z",
        "call bump(all(k), k); z = body(1, 2, 3); call bump(z, k); print *, z, all(1)",
        "at => all(2); at%x = 50; all(1) = at; view => all(1:); view(1)%y = 9; print *, associated(at)",
        "spare = all; call move_alloc(spare, c(1)%b); c(1)%b(0)%x = 4; all = c(1)%b(:2)",
        "associate (one => all(1), some => all(2:)); one%x = some(1)%y; call bump(one, k); end associate",
        "where (all%x > 1) all = c(2)%b; if (k == 1) all(0) = all(3); c(1) = c(2); print *, c(1)%b(2)",
        "forall (i=0:3) all(i) = all(3 - i); forall (i=0:1) all(i) = body(i, next=2, y=3)",
        "do 10 i = 0, 2\n10 all(i) = all(i + 1)",
    ],
)
def test_each_use_keeps_its_meaning(workspace, statements):
    new = compared(workspace, PROGRAM, **holes(statements))
    assert "real(dp), allocatable, target :: p_x(:)" in new
    assert "real(dp), allocatable :: b_y(:)" in new


@pytest.mark.parametrize(
    ("fields", "statements"),
    [
        (
            "real :: v(3)",
            "all%v(2) = 4; all(1)%v = 2; all(2) = all(1); print *, all(2)%v, total(all), all%v(2)",
        ),
        ("real :: v(0:1)", "all(1)%v = [1, 2]; call push(all, 3); print *, all(1)%v(0), all(1)%v + 1"),
        ("integer :: w = 5", "allocate (c(1)%b(2), stat=k, errmsg=text); print *, c(1)%b%w"),
        ("integer :: w = 5", "all%w = 1; allocate (all(2), stat=k); print *, all%w"),
        ("character(4) :: s", "all%s = 'abcdef'; all(1)%s(2:3) = 'x'; print *, all%s, all(1)%s(:2)"),
        ("integer :: w = 5", "all(1)%w = 6; print *, all%w, c(2)%b%w; few = all(1:); print *, few%w"),
    ],
)
def test_other_components(workspace, fields, statements):
    compared(workspace, PROGRAM, **holes(statements, fields))


@pytest.mark.parametrize(
    ("statements", "fields", "declarations", "reason"),
    [
        ("print *, all", "", "", "as it is stored"),
        ("print *, transfer(all(1), [1])", "", "", "as it is stored"),
        ("all = cshift(all, 1)", "", "", "as it is stored"),
        ("call unseen(all)", "", "", "no source"),
        ("call unseen(all(1)%x)", "", "", "no source"),
        ("call unseen(c(1))", "", "", "laid bare"),
        ("c(1) = cloud(3, few)", "", "", "constructor"),
        ("all(all(1)%next) = z", "", "", "between its components"),
        ("all(:2) = [z, z, z]", "", "", "taken apart"),
        ("allocate (c(1)%b(2), source=z)", "", "", "allocated like"),
        ("allocate (body :: c(1)%b(2))", "", "", "its type's name"),
        ("!$omp workshare\nall(1) = body(all(1)%y, 0, 0)\n!$omp end workshare", "", "", "taken apart"),
        ("few = all(1:)", "", "namelist /n/ few", "NAMELIST"),
        ("", "real, allocatable :: w(:)", "", "allocatable or a pointer"),
        ("print *, lbound(all(1)%v)", "real :: v(0:1)", "", "lower bounds"),
        ("", "integer :: w(2) = [5, 6]", "", "default"),
        ("!$ all(1)%x = 2", "", "", "cannot be changed"),
    ],
)
def test_refusals(workspace, statements, fields, declarations, reason):
    assert reason in refusal(workspace, PROGRAM, **holes(statements, fields, declarations))


STACKED = """
--- types.f90
module types
  integer, parameter :: wide = 8
  type pair
    integer :: a, b
  end type
  type atom
    real(wide) :: r(3)
    type(pair) :: tag
  end type
  interface
    subroutine move(x, n)
      import
      type(atom) :: x(*)
    end subroutine
  end interface
contains
  subroutine mark(one)
    type(atom), intent(inout) :: one
    one%tag%b = one%tag%a + 1
  end subroutine
end module
--- move.f
      SUBROUTINE MOVE(X, N)
      USE TYPES, ONLY: ATOM, PAIR
      TYPE(ATOM) X(*)
C$OMP PARALLEL DO DEFAULT(NONE)
C$OMP& SHARED(X, N)
      DO 10 I = 1, N
   10 X(I)%R(2) = X(I)%R(1) + X(I)%R(3) + X(I)%TAG%A + X(I)%TAG%A * 1000
      END
--- main.f90
program main
  use types
  !$xev layout soa(p)
  <more>
  type(atom), dimension(4) :: whole, p, rest
  save :: p
  do i = 1, 4
    p(i) = atom([i, 0, 10*i], pair(i, 0))
  end do
  <call>
  call mark(p(2))
  whole(1) = p(2)
  print *, p%r(2), p%tag%b, p(3)%r, whole(1)
end program
"""


def test_fixed_form_interfaces_and_nested_types(workspace):
    assert "X_R(3,*)" in compared(workspace, STACKED, more="", call="call move(p, 3)").upper().replace(
        " ", ""
    )


def test_a_new_array_can_be_permuted(workspace):
    assert "print *, p_r(:,2)" in compared(workspace, STACKED, more="!$xev layout permute(p_r, 2,1)", call="")


GENERIC = """
--- main.f90
module m
  type t
    real :: x, y
  end type
  interface show
    module procedure structures, numbers
  end interface
contains
  subroutine structures(a)
    type(t) :: a(:)
  end subroutine
  subroutine numbers(x, y)
    real :: x(:), y(:)
  end subroutine
end module
program main
  use m
  !$xev layout soa
  type(t) :: p(2)
  call show(p)
end program
"""


def test_a_generic_name_stays_unambiguous(workspace):
    assert "would be alike" in refusal(workspace, GENERIC)


def test_defined_output_needs_the_structure(workspace):
    interface = "  interface write(formatted)\n    module procedure show\n  end interface\ncontains\n"
    text = STACKED.replace("contains\n", interface)
    assert "may read or write" in refusal(workspace, text, more="", call="print *, p(1)")
