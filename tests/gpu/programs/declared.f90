! A declared variable is always present, so a data region does not copy it in.
module table
  implicit none
  integer, allocatable :: weights(:)
contains
  integer function weight(i)
    integer, intent(in) :: i
    weight = weights(i)
  end function weight

  subroutine add(y)
    integer :: y(64), i
    !$xev kernel
    do i = 1, 64
      y(i) = y(i) + weight(i)
    end do
  end subroutine add
end module table

program declared
  use table
  implicit none
  integer :: y(64), i, step
  allocate (weights(64), source=2)
  y = 1
  call add(y)
  weights = 5
  !$xev acc data
  do step = 1, 3
    print *, weights(5)
    !$xev kernel
    do i = 1, 64
      weights(i) = weights(i) + i
    end do
    call add(y)
  end do
  print *, y, weights
end program declared
