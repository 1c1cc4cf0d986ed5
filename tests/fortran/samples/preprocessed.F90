#define SCALE(x) \
  (2*(x))
#define REAL_T real(8)
/* A C comment
   of two lines */
program preprocessed
  implicit none
#include "sizes.inc"
  REAL_T :: t
  integer :: i, total
  total = 0
#ifdef BACKWARDS
  do i = nsize, 1, -1
#else
  do i = 1, nsize
#endif
    total = total + SCALE(i)
  end do
  call show(total, &
#if defined(EXTRA)
    1, &
#else
    2, &
#endif
    3)
#if 0
  this isn't Fortran (
#endif
#ifndef QUIET
  if (total > 0) then
#endif
    t = 1
#ifndef QUIET
  end if
#endif
#ifdef GUARD
  if (total > 1) then
#endif
    print *, t, __LINE__ > 0
#ifdef GUARD
  else
    stop
  end if
#endif
contains
#ifdef WIDE
  subroutine show(a, b, c, d)
#else
  subroutine show(a, b, c)
#endif
    integer :: a, b, c
    print *, a, b, c
  end subroutine
end program
