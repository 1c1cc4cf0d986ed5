! Inside the block, j is not the outer index.
program skew_shadowed
  implicit none
  integer :: a(4, 3), i, j
  !$xev loop skew(1)
  do j = 1, 3
    do i = 1, 4
      a(i, j) = j
      block
        integer :: j
        j = 1
        a(i, j) = a(i, j) + i
      end block
    end do
  end do
  print *, a
end program skew_shadowed
