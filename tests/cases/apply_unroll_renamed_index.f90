! The index is a module variable imported under another name.
module mm
integer :: i
end module
use mm, only: k => i
!$xev loop unroll(2)
do k = 1, 5
print *, k
end do
end
