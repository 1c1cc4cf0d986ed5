! Slanted bounds on either side, and statements between the loops.
program triangles
  implicit none
  integer :: n
  do n = -1, 6
    call work(n)
  end do
contains
  subroutine work(n)
    integer, intent(in) :: n
    integer :: a(-9:20, -9:9), s(9), i, j
    a = 1; s = 0
    !$xev loop interchange
    do j = -2, n
      do i = 2*j - 1, min(3*j, n + 4)
        a(i, j) = a(i, j) + i*j
      end do
    end do
    !$xev loop interchange
    do j = -4, n
      do i = -8, min(3*j + 1, 9)
        a(i, j) = 2*a(i, j) + i
      end do
    end do
    !$xev loop tile(2,3)
    do j = 1, n
      s(j) = j
      do i = j, 1, -1
        s(j) = s(j) + a(i, j)
      end do
      a(0, j) = s(j)
    end do
    print '(*(i0,1x))', a, s
  end subroutine work
end program triangles
