! The outer step is known only at run time.
program runtime
  implicit none
  call work(1, 11, 2)
  call work(12, 1, -1)
  call work(3, 2, 1)
contains
  subroutine work(lo, hi, step)
    integer, intent(in) :: lo, hi, step
    integer :: a(4, 12), i, j
    a = 1
    !$xev loop unroll_jam(4)
    do j = lo, hi, step
      do i = 2, 4
        a(i, j) = a(i - 1, j)*j + ishft(j, 1)
      end do
    end do
    print *, sum(a), j
  end subroutine
end program
