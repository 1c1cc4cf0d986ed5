! refused: saved calls
program saved
  implicit none
  integer :: i
  !$xev loop unroll(2)
  do i = 1, 5
    block
      integer :: calls = 0
      calls = calls + 1
      print *, calls
    end block
  end do
end program
