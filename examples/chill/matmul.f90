! Either rule file beside this one gives the tag its meaning: xevdriver build -t matmul.f90 -r jam.xsl
program matmul_example
  implicit none
  integer, parameter :: n = 23
  real :: a(n, n), b(n, n), c(n, n)
  integer :: i, j, k

  a = reshape([(1.0/i, i = 1, n*n)], [n, n])
  b = transpose(a)
  c = 0

  !$xev loop_tag
  do j = 1, n
    do k = 1, n
      do i = 1, n
        c(i, j) = c(i, j) + a(i, k)*b(k, j)
      end do
    end do
  end do

  print '(a, es16.8)', 'checksum: ', sum(c)
end program matmul_example
