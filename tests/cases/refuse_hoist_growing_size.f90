! The array is reallocated, so its size changes.
program trap
  implicit none
  integer, allocatable :: v(:)
  integer :: a(3), i, t
  v = [1]
  !$xev loop hoist
  do i = 1, 3
    t = size(v)
    v = [v, i]
    a(i) = t
  end do
  print *, a
end program trap
