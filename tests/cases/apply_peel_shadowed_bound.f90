! The body has an m of its own, so the start cannot be written for i there.
program peel_shadowed
  implicit none
  integer :: a(9), b(3, 9), i, m
  a = 0; b = 0; m = 2
  !$xev loop peel(2)
  do i = m, 9
    block
      integer :: m
      m = 5
      a(i) = i*m
    end block
  end do
  !$xev loop peel(1)
  do i = m, 9
    b(:, i) = [(i*m, m = 1, 3)]
  end do
  print *, a, b
end program peel_shadowed
