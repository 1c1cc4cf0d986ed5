! The outer index subscripts nothing.
program time_steps
  implicit none
  integer :: n
  do n = 0, 9, 3
    call relax(n, 7 - n)
  end do
contains
  subroutine relax(n, steps)
    integer, intent(in) :: n, steps
    integer :: a(0:10), i, t
    a = [(i*i, i = 0, 10)]
    !$xev loop skew(1)
    !$xev loop tile(2,4)
    do t = 1, steps
      do i = 1, n
        a(i) = mod(a(i-1) + 2*a(i+1), 101)
      end do
    end do
    !$xev loop skew(1)
    !$xev loop interchange
    do t = 1, steps
      do i = 1, n
        a(i) = mod(a(i-1) + 2*a(i+1), 101)
      end do
    end do
    print *, a
  end subroutine relax
end program time_steps
