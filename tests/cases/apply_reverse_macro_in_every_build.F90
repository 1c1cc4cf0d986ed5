#ifdef WIDE
#define AREA(x) (2*(x)*(x))
#else
#define AREA(x) ((x)*(x))
#endif
program areas
  implicit none
  integer :: i, a(40)
  !$xev loop reverse
  do i = 1, 40
    a(i) = AREA(i)
  end do
  print *, a
end program
