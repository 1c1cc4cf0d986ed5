! The dependence (3,-1) joins no two iterations of one group of three, and the step is negative.
program far
  implicit none
  integer :: a(6, 14), i, j
  a = 1
  !$xev loop unroll_jam(3)
  do j = 11, 1, -1
    do i = 1, 5
      a(i, j) = 2*a(i + 1, j + 3) + twice(i) + j
    end do
  end do
  print *, a
contains
  integer function twice(k)
    integer :: k
    twice = 2*k
  end function
end program
