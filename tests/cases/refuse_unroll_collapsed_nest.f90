! refused: covers this loop too
program collapsed
  implicit none
  integer :: a(5, 5), i, j
  !$omp parallel do collapse(2)
  do j = 1, 5
    !$xev loop unroll(2)
    do i = 1, 5
      a(i, j) = i*j
    end do
  end do
  print *, a
end program
