! The index of an array constructor or a FORALL is no variable of the procedure.
program statement_indices
  implicit none
  integer :: a(4, 300), j, k
  k = 7
  !$xev omp parallel
  do j = 1, 300
    a(:, j) = [(k*j, k = 1, 4)]
    forall (k = 1:3) a(k, j) = a(k + 1, j) + k
  end do
  print *, sum(a), k
end program
