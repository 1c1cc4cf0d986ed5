! refused: would act on the new threads
program orphan
  implicit none
  integer :: j, a(50, 40)
  !$xev omp parallel
  do j = 1, 40
    call fill(a(1, j), j)
  end do
  print *, sum(a(1, :))
contains
  subroutine fill(x, j)
    integer :: x, j
    !$omp single
    x = j
    !$omp end single
  end subroutine
end program
