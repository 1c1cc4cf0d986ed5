! An overloaded operator on an associate name has a side effect.
module mm
integer :: c = 0
type t
integer :: k
end type
interface operator(*)
module procedure f
end interface
contains
integer function f(x,y)
type(t), intent(in) :: x
integer, intent(in) :: y
c = c + 1; f = c
end function
end module
use mm
integer :: a(3,4)
type(t) :: x
associate (y => x)
!$xev loop unroll_jam(2)
do j = 1, 4
do i = 1, 3
a(i,j) = y*i
end do
end do
end associate
print *, a
end
