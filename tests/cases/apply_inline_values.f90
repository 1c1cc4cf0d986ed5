module values
  implicit none
contains
  function from_zero(n) result(r)
    integer :: n
    integer, allocatable :: r(:)
    allocate(r(0:n))
    r = 1
  end function from_zero

  function centred(n) result(r)
    integer :: n, r(-n:n)
    r = 2
  end function centred

  logical function opposite(flag)
    logical(1) :: flag
    opposite = .not. flag
  end function opposite

  subroutine pole(x, y)
    real :: x, y
    if (y > 5) print *, 1/(x - 0.1), sqrt(-x)
    print *, x*y
  end subroutine pole

  subroutine letter(text, n)
    character(*) :: text
    integer :: n
    if (len(text) >= n) print *, text(n:n)
  end subroutine letter

  subroutine real_part(z)
    complex :: z
    print *, z%re
  end subroutine real_part

  integer function before(n)
    integer :: n
    before = n - 1
  end function before

  subroutine truncate(x, y)
    real :: x, y
    if (y > 5) print *, int(x)
  end subroutine truncate
end module values

program main
  use values
  implicit none
  real, parameter :: tenth = 0.1
  integer, allocatable :: q(:), w(:)
  logical(1) :: flag
  real :: y
  flag = .true.
  y = 1
  !$xev proc inline
  q = from_zero(2)
  !$xev proc inline
  w = centred(1)
  !$xev proc inline
  print *, lbound(q), lbound(w), ubound(centred(2)), kind(opposite(flag))
  !$xev proc inline
  call pole(0.1, y)
  !$xev proc inline
  call pole(tenth, y)
  !$xev proc inline
  call letter('ab', 3)
  !$xev proc inline
  call real_part((1., 2.))
  !$xev proc inline
  if (y > 5) print *, 10/before(1)
  !$xev proc inline
  call truncate(1099511627776., y)
end program main
