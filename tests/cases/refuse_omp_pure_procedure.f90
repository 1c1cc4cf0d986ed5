! refused: a pure procedure
program clean
  implicit none
  print *, sum(squares(99))
contains
  pure function squares(n) result(a)
    integer, intent(in) :: n
    integer :: a(n), i
    !$xev omp parallel
    do i = 1, n
      a(i) = i*i
    end do
  end function
end program
