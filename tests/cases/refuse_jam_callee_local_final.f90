! A callee's local variable has a final procedure with a side effect.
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
subroutine s(k)
type(t) :: x
x%k=k
end subroutine
end module
use mm
!$xev loop unroll_jam(2)
do j=1,2
do i=1,2
call s(10*i+j)
end do
end do
end
