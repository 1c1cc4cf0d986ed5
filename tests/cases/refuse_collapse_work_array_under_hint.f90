! refused: the directive on the one loop could run the write of w(i)
program long_vector
  implicit none
  integer :: w(4), b(4, 50), i, j
  !$xev loop collapse(2)
  do j = 1, 50
    !GCC$ ivdep
    do i = 1, 4
      w(i) = i*j
      b(i, j) = w(i) + 1
    end do
  end do
  print *, sum(b)
end program
