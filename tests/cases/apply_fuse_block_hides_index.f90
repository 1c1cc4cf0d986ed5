! The second body has a constant with the name of the first index.
program fuse_hidden
  implicit none
  integer :: a(4), b(4), i, k
  !$xev loop fuse
  do i = 1, 4
    a(i) = i
  end do
  do k = 1, 4
    block
      integer, parameter :: i = 2
      b(k) = a(k)*i
    end block
  end do
  print *, a, b
end program fuse_hidden
