! The bounds are evaluated once, also when they call a function or read the index.
program effects
  implicit none
  integer :: i, calls, h
  calls = 0
  h = 0
  !$xev loop unroll(2)
  do i = 1, next()
    h = 2*h + i
  end do
  !$xev loop unroll(3)
  do i = i, i + 7
    h = 2*h + i
  end do
  print *, h, i, calls
contains
  integer function next()
    calls = calls + 1
    next = 4 + calls
  end function
end program
