! The cut falls before, inside and after a strided range, and has another kind than the index.
program split_kinds
  implicit none
  integer :: a(12), i
  integer(8) :: cut
  do cut = -1, 14
    a = 0
    !$xev loop split(cut)
    do i = 11, 2, -3
      a(i) = a(i+1) + i
    end do
    print *, a, i
  end do
end program split_kinds
