! Whole arrays with their own lower bounds, components, strings, and a section that overlaps itself.
program expand_shapes
  implicit none
  type point
    real :: x, v(2)
  end type
  type(point) :: p(0:3)
  real, allocatable :: h(:, :)
  real :: a(-1:2), g(4, 2)
  character(2) :: s(3)
  allocate (h(2:5, 0:1))
  a = [1, 2, 3, 4]; g = 1; s = ['ab', 'cd', 'ef']
  !$xev loop expand
  p%x = a*size(a)
  !$xev loop expand
  p(:)%v(2) = sqrt(p%x) + real(a, kind(a))
  !$xev loop expand
  h(:, :) = g + a(2)
  !$xev loop expand
  a(0:) = a(:1) + a(0)
  !$xev loop expand
  s(2:3) = 'z'//s(1:2)
  call work(h(::2, :))
  print *, p%x, p%v(2), h, a, s
contains
  subroutine work(w)
    real :: w(0:, :)
    !$xev loop expand
    w = -w*2
  end subroutine
end program expand_shapes
