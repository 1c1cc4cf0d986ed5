! refused: (it calls tick)
module counter
  integer :: ticks = 0
contains
  integer function tick(step)
    integer, intent(in) :: step
    ticks = ticks + step
    tick = ticks
  end function
end module
#ifdef QUICK
#define tick(step) 0
#endif
program times
  use counter
  integer :: i, a(40)
  !$xev loop reverse
  do i = 1, 40
    a(i) = tick(i)
  end do
  print *, a
end program
