! An overloaded operator between function results has a side effect.
module mm
integer :: c = 0
type t
integer :: k
end type
interface operator(+)
module procedure f
end interface
contains
integer function f(x,y)
type(t), intent(in) :: x,y
c = c + 1; f = c
end function
pure type(t) function g(k)
integer, intent(in) :: k
g%k = k
end function
end module
use mm
integer :: a(3,4)
!$xev loop unroll_jam(2)
do j = 1, 4
do i = 1, 3
a(i,j) = g(i) + g(j)
end do
end do
print *, a
end
