! The name in the test exists only inside the loop.
program unswitch_associate
  implicit none
  integer :: a(4), i, n, m
  a = 1; n = 2; m = 0
  !$xev loop unswitch
  do i = 1, 4
    associate (m => n)
      if (m > 1) a(i) = 5
    end associate
  end do
  print *, a
end program unswitch_associate
