! One clean source. Each system in xev.toml says what the tag below means on its machine.
program triple_loop
  implicit none
  integer, parameter :: n = 139
  real(8), allocatable :: a(:, :, :), b(:, :, :)
  integer :: i, j, k

  allocate (a(n, n, n), b(n, n, n))
  do k = 1, n
    do j = 1, n
      do i = 1, n
        a(i, j, k) = 1d0/(i + 2*j + 3*k)
      end do
    end do
  end do
  b = 0

  !$xev loop_tag
  do k = 1, n - 1
    do j = 1, n - 1
      do i = 1, n - 1
        b(i, j, k) = b(i, j, k) + a(i, j, k) + a(i, j, k + 1)
      end do
    end do
  end do

  print '(a, 3i4)', 'indices after the loop:', i, j, k
  print '(a, i0)', 'points computed: ', count(b /= 0)
  print '(a, es24.16)', 'checksum: ', sum(b)
end program triple_loop
