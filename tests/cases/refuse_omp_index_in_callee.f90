! refused: would miss each thread's i
program host
  implicit none
  integer :: i, a(999)
  !$xev omp parallel
  do i = 1, 999
    a(i) = twice()
  end do
  print *, sum(a)
contains
  integer function twice()
    twice = 2*i
  end function
end program
