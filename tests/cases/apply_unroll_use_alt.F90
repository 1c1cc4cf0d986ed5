! The step is a constant from one of two modules, chosen by #ifdef.
module m1
integer, parameter :: s=2
end module
module m2
integer, parameter :: s=1
end module
#ifdef X
use m1
#else
use m2
#endif
!$xev loop unroll(2)
do i=1,9,s
print *, i
end do
end
