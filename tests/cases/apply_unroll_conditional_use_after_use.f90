! The new declaration must follow both a USE and a conditional USE line.
use iso_fortran_env
!$ use omp_lib
!$xev loop unroll(2)
do i = 1, 5
if (i > 3) exit
print *, i
end do
end
