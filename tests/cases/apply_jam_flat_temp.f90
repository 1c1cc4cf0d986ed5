! A flattened subscript held in a temporary.
integer :: i, j, n, m
real :: a(0:9,0:9), b(0:9,0:9)
real c(49)
n = 7; m = 7
a = reshape([(real(mod(i*7,13)), i=1,100)], [10,10]); b = a + 1
!$xev loop unroll_jam(2)
do j = 1, m
do i = 1, n
ij=i+(j-1)*n
c(ij)=b(i,j)
end do
end do
print *, c
end
