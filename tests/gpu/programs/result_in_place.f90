module filters
  implicit none
contains
  function smoothed(x) result(r)
    real :: x(20), r(20)
    integer :: i
    r = x
    !$xev acc parallel
    do i = 1, 20
      r(i) = r(i)/2 + i
    end do
  end function
end module

program result_in_place
  use filters
  implicit none
  real :: u(20), v(20)
  integer :: i, step
  u = 1
  v = 2
  !$xev acc data
  do step = 1, 3
    !$xev acc parallel
    do i = 1, 20
      u(i) = u(i)/2 + v(i)
    end do
    ! gfortran builds the result in v itself, where the function's kernel would find a stale copy.
    v = smoothed(u)
  end do
  print *, u, v
end program
