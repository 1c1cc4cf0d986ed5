module tools
  implicit none
  private
  public :: shift, fill, flat, total, twice, bounds, ramp
  integer, parameter :: dp = kind(1d0)
  real(dp), public :: bias = 0.5_dp
contains
  subroutine shift(x, by)
    real(dp), intent(inout) :: x(0:)
    real(dp), intent(in), optional :: by
    integer :: i
    if (size(x) == 0) return
    do i = 0, ubound(x, 1)
      x(i) = x(i) + i + bias
      if (present(by)) x(i) = x(i) + by
    end do
    x(1:) = x(1:)*2
    x(::2) = -x(::2)
  end subroutine
  subroutine fill(a, lda, n)
    integer :: lda, n, i, j
    real(dp) :: a(lda, *)
    do j = 1, n
      do i = 1, n
        a(i, j) = a(i, j) + 10*i + j
      end do
    end do
  end subroutine
  subroutine flat(x, n)
    integer :: n
    real(dp) :: x(-1:n - 2)
    real(dp) :: work(n)
    integer :: i
    work = 3
    n = n - 1
    do i = -1, n - 1
      x(i) = x(i) + i*work(i + 2)
    end do
  end subroutine
  real(dp) function total(x)
    real(dp), intent(in) :: x(:, :)
    total = 0
    if (size(x, 1) > 100) return
    total = sum(x) + x(1, 2) + lbound(x, 1)
  end function
  integer function twice(n)
    integer, intent(in) :: n
    twice = 2*n
  end function
  function ramp(n) result(r)
    integer, intent(in) :: n
    real(dp) :: r(n)
    integer :: i
    r = [(i, i = 1, n)]
  end function
  subroutine bounds(x)
    real(dp) :: x(3:)
    print *, lbound(x, 1), ubound(x, 1), size(x)
  end subroutine
end module
program main
  use tools, only: shift, fill, flat, total, twice, bounds, ramp
  implicit none
  real(8) :: a(-2:3, 5), w(40)
  real(8), allocatable :: h(:)
  integer :: i, n, bias
  a = 1; w = 2; n = 9; bias = 3; i = 2
  allocate(h(-4:4), source=1d0)
  !$xev proc inline begin
  call shift(a(:, i))
  call shift(by=3d0, x=a(i, 5:1:-1))
  call shift(h)
  call fill(a, 6, 3)
  call fill(a(0, 2), 6, 3)
  call fill(w(3), 5, twice(i))
  call flat(a(1, i), n)
  call flat(w(n), n)
  call bounds(h(2:1))
  call bounds(h)
  if (total(a) > 1d9) then
    print *, 'large'
  else if (total(a(:, 2:4) + 1) > 0) then
    print *, total(a(0:1, :)), twice(twice(i + 1)), ramp(twice(i))
  else
    print *, 'small'
  end if
  do while (total(a) < 2000)
    a = a + 7
  end do
  !$xev end
  print *, a, w, h, n, bias
end program
