! The output statement reads the element without naming it.
program trap
  implicit none
  integer :: c(2), i
  namelist /state/ c
  c = 0
  !$xev loop scalar_replace
  do i = 1, 3
    c(1) = c(1) + i
    write (*, nml=state)
  end do
end program trap
