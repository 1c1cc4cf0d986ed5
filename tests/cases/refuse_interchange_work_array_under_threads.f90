! refused: its directive could run the write of w(i)
program shared_work
  implicit none
  integer :: w(40), b(40, 50), i, j
  !$xev loop interchange
  !$omp parallel do
  do i = 1, 40
    do j = 1, 50
      w(i) = i*j
      b(i, j) = w(i) + 1
    end do
  end do
  print *, sum(b)
end program
