! refused: assume(noalias(
program alias
  implicit none
  integer, target :: a(6, 6)
  integer, pointer :: p(:, :)
  integer :: i, j
  a = 1
  p => a(2:, :)
  !$xev loop unroll_jam(2)
  do j = 2, 6
    do i = 1, 5
      a(i, j) = p(i, j - 1) + i
    end do
  end do
  print *, a
end program
