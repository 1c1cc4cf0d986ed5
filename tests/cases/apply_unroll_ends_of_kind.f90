! Ranges at both ends of the index's type, and empty ones marked by huge values, must not overflow.
program ends
  implicit none
  call walk(-huge(0), -huge(0) + 1)
  call walk(huge(0) - 9, huge(0) - 1)
  call walk(huge(0), -huge(0))
  call fill(1, -huge(0))
  call fill(huge(0), -huge(0))
  call fill(2, 8)
  call tiny_index(-127_1, 126_1)
contains
  subroutine walk(lo, hi)
    integer, intent(in) :: lo, hi
    integer :: i, h
    h = 0
    !$xev loop unroll(4)
    do i = lo, hi
      h = ieor(3*mod(h, 1000), i)
    end do
    print *, h, i
  end subroutine
  subroutine fill(lo, hi)
    integer, intent(in) :: lo, hi
    integer :: i, a(8)
    a = 0
    !$xev loop unroll(4)
    do i = lo, hi
      a(i) = i
    end do
    print *, a, i
  end subroutine
  subroutine tiny_index(lo, hi)
    integer(1), intent(in) :: lo, hi
    integer(1) :: i
    integer :: h
    h = 0
    !$xev loop unroll(3)
    do i = lo, hi - 60_1, 50_1
      h = 7*h + i
    end do
    print *, h, i
  end subroutine
end program
