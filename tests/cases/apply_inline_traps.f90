module things
  implicit none
  integer :: at = 1, table(4) = [1, 2, 3, 4]
  integer, parameter :: dp = 8
  type cell
    real :: x, y(2)
  end type
  type shower
  contains
    procedure, nopass :: show
  end type
  integer, pointer :: view(:)
  integer, protected :: fixed = 3
contains
  subroutine show(x)
    real :: x(:)
    print *, size(x)
  end subroutine
  subroutine first(x)
    real, pointer, intent(in) :: x(:)
    print *, lbound(x)
  end subroutine
  subroutine handed(x, n, y)
    integer :: n
    real :: x(n)
    real, target :: y(:)
    type(shower) :: s
    call s%show(x)
    call first(y)
    print *, size(dim=1, array=y)
  end subroutine
  subroutine packed(x, text, y)
    use iso_fortran_env, only: int64, rk => real64
    integer, parameter :: wp = kind(1d0)
    real :: x(4)
    character(*), optional :: text
    real, optional :: y
    logical :: has_all
    has_all = present(text) .and. present(y)
    print *, is_contiguous(x), 0.1_wp, 2_int64**40, 0.3_dp, 0.7_rk
    if (has_all) print *, text, abs(y)
  end subroutine
  subroutine flattened(x)
    real, target :: x(2, 2)
    real, pointer :: all(:)
    all(1:4) => x
    print *, all(3)
  end subroutine
  subroutine move()
    allocate (view(2), source=7)
  end subroutine
  subroutine cleared(v)
    integer :: v
    call move()
    v = 0
  end subroutine
  subroutine parsed(text, n, unused)
    character(*) :: text
    integer :: n, unused
    read (text, *) n
    if (n < 0) unused = text%len
  end subroutine
  subroutine step(v)
    integer :: v
    at = at + 1
    v = 10*v
  end subroutine
  integer function late(n)
    integer, intent(in) :: n
    at = at + 1
    late = n
  end function
  subroutine ends(x, n)
    integer :: n
    real :: x(n)
    n = n - 1
    x = x + 1
    print *, size(x), ubound(x, 1)
  end subroutine
  subroutine shaped(x)
    real :: x(0:)
    real :: i
    i = 2
    associate (k => x(1))
      k = k + i + x(0)
    end associate
  end subroutine
  subroutine maybe(x)
    real, optional :: x(:)
    if (.not. present(x)) return
    x(1) = -1
  end subroutine
  integer function power(n)
    integer :: n
    power = 2**n - n**2
  end function
  subroutine threads(x, n)
    integer :: n, i
    real :: x(n), t
    !$omp parallel do private(t) shared(x, n)
    do i = 1, n
      t = x(i)
      x(i) = t*t
    end do
  end subroutine
  subroutine cube(x, s)
    real :: x, s, t
    t = x*x
    s = t*x
  end subroutine
end module
program main
  use things, wide => dp
  use iso_fortran_env, only: rk => real32
  implicit none
  real :: a(6) = 1, k(3, 4) = 2, t(1000)
  real, allocatable :: h(:)
  type(cell) :: c(3)
  integer, parameter :: dp = 4
  integer :: n, i
  real, target :: z(0:2) = 1, square(2, 2) = 5
  n = 4
  call move()
  c = cell(1, [2, 3])
  !$xev proc inline begin
  call step(table(at))
  i = late(at + 1)
  print *, i, power(-n), power(n - 1), power(-1)
  call ends(a, n)
  call ends(k(2, :), n)
  call shaped(k(:, 2))
  call shaped(c%x)
  call shaped(c(n)%y)
  call maybe(h)
  call maybe()
  call maybe(null())
  call handed(a, 2, z)
  call packed(k(1, :))
  call flattened(square)
  call cleared(view(1))
  call parsed('12', i, fixed)
  call parsed(trim(repeat('3', n)), n, fixed)
  print *, i, n, view
  call threads(a, 5)
  !$omp parallel do
  do i = 1, 1000
    call cube(real(i), t(i))
  end do
  !$xev end
  print *, at, table, a, k, c, sum(t)
end program
