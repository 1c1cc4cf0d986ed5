! The name in the test exists only inside the loop.
program unswitch_constant
  implicit none
  integer :: a(4), i, n, m
  a = 1; n = 2; m = 9
  !$xev loop unswitch
  do i = 1, 4
    block
      integer, parameter :: m = 1
      if (n > m) a(i) = 5
    end block
  end do
  print *, a
end program unswitch_constant
