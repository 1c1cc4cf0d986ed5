program last_name
  implicit none
  character(2) :: names(3) = ['ab', 'zz', 'cd'], last = '  '
  integer :: i
  !$xev omp parallel
  do i = 1, 3
    last = max(last, names(i))
  end do
  print *, last
end program
