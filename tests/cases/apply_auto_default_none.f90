! The indices are private only for as long as they are those of DO loops.
program products
  implicit none
  integer :: a(70, 70), c(70, 70, 2), n, i, j, k, r
  n = 70
  a = reshape([(mod(i, 7), i = 1, n*n)], shape(a))
  c = 0
  !$omp parallel do default(none) shared(n, a, c)
  do r = 1, 2
    !$xev loop auto
    do i = 1, n
      do j = 1, n
        do k = 1, n
          c(i, j, r) = c(i, j, r) + a(i, k)*a(k, j)
        end do
      end do
    end do
  end do
  print *, sum(c)
end program
