! Maxima and minima where some ranks have only NaNs, infinities or zeros, or no rows at all.
program extremes
  use ieee_arithmetic
  implicit none
  real :: u(2, 7), v(2, 7), high, low, late
  integer :: step
  real :: special(3)
  special = [ieee_value(1.0, ieee_quiet_nan), ieee_value(1.0, ieee_negative_inf), -0.0]
  u = 0
  !$xev mpi stencil
  do step = 1, 3
    v(:, 2:7) = u(:, 1:6)
    v(:, 1:4) = special(step)
    high = maxval(v)
    low = minval(v)
    v = special(step)
    late = maxval(v(:, 6:7))
    print *, high, low, late
    late = minval(v(:, 7:step))
    print *, late
    u = u - step
  end do
end program
