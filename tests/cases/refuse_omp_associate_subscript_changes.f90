! refused: which it depends on
program associate_subscript_changes
  implicit none
  real :: a(0:40, 2)
  integer :: i, k
  a = 1
  !$xev omp parallel
  do i = 1, 40
    k = 1
    associate (first => a(k, :))
      k = i
      first(1) = first(1)/2 + k
    end associate
  end do
  print *, a
end program
