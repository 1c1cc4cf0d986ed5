! refused: it calls ticket
module tickets
  integer :: issued = 0
contains
  integer function ticket()
    issued = issued + 1
    ticket = issued
  end function
end module
program counter
  use tickets
  implicit none
  integer :: a(3, 4), i, j
  !$xev loop unroll_jam(2)
  do j = 1, 4
    do i = 1, 3
      a(i, j) = ticket()
    end do
  end do
  print *, a
end program
