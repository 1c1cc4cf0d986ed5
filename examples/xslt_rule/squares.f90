program squares
  implicit none
  integer :: a(1000), i

  !$xev threads
  do i = 1, size(a)
    a(i) = i*i
  end do
  print '(i0)', sum(a)
end program squares
