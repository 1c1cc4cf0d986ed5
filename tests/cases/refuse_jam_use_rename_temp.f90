! A scalar temporary is also read under a second, renamed name.
module mm
real :: t
end module
use mm, only: t, u=>t
integer :: i, j, n, m
real :: a(0:9,0:9), b(0:9,0:9)
n = 7; m = 7
a = reshape([(real(mod(i*7,13)), i=1,100)], [10,10]); b = a + 1
!$xev loop unroll_jam(2)
do j=1,m
t=j
do i=1,n
a(i,j)=u
end do
end do
print *, a, b
end
