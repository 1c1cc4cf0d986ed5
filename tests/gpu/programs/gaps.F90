! Arrays with gaps, and pointers that change. A clause copies one span, so some kernels must stay on the host.
module work
  implicit none
  type :: pair
    real :: a, b
  end type
  real, target :: x(100), g(10, 10)
  real :: y(100)
  real, pointer :: shared(:), other(:)
  interface move
    module procedure shift
  end interface
contains
  subroutine add(a, total)
    real, intent(in) :: a(:)
    real, intent(inout) :: total(:)
    integer :: i
    !$xev acc parallel
    do i = 1, size(total)
      total(i) = total(i) + a(i)
    end do
  end subroutine

  subroutine steps(a, total)
    real :: a(:), total(:), own(10)
    integer :: step
    own = 1
    ! expect: copyin(a) copy(total, own)
    !$xev acc data
    do step = 1, 2
      call add(a, total)
      call add(total, own)
    end do
    print *, own
  end subroutine

  subroutine in_some_builds(a, b)
    real :: a(:)
    integer :: i
#ifdef ABSENT
    real :: c(:)
#else
    real :: b(:)
#endif
    !$xev acc parallel
    do i = 1, 20
      y(i) = y(i) + a(i)
#ifdef ABSENT
      y(i) = y(i) + c(i)
#else
      y(i) = y(i) + b(i)
#endif
    end do
  end subroutine

  subroutine count(a)
    real :: a(:)
    integer :: i
    !$xev acc parallel
    do i = 1, size(a)
      y(i) = y(i) + size(a)
    end do
  end subroutine

  subroutine local(k)
    integer :: k, i
    real, pointer :: p(:)
    p => x(k:100:k)
    !$xev acc parallel
    do i = 1, 10
      y(i) = y(i) + p(i)
    end do
  end subroutine

  subroutine shift(k)
    integer :: k
    shared => x(k:k + 39)
  end subroutine
end module

program gaps
  use work
  implicit none
  type(pair), target :: pairs(10)
  real, pointer :: p(:), q(:)
  real :: z(40)
  integer :: i, step
  x = [(i, i = 1, 100)]
  g = reshape(x, [10, 10])
  y = 1
  z = 0
  pairs = [(pair(i, -i), i = 1, 10)]
  call add(x(1:99:2), x(2:100:2))
  call add(x(100:1:-1), y)
  call steps(g(2, :), g(3, :))
  call steps(g(:, 2), g(:, 3))
  call add(g(:, 2), g(1:0, 3))
  call in_some_builds(x(1:30), x(11:40))
  call in_some_builds(x(1:30), x(11:70:2))
  p => pairs%b
  ! expect: loc(p(ubound(p,1))) - loc(p) < sizeof(p)
  !$xev acc parallel
  do i = 1, 10
    p(i) = p(i) + i
  end do

  !$xev acc data
  do step = 1, 3
    call add(z, y(1:40))
    call add(x(1:80:step), y(1:20))
    call add(y(1:10), g(step, :))
    call local(step)
    call count(x(1:80:step))
    associate (row => g(step, :), column => g(:, step + 4))
      !$xev acc parallel
      do i = 1, 10
        z(i) = z(i) + row(i) + column(i) + g(i, 1)
      end do
      call add(row, z(1:10))
    end associate
  end do

  ! r is undefined at the start, and comes to overlap q.
  q => x(31:70)
  block
    real, pointer :: r(:)
    !$xev acc data
    do step = 1, 3
      r => x(step*10:step*10 + 39)
      !$xev acc parallel
      do i = 1, 40
        z(i) = z(i) + r(i) - q(i)
      end do
    end do
  end block

  ! A call that cannot be followed makes them overlap.
  shared => x(1:40)
  other => x(51:90)
  !$xev acc data
  do step = 1, 4
    !$xev acc parallel
    do i = 1, 40
      z(i) = z(i) + shared(i) - 2*other(i)
    end do
    call move(step*5)
  end do
  print *, x, y, z, g, pairs
end program
