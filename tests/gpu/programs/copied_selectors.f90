program copied_selectors
  implicit none
  real :: u(20), v(20)
  integer :: probes(2), i, step
  u = 1
  v = 2
  probes = [3, 17]
  !$xev acc data
  do step = 1, 3
    !$xev acc parallel
    do i = 1, 20
      u(i) = u(i)/2 + i
      v(i) = v(i)/2 + i
    end do
    associate (samples => u(probes), old => (v))
      print *, samples, old(1)
    end associate
  end do
end program
