! Reading the real part of a complex array element.
complex :: z(7,7)
real :: a(7,7)
z=(1,2)
!$xev loop unroll_jam(2)
do j=1,7
do i=1,7
a(i,j)=z(i,j)%re
z(i,j)%im=j
end do
end do
print *, a, z
end
