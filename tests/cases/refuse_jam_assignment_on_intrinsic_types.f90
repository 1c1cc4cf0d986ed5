! A defined assignment between intrinsic types reads a module variable.
module mm
real :: t
interface assignment(=)
module procedure f
end interface
contains
subroutine f(x,y)
real, intent(out) :: x
logical, intent(in) :: y
x = merge(t,-t,y)
end subroutine
end module
use mm
integer :: i, j, n, m
real :: a(0:9,0:9), b(0:9,0:9)
n = 7; m = 7
a = reshape([(real(mod(i*7,13)), i=1,100)], [10,10]); b = a + 1
!$xev loop unroll_jam(2)
do j=1,m
t = j
do i=1,n
a(i,j) = i>1
end do
end do
print *, a, b
end
