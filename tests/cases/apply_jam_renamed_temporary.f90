! The scalar temporary is a module variable imported under another name.
module mm
real :: work
end module
use mm, only: t => work
real :: a(3,4)
!$xev loop unroll_jam(2)
do j = 1, 4
t = j
do i = 1, 3
a(i,j) = t
end do
end do
print *, a
end
