! refused: upper
program columns
  implicit none
  integer :: x(40, 9), upper(9), i, k
  upper = 1
  !$xev omp parallel
  do i = 1, 40
    upper(1) = i
    do k = 3, 9
      upper(k) = mod(upper(k-1) + k, 17)
      x(i, k) = upper(k)
    end do
    upper(2) = upper(9)
  end do
  print *, x(:, 3:)
end program
