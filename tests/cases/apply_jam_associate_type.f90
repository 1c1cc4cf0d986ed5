! A component is read through an associate name.
type g
real :: u(7,7), v(7,7)
end type
type(g) :: grid(2)
grid(1)%v=1
associate(x=>grid(1))
!$xev loop unroll_jam(2)
do j=1,7
do i=1,7
x%u(i,j)=x%v(i,j)+j
end do
end do
end associate
print *, grid(1)%u
end
