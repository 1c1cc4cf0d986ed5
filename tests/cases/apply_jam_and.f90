! The vendor intrinsic AND has no side effect.
real :: a(3,4)
!$xev loop unroll_jam(2)
do j = 1, 4
do i = 1, 3
a(i,j) = and(i,j)
end do
end do
print *, a
end
