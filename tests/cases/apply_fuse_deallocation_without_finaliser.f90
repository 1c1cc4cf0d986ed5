module handles
  type handle
    integer :: id
  end type
  integer :: released = 0
contains
  subroutine release(old)
    type(handle) :: old
    released = released + 1
  end subroutine
end module
program cells
  use handles
  type(handle), allocatable :: spare
  integer :: seen(4)
  !$xev loop fuse
  do i = 1, 4
    allocate(spare)
    deallocate(spare)
  end do
  do i = 1, 4
    seen(i) = released
  end do
  print *, seen
end program
