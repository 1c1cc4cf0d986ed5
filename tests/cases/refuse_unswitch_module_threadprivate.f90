! Each thread has its own flag, as only the module says.
module state
  integer :: flag = 0
  !$omp threadprivate(flag)
end module state

program trap
  use state
  implicit none
  integer :: a(6), i
  a = 0; flag = 1
  !$xev loop unswitch
  !$omp parallel do schedule(static)
  do i = 1, 6
    if (flag == 1) a(i) = 1
  end do
  print *, a
end program trap
