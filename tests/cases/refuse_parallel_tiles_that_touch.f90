! refused: running iterations together
program tiles
  implicit none
  integer :: a(0:50), tile, start, i
  a = 1
  tile = 4 + command_argument_count()
  !$xev omp parallel
  do start = 1, 40, tile
    do i = start, start + tile
      a(i) = 2*a(i) + start
    end do
  end do
  print *, a
end program tiles
