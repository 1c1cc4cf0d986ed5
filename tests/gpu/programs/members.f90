! gfortran maps a scalar ASSOCIATE name as an address, so none may be left in a kernel.
program members
  implicit none
  type :: field
    integer :: n, gain, flag, v(0:3)
    integer, allocatable :: x(:)
  end type field
  type(field), allocatable :: f(:)
  integer :: i, step, y(40)
  allocate (f(2))
  f(2) = field(40, 3, 0, [4, 5, 6, 7], [(i, i = 1, 40)])
  !$xev acc data begin
  do step = 1, 3
    ! expect: gang vector copyin(x) copyout(y)
    !$xev acc parallel force
    do i = 1, f(2)%n
      f(2)%x(i) = f(2)%x(i)*f(2)%gain + f(2)%v(mod(i, 4))
      if (f(2)%x(i) > 900) f(2)%flag = 1
    end do
    f(2)%gain = f(2)%gain + 1
    f(2)%v(1) = step
    print *, f(2)%flag, f(2)%x(7)
    associate (gain => f(2)%gain, x => f(2)%x)
      ! expect: y(i) = x(i) - gain_v
      !$xev acc parallel
      do i = 1, 40
        y(i) = x(i) - gain
      end do
      x(3) = y(9)
    end associate
  end do
  !$xev end
  print *, f(2)%x, y
end program members
