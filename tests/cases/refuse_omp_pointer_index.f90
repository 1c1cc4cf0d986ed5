! refused: a thread cannot have its own i
program counters
  implicit none
  integer, pointer :: i
  integer :: a(40)
  allocate (i)
  !$xev omp parallel
  do i = 1, 40
    a(i) = i
  end do
  print *, a
end program
