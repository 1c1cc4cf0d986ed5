module things
  implicit none
  integer :: at = 1, table(4) = [1, 2, 3, 4]
  type cell
    real :: x, y(2)
  end type
contains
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
  use things
  implicit none
  real :: a(6) = 1, k(3, 4) = 2, t(1000)
  real, allocatable :: h(:)
  type(cell) :: c(3)
  integer :: n, i
  n = 4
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
  call threads(a, 5)
  !$omp parallel do
  do i = 1, 1000
    call cube(real(i), t(i))
  end do
  !$xev end
  print *, at, table, a, k, c, sum(t)
end program
