! Each thread of the inner region has its own flag.
program trap
  implicit none
  integer, save :: flag
  !$omp threadprivate(flag)
  integer :: i, total
  total = 0
  !$omp parallel
  flag = 0
  !$omp end parallel
  flag = 1
  !$xev loop unswitch
  do i = 1, 2
    !$omp parallel reduction(+:total)
    if (flag == 1) total = total + 1
    !$omp end parallel
  end do
  print *, total
end program trap
