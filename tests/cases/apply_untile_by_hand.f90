! Tiles with and without a `min`, and with steps of their own.
program untile_by_hand
  implicit none
  integer :: n
  do n = -1, 9
    call work(n)
  end do
contains
  subroutine work(n)
    integer, intent(in) :: n
    integer :: a(0:16, 0:16), i, j, ii, jj
    a = 1
    !$xev loop untile
    do jj = 1, n, 4
      do ii = 2, n, 3
        do j = jj, min(n, jj + 3)
          do i = ii, ii + 2
            a(i, j) = a(i-1, j) + a(i, j-1)
          end do
        end do
      end do
    end do
    !$xev loop untile
    do ii = n, 4, -4
      do i = ii, max(ii - 2, 3), -2
        a(i, 0) = i
      end do
    end do
    print '(*(i0,1x))', a
  end subroutine work
end program untile_by_hand
