! refused: the lastprivate clause
program last
  implicit none
  integer :: i, t, n
  n = 8
  !$omp parallel do lastprivate(t)
  !$xev loop unroll(4)
  do i = 1, n
    t = i
  end do
  print *, t
end program
