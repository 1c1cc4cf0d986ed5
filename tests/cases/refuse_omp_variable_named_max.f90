! refused: needs the intrinsic max
program largest
  implicit none
  integer :: i, max
  max = 0
  !$xev omp parallel
  do i = 1, 100
    if (mod(i*i, 17) > max) max = mod(i*i, 17)
  end do
  print *, max
end program
