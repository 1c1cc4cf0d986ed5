! Two allocatable components behind one pointer component.
type f
real, allocatable :: u(:,:), v(:,:)
end type
type g
type(f), pointer :: p
end type
type(g) :: x
allocate(x%p); allocate(x%p%u(7,7),x%p%v(7,7)); x%p%v=1
!$xev loop unroll_jam(2)
do j=1,7
do i=1,7
x%p%u(i,j)=x%p%v(i,j)+j
end do
end do
print *, x%p%u
end
