! OpenMP only
module edges
  implicit none
contains
  subroutine mirror(x)
    real :: x(20)
    !$ x(1) = x(2)
  end subroutine
end module

program conditional_lines
  use edges
  implicit none
  real :: u(20), v(20), w(20)
  integer :: i, step
  u = 1
  v = 2
  w = 3
  !$xev acc data
  do step = 1, 3
    call mirror(u)
    !$xev acc parallel
    do i = 1, 20
      u(i) = u(i)/2 + i
      v(i) = v(i)/2 + i
      w(i) = w(i)/2 + i
    end do
    print *, step
    !$ v(1) = v(2)
    if (step > 1) then
      !$ w(1) = w(2)
    end if
  end do
  print *, u, v, w
end program
