! refused: preprocessor line
program headers
  implicit none
  integer :: i, h
  h = 0
#ifdef UP
  !$xev loop unroll(2)
  do i = 1, 5
#else
  do i = 5, 1, -1
#endif
    h = 2*h + i
  end do
  print *, h
end program
