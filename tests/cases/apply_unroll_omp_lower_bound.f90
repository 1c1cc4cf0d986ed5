! A PARALLEL DO from lo to hi whose index is only passed on.
integer :: i, j, n, m
real :: a(0:9,0:9), b(0:9,0:9)
n = 7; m = 7
a = reshape([(real(mod(i*7,13)), i=1,100)], [10,10]); b = a + 1
lo=2
!$xev loop unroll(2)
!$omp parallel do
do j=lo,n
call s(a,j)
end do
print *, a, b
contains
subroutine s(x,k)
real x(0:9,0:9)
x(1,k)=k
end subroutine
end
