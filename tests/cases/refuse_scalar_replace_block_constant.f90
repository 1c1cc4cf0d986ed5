! The two elements are spelt alike, but m differs.
program block_constant
  implicit none
  integer :: a(4), j, m
  a = 1; m = 2
  !$xev loop scalar_replace
  do j = 1, 4
    a(m) = a(m) + 1
    block
      integer, parameter :: m = 3
      a(m) = a(m) + 5
    end block
  end do
  print *, a
end program block_constant
