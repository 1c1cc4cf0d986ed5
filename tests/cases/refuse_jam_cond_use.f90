! A module variable is imported by a conditional USE line.
module mm
real :: t
contains
real function f()
f=t
end function
end module
use mm, only: f
!$ use mm, only: t
real a(3,4)
!$xev loop unroll_jam(2)
do j=1,4
t=j
do i=1,3
a(i,j)=f()
end do
end do
print *, a
end
