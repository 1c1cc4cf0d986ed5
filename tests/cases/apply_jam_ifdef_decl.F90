! A temporary is double precision only under #ifdef, and otherwise implicit.
#ifdef X
real(8) :: t
#endif
integer :: i, j, n, m
real :: a(0:9,0:9), b(0:9,0:9)
n = 7; m = 7
a = reshape([(real(mod(i*7,13)), i=1,100)], [10,10]); b = a + 1
!$xev loop unroll_jam(2)
do j=1,m
t=j/3d0
do i=1,n
b(i,j)=(t-j/3d0)*1d9
end do
end do
print *, a, b
end
