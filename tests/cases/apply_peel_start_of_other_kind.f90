! The start is narrower than the index, whose products need its width.
program peel_kind
  implicit none
  integer(8) :: i, a(3)
  integer :: m
  m = 100000
  !$xev loop peel(1)
  do i = m, m + 2
    a(i - 99999) = i*i + kind(i)
  end do
  print *, a
end program peel_kind
