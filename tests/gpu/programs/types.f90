! Kernels over other types than numbers, with array syntax, jumps and local declarations.
program p
  implicit none
  type v
    real :: x, y
  end type
  type(v) :: pts(64), o
  real, target :: a(64), e1(64), e2(64)
  real, pointer :: q(:), sc
  real :: b(8,64), w(64), t
  complex :: z(64), zs
  logical :: any1
  character(4) :: names(64)
  integer :: i, j, k
  real :: sf, u
  equivalence (w(1), b(1,1))
  sf(u) = u*a(2) + t
  a = 1; b = 2; o = v(1,2); z = (1,2); zs = 0; any1 = .false.; t = 3; names = 'abcd'; q => a; sc => a(5); e1 = 0; pts = o
  !$xev acc parallel
  do i = 1, 64
    pts(i)%x = o%y + sf(real(i))
  end do
  !$xev acc parallel
  do i = 1, 64
    zs = zs + z(i)
    any1 = any1 .or. pts(i)%x > 60
    names(i)(2:2) = 'x'
  end do
  !$xev acc parallel
  do i = 1, 64
    b(:, i) = b(:, i) + sum(a(1:3))
  end do
  !$xev kernel
  do i = 1, 64
    e1(i) = a(i)
    if (i > 60) cycle
    do j = 1, 8
      if (b(j,i) > 100) exit
      e1(i) = e1(i) + 1
    end do
  end do
  !$xev acc parallel
  do i = 64, 1, -3
    block
      real :: tmp(2)
      tmp = i
      e2(i) = tmp(1)
    end block
    k = i
  end do
  print *, pts, zs, any1, names(3), b(1,1), e1, e2(1), k, i
end program
