! A temporary's automatic length comes from a variable that has since changed.
program p
call s(3)
contains
subroutine s(k0)
integer, value :: k0
character(k0) :: t
character(8) :: r(4,4)
k0 = 6
!$omp parallel
!$omp single
!$xev loop unroll_jam(2)
do j=1,4
t='abcdefgh'
do i=1,4
r(i,j)=t
end do
end do
!$omp end single
!$omp end parallel
print *, r
end subroutine
end
