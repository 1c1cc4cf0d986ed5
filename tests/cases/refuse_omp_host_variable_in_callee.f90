! refused: running iterations together
program host
  implicit none
  integer :: i, t, a(999)
  !$xev omp parallel
  do i = 1, 999
    t = i
    a(i) = twice()
  end do
  print *, sum(a)
contains
  integer function twice()
    twice = 2*t
  end function
end program
