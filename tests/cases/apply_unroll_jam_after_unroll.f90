! Nested directives apply innermost first, so the jam meets an unrolled loop and its leftover.
program composed
  implicit none
  integer :: a(0:9, 0:9), i, j, n, total
  do n = 0, 9
    a = 1
    total = 0
    !$xev loop unroll_jam(3)
    !$xev loop unroll(2)
    do j = 1, n
      !$xev loop unroll(4)
      do i = 1, n
        if (mod(i + j, 5) == 0) cycle
        a(i, j) = mod(a(i - 1, j) + 3*a(i, j - 1), 101)
        total = total + a(i, j)
      end do
    end do
    print *, sum(a), total, j
  end do
end program
