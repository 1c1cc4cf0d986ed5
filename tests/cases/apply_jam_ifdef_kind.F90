! A temporary whose kind is chosen by #ifdef.
integer :: i, j, n, m
real :: a(0:9,0:9), b(0:9,0:9)
#ifdef X
real(8) :: t
#else
real(4) :: t
#endif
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
