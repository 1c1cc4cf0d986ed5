! The leftover loop needs the directive too, and cannot take its start from a private index.
program shared_loop
  implicit none
  integer :: n
  do n = -3, 14
    call work(2, n)
  end do
contains
  subroutine work(lo, hi)
    integer, intent(in) :: lo, hi
    integer :: a(20), i, s
    a = 0
    s = 0
    !$xev loop unroll(4)
    !$omp parallel do reduction(+:s) &
    !$omp& shared(a)
    do i = lo, hi
      a(i) = a(i) + i
      s = s + i
    end do
    !$omp end parallel do
    !$omp parallel do
    !$xev loop unroll(2)
    do i = hi, lo, -3
      a(i) = a(i) + 100
    end do
    print '(*(i0,1x))', s, a
  end subroutine
end program
