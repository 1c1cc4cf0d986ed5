! Macros hide the index and a careless precedence, and an #if stands in the body.
#define CELL a(i)
#define TWICE(x) 2*x
#define LAST n-1
#define WIDTH 9
program macros
  implicit none
  integer :: a(WIDTH), i, n
  a = 0
  n = WIDTH
  !$xev loop unroll(3)
  do i = 1, LAST
    CELL = TWICE(i)
#ifdef MORE
    a(i) = a(i) + 100
#else
    a(i) = a(i) - 1
#endif
  end do
  !$xev loop unroll(2)
  do i = 1, WIDTH
#ifdef MORE
    a(i) = a(i)*i
#endif
  end do
  print *, a, i
end program
