! OpenACC only. Regions that begin and end with other directives.
program p
  type t
    integer :: n
    integer, allocatable :: x(:)
  end type
  type(t) :: r(3), s
  integer :: a(50), b(50)
  do k=1,3
    allocate(r(k)%x(4), source=k); r(k)%n = k
  end do
  allocate(s%x(50), source=2); a = 1; b = 2
  !$xev acc deepcopy(r) begin
  !$xev acc parallel
  do k=1,3
    r(k)%n = r(k)%x(2) + 7
  end do
  !$xev acc parallel
  do k=1,3
    r(k)%x(1) = r(k)%n
  end do
  !$xev end
  !$xev acc deepcopy(s)
  !$xev acc parallel
  do k=1,50
    s%x(k) = k
  end do
  !$xev acc deepcopy(s) begin
  s%n = 3
  !$xev acc parallel
  do k=1,50
    call add(s, k, a(k))
  end do
  !$xev end
  !$xev acc data begin
  !$xev acc data begin
  !$xev kernel
  do k=1,50
    a(k) = b(k) + 1
  end do
  b(3) = a(4)
  !$xev kernel
  do k=1,50
    b(k) = b(k) + a(k)
  end do
  !$xev end
  a(2) = b(7)
  !$xev kernel
  do k=1,50
    a(k) = b(k) + a(k)
  end do
  !$xev end
  print *, r%n, r(2)%x, s%x, a, b
contains
  pure subroutine add(s, k, y)
    type(t), intent(in) :: s
    integer, intent(in) :: k
    integer, intent(inout) :: y
    y = y + s%n + s%x(k)
  end subroutine
end program p
