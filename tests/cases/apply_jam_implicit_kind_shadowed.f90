! The temporary's implicit kind wp is the host's, and a local wp hides it.
module mm
integer, parameter :: wp = 8
end module
use mm
implicit real(wp) (t)
call q
contains
subroutine q
integer, parameter :: wp = 4
real a(4,4)
!$xev loop unroll_jam(2)
do j = 1, 4
t = j/3d0
do i = 1, 4
a(i,j) = (t - j/3d0)*1d9
end do
end do
print *, a
end subroutine
end
