! A callee reads a module variable only in the length in its FUNCTION statement.
module mm
integer :: w
contains
character(len=w) function s()
s='abcdefghijkl'
end function
end module
use mm
integer :: i, j, n, m
real :: a(0:9,0:9), b(0:9,0:9)
n = 7; m = 7
a = reshape([(real(mod(i*7,13)), i=1,100)], [10,10]); b = a + 1
!$xev loop unroll_jam(2)
do j=1,m
w=j
do i=1,n
a(i,j)=len_trim(s())
end do
end do
print *, a, b
end
