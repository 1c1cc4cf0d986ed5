! IEEE_IS_NAN has no side effect.
use ieee_arithmetic
integer :: i, j, n, m
real :: a(0:9,0:9), b(0:9,0:9)
n = 7; m = 7
a = reshape([(real(mod(i*7,13)), i=1,100)], [10,10]); b = a + 1
!$xev loop unroll_jam(2)
do j = 1, m
do i = 1, n
if (ieee_is_nan(b(i,j))) a(i,j)=0
end do
end do
print *, a, b
end
