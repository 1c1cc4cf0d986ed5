! A generic name whose specifics are all pure.
module mm
interface sq
module procedure f
end interface
contains
pure real function f(x)
real, intent(in) :: x
f=x*x
end function
end module
use mm
integer :: i, j, n, m
real :: a(0:9,0:9), b(0:9,0:9)
n = 7; m = 7
a = reshape([(real(mod(i*7,13)), i=1,100)], [10,10]); b = a + 1
!$xev loop unroll_jam(2)
do j = 1, m
do i = 1, n
a(i,j)=sq(b(i,j))
end do
end do
print *, a, b
end
