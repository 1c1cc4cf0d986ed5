! The loop's own END DO has NOWAIT.
real a(9)
n=9
!$omp parallel
!$xev loop unroll(2)
!$omp do
do j=1,n
a(j)=j
end do
!$omp end do nowait
!$omp end parallel
print *, a
end
