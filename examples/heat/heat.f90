! A square plate with cold edges cools from the sum of two sine modes, by explicit finite differences.
! Each mode of the scheme decays by a known factor per step, which checks every point to rounding error.
program heat
  implicit none
  integer, parameter :: dp = kind(1d0), most_steps = 2000
  real(dp), parameter :: pi = acos(-1.0_dp), courant = 0.2_dp, cooled = 0.8_dp
  real(dp), allocatable :: u(:,:), next(:,:)
  real(dp) :: peak, change, error
  integer :: n, i, j, step, steps
  character(16) :: argument

  n = 64
  if (command_argument_count() > 0) then
    call get_command_argument(1, argument)
    read (argument, *) n
  end if
  allocate (u(0:n+1, 0:n+1), next(0:n+1, 0:n+1), source=0.0_dp)
  do j = 1, n
    do i = 1, n
      u(i, j) = exact(i, j, 0)
    end do
  end do

  steps = 0
  !$xev time_loop
  do step = 1, most_steps
    !$xev kernel
    do j = 1, n
      do i = 1, n
        next(i, j) = u(i, j) + courant*(u(i-1, j) + u(i+1, j) + u(i, j-1) + u(i, j+1) - 4*u(i, j))
      end do
    end do
    peak = 0
    change = 0
    !$xev kernel
    do j = 1, n
      do i = 1, n
        peak = max(peak, next(i, j))
        change = max(change, abs(next(i, j) - u(i, j)))
        u(i, j) = next(i, j)
      end do
    end do
    steps = step
    if (mod(step, 100) == 0) print '(a, i5, 2(a, es16.9))', 'step', step, '  peak', peak, '  change', change
    if (peak < cooled) exit
  end do

  error = 0
  do j = 1, n
    do i = 1, n
      error = max(error, abs(u(i, j) - exact(i, j, steps)))
    end do
  end do
  print '(a, i0, a, es16.9)', 'after ', steps, ' steps the mean temperature is', sum(u)/real(n, dp)**2
  if (.not. error < 1d-11) error stop 'the result differs from the exact solution'
  print '(a)', 'the result matches the exact solution'

contains

  pure real(dp) function exact(i, j, steps)
    integer, intent(in) :: i, j, steps
    exact = mode(1, 1, i, j, steps) + 0.5_dp*mode(2, 3, i, j, steps)
  end function

  pure real(dp) function mode(p, q, i, j, steps)
    integer, intent(in) :: p, q, i, j, steps
    real(dp) :: x, y
    x = p*pi/(n + 1)
    y = q*pi/(n + 1)
    mode = sin(i*x)*sin(j*y)*(1 - 4*courant*(sin(x/2)**2 + sin(y/2)**2))**steps
  end function

end program
