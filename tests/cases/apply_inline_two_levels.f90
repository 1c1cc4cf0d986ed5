module m
  implicit none
  integer, parameter :: zero = 0
contains
  subroutine a(n, k)
    integer :: n, k
    if (k > 0) print *, k/n
    call b(k)
  end subroutine
  subroutine b(k)
    integer :: k
    integer :: i
    i = 1
    block
      integer :: j
      j = 5
      k = k + j + i
    end block
  end subroutine
  subroutine c(x, f)
    real :: x
    real, external :: f
    x = f(x) + max(x, 1.0)
  end subroutine
  real function g(x)
    real x
    g = -x
  end function
end module
program p
  use m
  implicit none
  integer :: j = 0, max = 3
  real :: x = 2
  !$xev proc inline
  !$xev proc inline
  call a(zero, j)
  !$xev proc inline
  call c(x, g)
  !$xev proc inline
  call inner(j)
  print *, j, x, max
contains
  subroutine inner(q)
    integer :: q, n
    integer, save :: s = 4
    do n = 1, 2
      s = s + n
    end do
    q = q + max + s
  end subroutine
end program
