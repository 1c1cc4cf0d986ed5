! After jamming, the dependence (1,1) would be carried by the loop that claims to carry none.
! refused: could run the read of a(i-1,j-1)
program simd
  implicit none
  integer :: a(0:8, 0:8), i, j
  a = 1
  !$xev loop unroll_jam(2)
  do j = 1, 8
    !$omp simd
    do i = 1, 8
      a(i, j) = a(i - 1, j - 1) + 1
    end do
  end do
  print *, a
end program
