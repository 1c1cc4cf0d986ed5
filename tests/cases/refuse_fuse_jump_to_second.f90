! A jump arrives between the loops. refused: or its label
program fuse_jump
  implicit none
  integer :: a(4), b(4), i
  a = 0
  if (sum(a) == 0) goto 20
  !$xev loop fuse
  do i = 1, 4
    a(i) = i
  end do
20 do i = 1, 4
    b(i) = a(i)
  end do
  print *, a, b
end program fuse_jump
