! Scalars that are read afterwards, for loops with and without trips.
program last_values
  implicit none
  call work(40, 7, .true.)
  call work(40, 0, .false.)
  call work(0, 7, .true.)
contains
  subroutine work(m, n, flag)
    integer, intent(in) :: m, n
    logical, intent(in) :: flag
    integer :: i, j, inner, flagged, always, a(n, m)
    i = -1; inner = -2; flagged = -3; always = -4
    !$xev omp parallel
    do j = m, 1, -3
      always = 2*j
      if (flag) flagged = j + 1
      do i = 1, n
        inner = i + 100*j
        a(i, j) = inner
      end do
    end do
    print *, i, j, inner, flagged, always, sum(a(:, m:1:-3))
  end subroutine
end program
