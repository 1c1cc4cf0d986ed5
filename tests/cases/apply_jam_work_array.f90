! A small work array, set and used in each iteration.
integer :: i, j, n, m
real :: a(0:9,0:9), b(0:9,0:9)
real w(2)
n = 7; m = 7
a = reshape([(real(mod(i*7,13)), i=1,100)], [10,10]); b = a + 1
!$xev loop unroll_jam(2)
do j = 1, m
do i = 1, n
w(1)=a(i,j); w(2)=b(i,j)
a(i,j)=w(1)*w(2)
end do
end do
print *, a, b
end
