! An overloaded operator on intrinsic types has a side effect.
module mm
integer :: c = 0
interface operator(+)
module procedure f
end interface
contains
integer function f(x,y)
logical, intent(in) :: x,y
c = c + 1; f = c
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
a(i,j) = (i>1) + (j>1)
end do
end do
print *, a, b
end
