! Assigning x(1) reallocates x(1)%v, whose size is the bound.
type t
integer, allocatable :: v(:)
end type
type(t) :: x(2)
integer :: i
x(1) = t([1,2,3,4,5]); x(2) = t([1,2])
!$xev loop unroll(2)
do i = 1, size(x(1)%v)
print *, i
x(1) = x(2)
end do
end
