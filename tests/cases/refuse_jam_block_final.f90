! A variable of a BLOCK in the body has a final procedure with a side effect.
module mm
integer :: c=0
type t
integer :: k
contains
final :: f
end type
contains
subroutine f(x)
type(t) :: x
print *, x%k
end subroutine
end module
use mm
integer :: i, j, n, m
real :: a(0:9,0:9), b(0:9,0:9)
n = 7; m = 7
a = reshape([(real(mod(i*7,13)), i=1,100)], [10,10]); b = a + 1
!$xev loop unroll_jam(2)
do j = 1, m
do i = 1, n
block
type(t) :: x
x%k=i*10+j
end block
end do
end do
end
