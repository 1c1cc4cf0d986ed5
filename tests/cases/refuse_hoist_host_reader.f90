! The function reads t before the trip sets it.
program trap
  implicit none
  integer :: a(3), t, n
  t = 0; n = 4
  call work
  print *, a
contains
  subroutine work
    integer :: i
    !$xev loop hoist
    do i = 1, 3
      a(i) = old()
      t = n
    end do
  end subroutine
  pure integer function old()
    old = t
  end function
end program trap
