! The division is guarded, since the loop may make no trip, and each temporary has its operation's kind.
program hoist_reals
  implicit none
  call work(0, 0)
  call work(4, 3)
contains
  subroutine work(n, k)
    integer, intent(in) :: n, k
    real :: x
    double precision :: a(4), y
    complex :: z(4), u
    integer :: i, q
    a = 1; x = 0.1; y = 0.3d0; q = -1; u = (1, 2); z = 0
    !$xev loop hoist
    do i = 1, n
      q = 12/k
      a(i) = a(i)*(x*x) + y/x*q - x**2 + sqrt(x)*i
      z(i) = u*x + abs(u)*i + real(u)*i + aimag(u*y)*a(i) + dble(x)/3*i
    end do
    print *, a, z, q, i
  end subroutine work
end program hoist_reals
