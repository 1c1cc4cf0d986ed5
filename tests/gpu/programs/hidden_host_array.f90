program hidden_host_array
  implicit none
  real :: u(20)
  integer :: i, step
  u = 1
  !$xev acc data
  do step = 1, 3
    !$xev acc parallel
    do i = 1, 20
      u(i) = u(i)/2 + i
    end do
    block
      real :: u
      u = step
      call set_edge(u)
    end block
  end do
  print *, u
contains
  subroutine set_edge(value)
    real :: value
    u(1) = u(2) + value
  end subroutine
end program
