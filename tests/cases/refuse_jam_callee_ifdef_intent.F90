! A dummy's intent is INOUT in one #ifdef branch and IN in the other.
real a(0:9,0:9)
a=1
!$xev loop unroll_jam(2)
do j=1,7
do i=1,7
call s(a(i,j),a(i+1,j-1))
end do
end do
print *, a
contains
subroutine s(x,y)
#ifdef X
real, intent(inout) :: x
x=y+1
#else
real, intent(in) :: x
#endif
end subroutine
end
