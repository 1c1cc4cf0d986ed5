! Rows of a flattened array do not overlap, since i stays within the row length n.
program flattened
  implicit none
  call work(5, 7)
contains
  subroutine work(n, m)
    integer, intent(in) :: n, m
    integer :: a(n*(m + 1)), i, j
    a = 1
    !$xev loop unroll_jam(2)
    do j = 1, m
      do i = 1, n
        a(i + j*n) = a(i + (j - 1)*n) + i*j
      end do
    end do
    print *, a
  end subroutine
end program
