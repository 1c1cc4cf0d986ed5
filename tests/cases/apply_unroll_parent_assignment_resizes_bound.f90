! A callee given x(1) reallocates x(1)%v, whose size is the bound.
type t
integer, allocatable :: v(:)
end type
type(t) :: x(2)
x(1)%v=[1,2,3,4,5]
!$xev loop unroll(2)
do i=1,size(x(1)%v)
call s(x(1))
print *, i
end do
contains
subroutine s(y)
type(t) y
y%v=[1]
end subroutine
end
