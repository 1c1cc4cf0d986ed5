! With no trip, the element is out of bounds and must not be loaded. An EXIT must still store it.
program scalar_replace_dot
  implicit none
  call work(0, 9)
  call work(5, 2)
contains
  subroutine work(n, j)
    integer, intent(in) :: n, j
    integer :: c(3), a(5), k
    c = 1; a = [1, 2, 3, 4, 5]
    !$xev loop scalar_replace
    do k = 1, n
      c(j) = c(j) + a(k)*c(j+1)
      if (c(j) > 6) exit
    end do
    print *, c, k
  end subroutine work
end program scalar_replace_dot
